package graph

import (
	"math"
	"slices"
)

// Each node runs two-means on its own messages as they come. A word's entry counts it for either
// half, so no message is kept, and the cost is that of adding the message. When the halves turn
// out to be less alike than two topics may be, the node divides.
const (
	splitCentring = 0.8
	smallestHalf  = 8.0   // messages
	halvesMemory  = 300.0 // messages, past which both halves fade
	leaningRate   = 20.0  // messages that the usual leaning is averaged over
)

type halves struct {
	sizes   [2]float64
	leaning float64 // the usual preference of a message for the first half
}

// takeSides adds the observed message to the closer half of a node, given the node's entries for its words.
func (g *Graph) takeSides(n *node, entries []int32, unit float64) {
	s, h := &g.scratch, &n.halves
	var dots [2]float64
	for i, w := range s.weights {
		e, weight := &n.terms[entries[i]], w.Value*g.lexicon.IDF(w.ID)
		dots[0] += weight * float64(e.halves[0])
		dots[1] += weight * float64(e.halves[1])
	}
	leaning, side := (dots[0]/(h.sizes[0]+1)-dots[1]/(h.sizes[1]+1))/s.length, 0
	if h.sizes[0] > 0 && (h.sizes[1] == 0 || leaning <= h.leaning) {
		side = 1
	}
	h.sizes[side]++
	h.leaning += (leaning - h.leaning) / min(h.sizes[0]+h.sizes[1], leaningRate)
	for i, c := range s.counts {
		n.terms[entries[i]].halves[side] += float32(c.Value * unit)
	}
	if h.sizes[0]+h.sizes[1] > halvesMemory {
		h.sizes = [2]float64{h.sizes[0] / 2, h.sizes[1] / 2}
		for i, e := range n.terms {
			n.terms[i].halves = [2]float32{e.halves[0] / 2, e.halves[1] / 2}
		}
	}
}

// dueSplit returns the split of a node that has just been reviewed, if its halves are far enough
// apart. In a full graph it first returns the retirement that makes room.
func (g *Graph) dueSplit(index int) (Change, bool) {
	n := &g.nodes[index]
	if g.tuning.SplitThreshold == 0 || n.Pinned || !n.divisible() || !g.halvesDiffer(n) {
		return Change{}, false
	}
	if g.Len() < g.tuning.MaxNodes {
		return Change{Kind: Split, Topic: n.ID, Other: g.derivedID(uint64(n.ID))}, true
	}
	stalest := g.stalest()
	return Change{Kind: Retire, Topic: g.nodes[stalest].ID}, g.nodes[stalest].claimAt(g.clock) < min(n.halves.sizes[0], n.halves.sizes[1])
}

func (n *node) divisible() bool {
	return min(n.halves.sizes[0], n.halves.sizes[1]) >= smallestHalf && n.Size >= 2
}

// halvesDiffer reports whether a node's halves are under the split threshold, and would not merge again.
func (g *Graph) halvesDiffer(n *node) bool {
	var weighed, plain products
	var backgrounds [2]float64
	for _, e := range n.terms {
		a, b, idf, mean := float64(e.halves[0]), float64(e.halves[1]), g.lexicon.IDF(e.term), g.lexicon.Mean(e.term)
		plain.add(a, b)
		weighed.add(a*idf, b*idf)
		backgrounds = [2]float64{backgrounds[0] + a*idf*mean, backgrounds[1] + b*idf*mean}
	}
	if plain.cosine() > lookalikeLimit { // a flood, whose own words weigh little
		return false
	}
	cosine := weighed.cosine()
	first := group{n.halves.sizes[0], backgrounds[0] / math.Sqrt(weighed.aa+tiny)}
	second := group{n.halves.sizes[1], backgrounds[1] / math.Sqrt(weighed.bb+tiny)}
	// Even halves drawn by lot differ, the more so the smaller they are and the looser the topic.
	signal := min(first.size, second.size) * n.cohesion * n.cohesion
	byLot := signal / (signal + 1 - n.cohesion*n.cohesion)
	return g.centred(cosine, first.background, second.background, splitCentring) < g.tuning.SplitThreshold*byLot &&
		(g.tuning.MergeThreshold == 0 || g.likeness(cosine, first, second) < g.mergeBar())
}

type products struct{ aa, ab, bb float64 }

func (p *products) add(a, b float64) { p.aa, p.ab, p.bb = p.aa+a*a, p.ab+a*b, p.bb+b*b }

func (p *products) cosine() float64 { return p.ab / math.Sqrt(p.aa*p.bb+tiny) }

// split moves a node's smaller half to a free node. Each word's count is shared out as the halves hold it.
func (g *Graph) split(index int, id ID) {
	const negligible = 0.01
	free := g.vacancy()
	g.found(free, id)
	n, part := &g.nodes[index], &g.nodes[free]
	smaller := 0
	if n.halves.sizes[1] < n.halves.sizes[0] {
		smaller = 1
	}
	share := n.halves.sizes[smaller] / (n.halves.sizes[0] + n.halves.sizes[1])
	for i, e := range slices.Backward(n.terms) {
		moved := share
		if both := e.halves[0] + e.halves[1]; both > 0 {
			moved = float64(e.halves[smaller] / both)
		}
		if z := *g.z(e) * moved; moved > negligible {
			g.hold(free, e.term).z = z
		}
		*g.z(e) *= 1 - moved
		if n.terms[i].halves = [2]float32{}; moved > 1-negligible {
			g.drop(n, i)
		}
	}
	part.words = n.words
	part.Parent, part.Theme, part.Last, part.scale, part.cohesion = n.ID, n.Theme, n.Last, n.scale, n.cohesion
	part.Size, part.claim, part.mass = max(1, int64(float64(n.Size)*share)), n.claim*share, n.mass*share
	n.Size, n.claim, n.mass, n.halves = n.Size-part.Size, n.claim-part.claim, n.mass-part.mass, halves{}
	n.dense.clear() // it has no halves, so both parts learn theirs afresh
	g.summaries[index].norm, g.summaries[free].norm = g.freshNorm(index), g.freshNorm(free)
	g.review(free)
	g.review(index)
	g.reviewed = 0
}
