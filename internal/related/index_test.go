package related

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/topk"
	"github.com/benthos-topics/benthos-topics/internal/vector"
)

func defaults(window int) Settings {
	return Settings{Window: window, Matches: 5, MinSimilarity: DefaultMinSimilarity, MinVectorSimilarity: DefaultMinVectorSimilarity}
}

// termsOf counts the words of a text that needs no analysis.
func termsOf(words string) (terms []text.Term) {
	for word := range strings.FieldsSeq(words) {
		if at := slices.IndexFunc(terms, func(t text.Term) bool { return t.Stem == word }); at >= 0 {
			terms[at].Count++
		} else {
			terms = append(terms, text.Term{Word: &text.Word{Spelling: word, Stem: word}, Count: 1})
		}
	}
	return terms
}

// batchWindow is the slow, obvious IS-TFIDF: it keeps texts, and works everything out again.
type batchWindow struct {
	Settings
	ids, texts []string // a pair for each message; the id is blank once a later message has extended it
}

func (b *batchWindow) add(id, words string) {
	if at := slices.Index(b.ids, id); at >= 0 {
		b.ids[at], words = "", b.texts[at]+" "+words
	}
	from := max(0, len(b.ids)+1-b.Window)
	b.ids, b.texts = append(b.ids[from:], id), append(b.texts[from:], words)
}

func (b *batchWindow) likeLatest() Matches {
	vectors, df := map[string]map[string]float64{}, map[string]float64{}
	for i, id := range b.ids {
		if id != "" {
			vectors[id] = map[string]float64{}
			for _, term := range termsOf(b.texts[i]) {
				vectors[id][term.Stem] = 1 + math.Log(float64(term.Count))
				df[term.Stem]++
			}
		}
	}
	dot := func(a, b string) (sum float64) {
		for word, frequency := range vectors[a] {
			idf := 1 + math.Log(float64(1+len(vectors))/(1+df[word]))
			sum += frequency * idf * vectors[b][word] * idf
		}
		return sum
	}
	var matches Matches
	latest := b.ids[len(b.ids)-1]
	for _, id := range b.ids[:len(b.ids)-1] {
		if cosine := dot(id, latest) / math.Sqrt(dot(id, id)*dot(latest, latest)); cosine > b.MinSimilarity {
			matches = append(matches, topk.Scored[string]{Item: id, Score: round(cosine)})
		}
	}
	slices.SortStableFunc(matches, func(a, b topk.Scored[string]) int { return cmp.Compare(b.Score, a.Score) })
	return matches[:min(len(matches), b.Matches)]
}

// randomStream returns a source of new documents, extensions, repeats and floods of one word,
// in a vocabulary that drifts.
func randomStream(seed uint64) func() (id, words string) {
	random := rand.New(rand.NewPCG(seed, 1))
	ranks, n, last := rand.NewZipf(random, 1.2, 2, 150), 0, "w0"
	return func() (id, words string) {
		n++
		if id = strconv.Itoa(n); random.IntN(4) == 0 || n/60%5 == 4 {
			id = strconv.Itoa(n - random.IntN(50))
		}
		if random.IntN(8) > 0 {
			last = ""
			for range 1 + random.IntN(12) {
				last += fmt.Sprint(" w", int(ranks.Uint64())+n/40)
			}
		}
		if n/60%5 == 2 {
			return id, last + " w60 w60"
		}
		return id, last
	}
}

// check verifies what a search relies on, and that nothing outlives the window.
func (x *Index) check(t *testing.T) {
	t.Helper()
	postings := 0
	for _, list := range x.terms.postings {
		postings += len(list)
	}
	held := map[termID]bool{}
	for slot := range maps.Values(x.byID) {
		doc := x.slots[slot]
		postings -= len(doc.entries)
		for _, e := range doc.entries {
			held[e.term] = true
		}
		_, norm := x.dotAndNorm(x.ask(doc), doc)
		if floor := math.Sqrt(float64(x.floors.squares[slot])); floor > norm*math.Sqrt(margin) || floor < norm/2 {
			t.Fatalf("document %s has norm %v and floor %v", doc.id, norm, floor)
		}
	}
	if postings != 0 || len(held) != len(x.terms.ids) || len(held)+len(x.terms.free) != len(x.terms.words) {
		t.Fatalf("%d stray postings; %d terms are held, %d known and %d free", postings, len(held), len(x.terms.ids), len(x.terms.free))
	}
}

