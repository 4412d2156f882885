package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
)

const (
	cohesionMemory = 200.0 // messages of the node
	runnerUpShare  = 0.2   // of a message, learned by a runner-up as close as the winner
	chancePrior    = 20.0
)

// Learn adds the observed message to the chosen node. It returns the topic that the node
// dropped to make room, if any.
func (g *Graph) Learn(c Choice) (retired Topic) {
	if c.Founds != 0 {
		retired = g.found(c.Node, c.Founds)
	}
	n := &g.nodes[c.Node]
	if c.Founds != 0 {
		n.Theme, n.words = c.Theme, int64(len(g.message.Terms))
		g.nearest(n.edges[:], &g.scratch, c.Node)
	} else {
		n.cohesion += (c.Similarity - n.cohesion) / min(float64(n.Size)+2, cohesionMemory)
	}
	n.Size, n.Last, n.claim = n.Size+1, g.clock, n.claimAt(g.clock)+1
	g.absorb(c.Node, cmp.Or(g.tuning.Beta, 1-c.Similarity))
	for _, m := range c.Also {
		if m.Similarity > 0 {
			g.reinforce(m.Node, runnerUpShare*min(1, m.Similarity/c.Similarity))
		}
	}
	if g.lexicon.Len() > g.tuning.MaxLexicon {
		g.prune()
	}
	switch {
	case g.tuning.Edges == RowEdges, g.rules.blend, n.Size > 1 && n.Size >= n.reviewAt:
		g.review(c.Node)
	case n.Size == 1:
		g.chooseKeywords(c.Node)
	}
	g.message = Message{}
	return retired
}

// absorb adds the observed message to a node: its unit vector, or by equation 4.
func (g *Graph) absorb(index int, beta float64) {
	n, s, unit := &g.nodes[index], &g.scratch, 1/math.Sqrt(g.scratch.plain)
	if g.rules.blend {
		g.decay(index, 1-beta)
	} else {
		n.mass++
	}
	norm, chance := &g.summaries[index].norm, float32(n.claim/(min(float64(g.clock), claimMemory)+chancePrior))
	norm.moveTo(g.lexicon.Base())
	g.entries = g.entries[:0]
	for _, c := range s.counts {
		p, by := g.hold(index, c.ID), c.Value*unit
		if g.rules.blend {
			if by = c.Value / n.scale; p.z != 0 {
				by *= beta
			}
		}
		norm.raise(&p.z, by, g.lexicon.IDF(c.ID))
		g.entries = append(g.entries, p.entry)
		g.lexicon.Credit(c.ID, uint32(n.ID), chance)
	}
	if g.tuning.SplitThreshold > 0 {
		g.takeSides(n, g.entries, unit)
	}
	if s.dense.length > 0 {
		n.dense.add(1/s.dense.length, s.dense.sum)
	}
	n.dotMean += s.background * s.length * unit
	g.trim(index)
	g.summarize(index)
}

// reinforce adds a share of the observed message to a runner-up. It adds no new word, or nodes
// that often come second to each other would end as one.
func (g *Graph) reinforce(index int, share float64) {
	norm, unit := &g.summaries[index].norm, 1/math.Sqrt(g.scratch.plain)
	if g.rules.blend {
		unit = runnerUpShare / g.nodes[index].scale
	}
	norm.moveTo(g.lexicon.Base())
	for _, c := range g.scratch.counts {
		if p := g.find(index, c.ID); p != nil {
			norm.raise(&p.z, c.Value*unit*share, g.lexicon.IDF(c.ID))
		}
	}
}

// raise adds to a count of the node.
func (n *norm) raise(z *float64, by, idf float64) {
	if n.add(by*(*z+*z+by), idf); n.square > n.peak {
		n.peak = n.square
	}
	*z += by
}

// decay is the part of equation 4 that covers every word of the node.
func (g *Graph) decay(index int, factor float64) {
	const smallestScale = 1e-30
	n := &g.nodes[index]
	if n.scale *= factor; n.scale == 0 {
		g.dropAll(index)
	} else if n.scale < smallestScale {
		g.shrink(index, n.scale)
		n.scale = 1
	}
}

// prune brings a full lexicon a twentieth under its bound.
func (g *Graph) prune() {
	g.forget(g.lexicon.LeastUsed(g.lexicon.Len() - g.tuning.MaxLexicon*19/20))
	g.lexicon.Fade(g.rules.counterFade)
}

// forget removes words from the lexicon and the nodes.
func (g *Graph) forget(words []lexicon.ID) {
	const smallNode = 32 // words
	changed := make([]bool, len(g.nodes))
	for _, id := range words {
		for len(g.postings[id]) > 0 {
			p := g.postings[id][0]
			norm := &g.summaries[p.node].norm
			norm.moveTo(g.lexicon.Base())
			norm.add(-p.z*p.z, g.lexicon.IDF(id))
			g.drop(&g.nodes[p.node], int(p.entry))
			changed[p.node] = true
		}
		g.postings[id] = nil
		g.lexicon.Remove(id)
	}
	for i := range g.nodes {
		if changed[i] {
			// Summing every node afresh would hold up one message for as long as a thousand take.
			if norm := &g.summaries[i].norm; norm.square < cancelled*norm.peak || len(g.nodes[i].terms) < smallNode {
				*norm = g.freshNorm(i)
			}
			if slices.ContainsFunc(g.nodes[i].Keywords, func(k Keyword) bool { _, known := g.lexicon.Find(k.Stem); return !known }) {
				g.chooseKeywords(i)
			}
		}
	}
}
