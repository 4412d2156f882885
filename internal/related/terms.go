package related

import (
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

// titleBonus is added to the count of a term in a title.
const titleBonus = 2

// A termID stands for a stem while some document holds it, and is then reused.
type termID int32

// A termTable is the term side of the graph. A window needs exact counts that fall when a
// document leaves, which the decaying frequencies of package lexicon cannot give.
type termTable struct {
	ids      map[string]termID
	words    []*text.Word // under the first spelling met
	postings [][]posting  // oldest first
	logDF    []float64    // log(1 + len(postings))
	free     []termID
}

type posting struct {
	slot      int32
	frequency float32
}

// idfBase is the part of IDF that all terms share. With it, idf = 1 + log((1+N)/(1+DF)), which
// keeps a weight on the words of the first documents and on those of a flood.
func idfBase(documents int) float64 { return 1 + math.Log(float64(1+documents)) }

func (t *termTable) idf(id termID, base float64) float64 { return base - t.logDF[id] }

func (t *termTable) intern(word *text.Word) termID {
	id, known := t.ids[word.Stem]
	if known {
		return id
	}
	if last := len(t.free) - 1; last >= 0 {
		id, t.free = t.free[last], t.free[:last]
	} else {
		id = termID(len(t.words))
		t.words, t.postings, t.logDF = append(t.words, nil), append(t.postings, nil), append(t.logDF, 0)
	}
	t.ids[word.Stem], t.words[id] = id, word
	return id
}

// merge returns a document's entries with a message's terms added.
func (t *termTable) merge(entries []entry, terms []text.Term) []entry {
	merged := append(make([]entry, 0, len(entries)+len(terms)), entries...)
	held := make(map[termID]int, len(entries))
	for i, e := range entries {
		held[e.term] = i
	}
	for _, term := range terms {
		id, count := t.intern(term.Word), term.Count
		if term.InTitle {
			count += titleBonus
		}
		if i, ok := held[id]; ok {
			merged[i].count += min(count, math.MaxInt32-merged[i].count)
		} else {
			merged = append(merged, entry{id, count})
		}
	}
	return merged
}

func (t *termTable) post(slot int32, doc *document) {
	for _, e := range doc.entries {
		t.setPostings(e.term, append(t.postings[e.term], posting{slot, float32(e.frequency())}))
	}
}

// unpost removes the oldest posting of slot from each of doc's terms. For an evicted document
// that is the first, and costs O(1).
func (t *termTable) unpost(slot int32, doc *document) {
	for _, e := range doc.entries {
		list := t.postings[e.term]
		at := slices.IndexFunc(list, func(p posting) bool { return p.slot == slot })
		copy(list[1:], list[:at])
		if t.setPostings(e.term, list[1:]); len(list) == 1 {
			delete(t.ids, t.words[e.term].Stem)
			t.words[e.term], t.postings[e.term] = nil, nil
			t.free = append(t.free, e.term)
		}
	}
}

func (t *termTable) setPostings(id termID, list []posting) {
	t.postings[id], t.logDF[id] = list, math.Log(float64(1+len(list)))
}
