package graph

import (
	"math"
	"slices"
)

// Section III-B proposes merges by similarity and by shared nearest neighbours. Both are decided
// from the row of a node that has just been reviewed.
const (
	mergeCentring    = 0.86
	mergeLengthPower = 0.54
	mergeThreadPower = 2.5
	sampleNoise      = 2.2  // in messages: few of them understate how close two subjects are
	settledPower     = 0.38 // two large topics have shown that they are apart
	mergeCandidates  = 12
	neighbourhood    = 6    // the nearest nodes that count as a node's neighbours
	neighbourRelief  = 0.75 // of the bar, for two nodes that share their neighbours
	largestTakeover  = 2.0  // see mayMerge
)

// A group is what likeness needs to know of a node, or of half of one.
type group struct{ size, background float64 }

func (g *Graph) group(index int) group {
	return group{max(1, g.nodes[index].claim), g.summaries[index].background}
}

// likeness turns the cosine of two groups into what the merge threshold applies to.
// Without the default preset's adjustments, that is the cosine.
func (g *Graph) likeness(cosine float64, a, b group) float64 {
	if !g.rules.adaptive {
		return cosine
	}
	noise := math.Sqrt((1 + sampleNoise/a.size) * (1 + sampleNoise/b.size))
	return g.centred(cosine, a.background, b.background, mergeCentring) * noise * math.Exp(-settledPower*math.Log(min(a.size, b.size)))
}

func (g *Graph) mergeBar() float64 {
	return g.tuning.MergeThreshold * g.grain(mergeLengthPower, mergeThreadPower)
}

// dueMerge returns the best merge of a node that has just been reviewed, if any is good enough.
func (g *Graph) dueMerge(index int) (merge Change, due bool) {
	if g.tuning.MergeThreshold == 0 {
		return merge, false
	}
	n, bar := &g.nodes[index], g.mergeBar()
	best := bar * neighbourRelief
	for _, e := range n.edges[:mergeCandidates] {
		if !g.stands(e) || !g.mayMerge(n, &g.nodes[e.node]) {
			continue
		}
		likeness := g.likeness(float64(e.similarity), g.group(index), g.group(int(e.node)))
		if likeness >= best && (likeness >= bar || g.shareNeighbours(n, &g.nodes[e.node])) {
			merge, due, best = g.MergeOf(n.ID, e.topic), true, likeness
		}
	}
	return merge, due
}

// mayMerge refuses two pinned topics, and a merge in which a small old topic would take the id
// of a much larger one.
func (g *Graph) mayMerge(a, b *node) bool {
	if a.Pinned || b.Pinned {
		return a.Pinned != b.Pinned
	}
	if b.survives(&a.Topic) {
		a, b = b, a
	}
	return float64(b.Size) <= largestTakeover*float64(a.Size)+largestTakeover
}

func (g *Graph) shareNeighbours(a, b *node) bool {
	shared := 0
	for _, e := range a.edges[:neighbourhood] {
		if g.stands(e) && slices.ContainsFunc(b.edges[:neighbourhood], func(other edge) bool { return other.topic == e.topic }) {
			shared++
		}
	}
	return g.tuning.SharedNeighbours > 0 && shared >= g.tuning.SharedNeighbours
}

// MergeOf returns the merge of two topics: the pinned one survives, or else the older.
func (g *Graph) MergeOf(a, b ID) Change {
	if g.Topic(g.byID[b]).survives(g.Topic(g.byID[a])) {
		a, b = b, a
	}
	return Change{Kind: Merge, Topic: a, Other: b}
}

func (t *Topic) survives(other *Topic) bool {
	return t.Pinned && !other.Pinned || t.Pinned == other.Pinned && t.Born < other.Born
}

func (g *Graph) merge(into, from int) {
	n, other := &g.nodes[into], &g.nodes[from]
	for _, e := range other.terms {
		z := *g.z(e) * other.scale / n.scale
		g.hold(into, e.term).z += z
	}
	n.dense.add(1, other.dense.sum)
	if other.Size > n.Size {
		n.Theme = other.Theme
	}
	n.cohesion += (other.cohesion - n.cohesion) * float64(other.Size) / float64(n.Size+other.Size)
	last := max(n.Last, other.Last)
	n.Size, n.Last, n.claim, n.mass = n.Size+other.Size, last, n.claimAt(last)+other.claimAt(last), n.mass+other.mass
	g.vacate(from)
	g.summaries[into].norm = g.freshNorm(into)
	g.trim(into)
	g.review(into)
}