func TestIncrementalEqualsBatch(t *testing.T) {
	for _, window := range []int{1, 2, 7, 40, 120} {
		index, batch, next := NewIndex(defaults(window)), batchWindow{Settings: defaults(window)}, randomStream(uint64(window))
		for n := range 650 {
			id, words := next()
			batch.add(id, words)
			if got, want := index.Like(index.Add(id, termsOf(words))), batch.likeLatest(); !slices.Equal(got, want) {
				t.Fatalf("window %d, message %d:\n got %v\nwant %v", window, n, got, want)
			}
			index.check(t)
		}
	}
}

func TestVectorsRelateSynonymsAndFallBackForUnknownWords(t *testing.T) {
	settings := defaults(10)
	var err error
	settings.Vectors, err = vector.Read(strings.NewReader(
		"the 0 0 0 90\nrefund 1 0.1 0 0\nreimbursement 1 0 0.1 0\npassword 0 1 0 0\nparcel 0 0 1 0\n"))
	if err != nil {
		t.Fatal(err)
	}
	index := NewIndex(settings)
	for _, c := range []struct {
		id, words string
		want      []string
	}{
		{"refund", "refund", nil},
		{"synonym", "reimbursement", []string{"refund"}},
		{"password", "password e4711", nil},
		{"both have vectors, so a shared word is not enough", "parcel e4711", nil},
		{"no vector", "e4711", []string{"password", "both have vectors, so a shared word is not enough"}},
		{"has a vector, the earlier one none", "e4711 refund", []string{"refund", "synonym", "no vector"}},
	} {
		if got := index.Like(index.Add(c.id, termsOf(c.words))); !slices.Equal(got.Items(), c.want) {
			t.Errorf("%s: got %v, want %v", c.id, got, c.want)
		}
	}
}

// compareWithEach answers as Like does, by reading every document.
func (x *Index) compareWithEach(id string) Matches {
	q := x.ask(x.slots[x.byID[id]])
	for slot, doc := range x.slots {
		if dot, norm := x.dotAndNorm(q, doc); doc != q.doc && dot > x.settings.MinSimilarity*norm {
			q.best.Offer(doc, x.rank(int32(slot), dot/norm))
		}
	}
	return q.matches()
}

// BenchmarkWindowOf100000 adds a message to a full window and finds its like. The words follow
// Zipf's law, fitted to real texts' distinct terms and to the terms that two of them share.
func BenchmarkWindowOf100000(b *testing.B) {
	for _, kind := range []struct {
		name          string
		words         int
		exponent, top float64
	}{
		{"questions", 6, 1.3, 30},    // 6 terms, 0.08 shared
		{"bug_reports", 46, 1.4, 95}, // 45 terms, 2 shared
	} {
		ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), kind.exponent, kind.top, 200_000)
		messages := make([][]text.Term, 110_000)
		for i := range messages {
			var words []byte
			for range kind.words {
				words = strconv.AppendUint(append(words, ' '), ranks.Uint64(), 36)
			}
			messages[i] = termsOf(string(words))
		}
		index := NewIndex(defaults(100_000))
		add := func() string { return index.Add("", messages[index.messages%uint64(len(messages))]) }
		for range 100_000 {
			add()
		}
		for range 20 {
			if id := add(); !slices.Equal(index.Like(id), index.compareWithEach(id)) {
				b.Fatalf("the index gives %v and comparing with each %v", index.Like(id), index.compareWithEach(id))
			}
		}
		b.Run(kind.name+"/index", func(b *testing.B) {
			for b.Loop() {
				index.Like(add())
			}
		})
		b.Run(kind.name+"/compare_with_each", func(b *testing.B) {
			for b.Loop() {
				index.compareWithEach(add())
			}
		})
	}
}
