package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
)

// Learn adds the observed message to the chosen node. It returns the topic that the node
// dropped to make room, if any.
func (g *Graph) Learn(c Choice) (retired Topic) {
	if c.Node == len(g.nodes) {
		g.nodes = append(g.nodes, node{})
	}
	n := &g.nodes[c.Node]
	if c.Founds != 0 {
		retired = n.Topic
		g.vacate(c.Node)
		n.ID, n.Born, n.backgroundAt, g.byID[c.Founds] = c.Founds, g.clock, g.clock, c.Node
	}
	n.claim = n.claim*math.Exp(-float64(g.clock-n.Last)/claimMemory) + 1
	n.Size++
	n.Last = g.clock
	n.moveTo(g.lexicon.Base())

	if g.rules.blend {
		g.blend(c.Node, cmp.Or(g.tuning.Beta, 1-c.Similarity))
	} else {
		unit := math.Sqrt(g.scratch.plainNorm)
		for _, term := range g.scratch.terms {
			g.raise(n, g.hold(c.Node, term.id), term.id, term.tf/unit)
		}
	}
	if limit := g.rules.maxTerms; limit > 0 && len(n.terms) > limit*3/2 {
		g.trim(n)
	}
	if g.lexicon.Len() > g.tuning.MaxLexicon {
		g.prune()
	}
	if n.Size >= n.keywordsAt || g.rules.blend {
		g.chooseKeywords(n)
	}
	g.message = Message{}
	return retired
}

func (g *Graph) raise(n *node, z *float64, term lexicon.ID, by float64) {
	n.add(by*(*z+*z+by), g.lexicon.IDF(term))
	n.peak = max(n.peak, n.square)
	*z += by
}

// blend is equation 4.
func (g *Graph) blend(index int, beta float64) {
	const smallestScale = 1e-30
	n := &g.nodes[index]
	if n.scale *= 1 - beta; n.scale == 0 {
		g.dropAll(n)
	} else if n.scale < smallestScale {
		for i := len(n.terms) - 1; i >= 0; i-- {
			z := g.z(n.terms[i])
			if *z *= n.scale; *z < 1e-300 { // as good as underflowed, which means never held
				g.drop(n, i)
			}
		}
		n.norm, n.scale = g.freshNorm(n), 1
	}
	for _, term := range g.scratch.terms {
		if z := g.hold(index, term.id); *z == 0 {
			g.raise(n, z, term.id, term.tf/n.scale)
		} else {
			g.raise(n, z, term.id, beta*term.tf/n.scale)
		}
	}
}

// prune brings a full lexicon a twentieth under its bound.
func (g *Graph) prune() {
	g.forget(g.lexicon.LeastUsed(g.lexicon.Len() - g.tuning.MaxLexicon*19/20))
	g.lexicon.Fade(g.rules.counterFade)
}

// forget removes words from the lexicon and the nodes.
func (g *Graph) forget(words []lexicon.ID) {
	changed := make([]bool, len(g.nodes))
	for _, id := range words {
		for len(g.postings[id]) > 0 {
			p := g.postings[id][0]
			g.drop(&g.nodes[p.node], int(p.entry))
			changed[p.node] = true
		}
		g.postings[id] = nil
		g.lexicon.Remove(id)
	}
	for i := range g.nodes {
		if n := &g.nodes[i]; changed[i] {
			n.norm = g.freshNorm(n)
			if slices.ContainsFunc(n.Keywords, func(k Keyword) bool { _, known := g.lexicon.Find(k.Stem); return !known }) {
				g.chooseKeywords(n)
			}
		}
	}
}

// chooseKeywords reads the whole node, so it runs again only when the node has grown by a share.
// It allocates only when the list changes.
func (g *Graph) chooseKeywords(n *node) {
	const longestWait = 100
	n.keywordsAt = n.Size + 1 + min(n.Size/6, longestWait)

	var room [64]weighted
	top, limit := room[:0], g.tuning.Keywords
	for _, e := range n.terms {
		weight, at := *g.z(e)*g.lexicon.IDF(e.term), len(top)
		for at > 0 && top[at-1].tf < weight {
			at--
		}
		if at < limit {
			top = slices.Insert(top[:min(len(top), limit-1)], at, weighted{e.term, weight})
		}
	}
	length := math.Sqrt(max(n.squareAt(g.lexicon.Base()), math.SmallestNonzeroFloat64))
	if slices.EqualFunc(top, n.Keywords, func(w weighted, k Keyword) bool {
		return g.lexicon.Spelling(w.id) == k.Spelling && math.Abs(w.tf/length-float64(k.Weight)) < 0.05
	}) {
		return
	}
	n.Keywords = make([]Keyword, len(top))
	for i, w := range top {
		n.Keywords[i] = Keyword{g.lexicon.Spelling(w.id), g.lexicon.Stem(w.id), float32(min(1, w.tf/length))}
	}
}
