package graph

import (
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
)

// chooseKeywords reads the whole node. It allocates only when the list changes.
func (g *Graph) chooseKeywords(index int) {
	var room [64]lexicon.Component
	n, top, limit := &g.nodes[index], room[:0], g.tuning.Keywords
	for _, e := range n.terms {
		weight, at := *g.z(e)*g.lexicon.IDF(e.term), len(top)
		if g.rules.adaptive { // the floor under IDF helps to match, but a word that is everywhere names nothing
			weight *= 1 - g.lexicon.DF(e.term)
		}
		for at > 0 && top[at-1].Value < weight {
			at--
		}
		if at < limit {
			top = slices.Insert(top[:min(len(top), limit-1)], at, lexicon.Component{ID: e.term, Value: weight})
		}
	}
	length := math.Sqrt(max(g.summaries[index].squareAt(g.lexicon.Base()), tiny))
	if slices.EqualFunc(top, n.Keywords, func(w lexicon.Component, k Keyword) bool {
		return g.lexicon.Spelling(w.ID) == k.Spelling && math.Abs(w.Value/length-float64(k.Weight)) < 0.05
	}) {
		return
	}
	n.Keywords = make([]Keyword, len(top))
	for i, w := range top {
		n.Keywords[i] = Keyword{g.lexicon.Spelling(w.ID), g.lexicon.Stem(w.ID), float32(min(1, w.Value/length))}
	}
}
