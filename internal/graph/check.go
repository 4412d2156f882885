package graph

import (
	"errors"
	"fmt"
	"math"
)

// Check verifies the whole structure, and every norm against a fresh sum.
func (g *Graph) Check() error {
	if len(g.nodes) > g.tuning.MaxNodes || g.lexicon.Len() > g.tuning.MaxLexicon || len(g.postings) != g.lexicon.Span() {
		return fmt.Errorf("%d nodes and %d words are out of bounds", len(g.nodes), g.lexicon.Len())
	}
	entries, topics, pinned := 0, 0, 0
	for i := range g.nodes {
		n := &g.nodes[i]
		if err := g.checkNode(i, n); err != nil {
			return fmt.Errorf("node %d: %w", i, err)
		}
		if entries += len(n.terms); n.ID != 0 {
			topics++
		}
		if n.Pinned {
			pinned++
		}
	}
	for _, list := range g.postings {
		entries -= len(list)
	}
	if entries != 0 || topics != g.Len() || pinned >= g.tuning.MaxNodes {
		return fmt.Errorf("%d entries lack a posting; %d topics have %d ids and %d pins", entries, topics, g.Len(), pinned)
	}
	return nil
}

func (g *Graph) checkNode(index int, n *node) error {
	if at, found := g.byID[n.ID]; n.ID != 0 && (!found || at != index) || n.ID == 0 && len(n.terms) > 0 {
		return fmt.Errorf("topic %v is not indexed", n.ID)
	}
	if n.Last > g.clock || n.Last < 0 || n.scale <= 0 || min(n.claim, n.halves.sizes[0], n.halves.sizes[1]) < 0 {
		return errors.New("its time, scale or sizes are impossible")
	}
	if n.ID != 0 && (n.Theme == 0 || n.Size < 1) {
		return errors.New("it has no theme or no message")
	}
	if size := len(n.dense.sum); size != len(g.stream.dense.sum) && (size > 0 || n.dense.length != 0) {
		return fmt.Errorf("its vector has %d numbers", size)
	}
	for _, e := range &n.edges {
		if int(e.node) >= len(g.nodes) || !(e.similarity >= 0 && e.similarity <= 1) {
			return fmt.Errorf("it has the edge %+v", e)
		}
	}
	for i, e := range n.terms {
		if int(e.term) >= len(g.postings) || int(e.posting) >= len(g.postings[e.term]) || g.lexicon.Stem(e.term) == "" {
			return fmt.Errorf("entry %d has no posting", i)
		}
		if p := g.postings[e.term][e.posting]; int(p.node) != index || int(p.entry) != i || p.z <= 0 {
			return fmt.Errorf("entry %d has the posting %+v", i, p)
		}
	}
	// Weights within 1e-12 of 0 are known only to rounding, hence the second term.
	norm := &g.summaries[index].norm
	kept, fresh := norm.squareAt(g.lexicon.Base()), g.freshNorm(index)
	if !(math.Abs(kept-fresh.square) <= 1e-9*fresh.square+1e-13*math.Abs(fresh.linear)) || math.Abs(norm.plain-fresh.plain) > 1e-9*fresh.plain {
		return fmt.Errorf("its squared norm is kept as %v but sums to %v", kept, fresh.square)
	}
	return nil
}
