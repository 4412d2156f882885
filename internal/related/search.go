package related

import (
	"cmp"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/topk"
	"github.com/benthos-topics/benthos-topics/internal/vector"
)

const (
	// Similarities are rounded to this, so that equal texts score exactly 1 and ties are real.
	resolution = 1e6
	// Each message of age adds this to a rank, which breaks ties and is lost in the rounding.
	ageBonus = 1e-14
	// margin covers the rounding of float32 sums in a bound.
	margin = 1.001
)

// A query is the search for one document's like. Its slices are reused.
type query struct {
	doc    *document
	base   float64
	terms  []queryTerm // rarest first
	weight []float64   // by term: doc's unit TF-IDF vector
	dots   []float32   // by slot
	best   topk.List[*document]
	// roomForAll says that best cannot fill. It is then sorted once, at the end, since keeping a
	// long list in order would cost the square of its length.
	roomForAll bool
}

func (q *query) offer(doc *document, rank float64) {
	if q.roomForAll {
		q.best = append(q.best, topk.Scored[*document]{Item: doc, Score: rank})
	} else {
		q.best.Offer(doc, rank)
	}
}

type queryTerm struct {
	id termID
	df int
}

// Like returns the other documents that are most like the one of this id, by today's IDF.
func (x *Index) Like(id string) Matches {
	slot, known := x.byID[id]
	if !known {
		return nil
	}
	q := x.ask(x.slots[slot])
	if len(q.doc.vector) > 0 {
		x.searchVectors(q)
	}
	x.searchTerms(q)
	return q.matches()
}

func (q *query) matches() Matches {
	if q.roomForAll {
		slices.SortFunc(q.best, func(a, b topk.Scored[*document]) int { return cmp.Compare(b.Score, a.Score) })
	}
	matches := make(Matches, len(q.best))
	for i, best := range q.best {
		matches[i] = topk.Scored[string]{Item: best.Item.id, Score: round(best.Score)}
	}
	return matches
}

func (x *Index) ask(doc *document) *query {
	q := &x.query
	for _, term := range q.terms {
		q.weight[term.id] = 0
	}
	q.doc, q.base, q.terms = doc, idfBase(x.Len()), q.terms[:0]
	q.weight, q.dots = lengthen(q.weight, len(x.terms.words)), lengthen(q.dots, len(x.slots))
	q.best, q.roomForAll = topk.NewList[*document](min(x.settings.Matches, x.Len())), x.settings.Matches >= x.Len()

	_, norm := x.dotAndNorm(q, doc)
	for _, e := range doc.entries {
		q.weight[e.term] = e.frequency() * x.terms.idf(e.term, q.base) / norm
		q.terms = append(q.terms, queryTerm{e.term, len(x.terms.postings[e.term])})
	}
	slices.SortFunc(q.terms, func(a, b queryTerm) int { return cmp.Compare(a.df, b.df) })
	return q
}

// dotAndNorm returns the product of doc's TF-IDF vector with the query's, and its length.
func (x *Index) dotAndNorm(q *query, doc *document) (dot, norm float64) {
	for _, e := range doc.entries {
		weight := e.frequency() * x.terms.idf(e.term, q.base)
		dot += weight * q.weight[e.term]
		norm += weight * weight
	}
	return dot, math.Sqrt(norm)
}

func (x *Index) searchVectors(q *query) {
	for slot, doc := range x.slots {
		if doc != nil && doc != q.doc && len(doc.vector) > 0 {
			if similarity := float64(vector.Dot(q.doc.vector, doc.vector)); similarity > x.settings.MinVectorSimilarity {
				q.offer(doc, x.rank(int32(slot), similarity))
			}
		}
	}
}

// searchTerms finds the best TF-IDF cosines exactly. It adds up every dot product from the
// query's postings, then reads only the documents that their floor does not rule out.
func (x *Index) searchTerms(q *query) {
	for _, term := range q.terms {
		accumulate(q.dots, float32(q.weight[term.id]*x.terms.idf(term.id, q.base)), x.terms.postings[term.id])
	}
	x.considerCandidates(q)
	clear(q.dots)
}

// accumulate and nextOver take most of a search's time, and inlined they run out of registers.
//
//go:noinline
func accumulate(dots []float32, weight float32, postings []posting) {
	for _, p := range postings {
		dots[p.slot] += weight * p.frequency
	}
}

// considerCandidates starts with the documents of rare terms, which raise the bar soonest. It stops
// when the terms that are left could not lift an unmet document over it (Cauchy-Schwarz), or,
// where that takes too many postings, ends with one pass over the slots.
func (x *Index) considerCandidates(q *query) {
	dots, squares := q.dots, x.floors.squares[:len(q.dots)]
	bar, left, budget := x.bar(q), 1.0, len(dots)/4
	for _, term := range q.terms {
		if left < float64(bar) {
			return
		}
		if budget -= term.df; budget < 0 {
			break
		}
		for _, p := range x.terms.postings[term.id] {
			if dot := dots[p.slot]; dot*dot > bar*squares[p.slot] {
				bar = x.consider(q, p.slot)
			}
		}
		left -= q.weight[term.id] * q.weight[term.id]
	}
	for slot := nextOver(bar, dots, squares, 0); slot < len(dots); slot = nextOver(bar, dots, squares, slot+1) {
		bar = x.consider(q, int32(slot))
	}
}

// nextOver returns the first slot from this one on that its floor does not rule out, or len(dots).
//
//go:noinline
func nextOver(bar float32, dots, squares []float32, slot int) int {
	squares = squares[:len(dots)]
	for ; uint(slot) < uint(len(dots)); slot++ {
		if dots[slot]*dots[slot] > bar*squares[slot] {
			break
		}
	}
	return slot
}

// consider offers a document once, at its true cosine, and returns the new bar.
func (x *Index) consider(q *query, slot int32) float32 {
	q.dots[slot] = 0
	doc := x.slots[slot]
	comparedByVector := len(q.doc.vector) > 0 && len(doc.vector) > 0
	if doc != q.doc && !comparedByVector && q.best.Admits(x.rank(slot, 1)) {
		if dot, norm := x.dotAndNorm(q, doc); dot > x.settings.MinSimilarity*norm {
			q.offer(doc, x.rank(slot, dot/norm))
		}
	}
	return x.bar(q)
}

// bar returns a little less than the square of the cosine that enters the answer.
func (x *Index) bar(q *query) float32 {
	least := x.settings.MinSimilarity
	if len(q.best) == cap(q.best) {
		least = max(least, q.best[len(q.best)-1].Score-1/resolution)
	}
	return float32(least * least / margin)
}

// rank orders matches by similarity, then by age.
func (x *Index) rank(slot int32, similarity float64) float64 {
	age := x.slotOf(x.messages-1) - slot
	if age < 0 {
		age += int32(len(x.slots))
	}
	return round(min(similarity, 1)) + float64(age)*ageBonus
}

func round(similarity float64) float64 { return math.Round(similarity*resolution) / resolution }
