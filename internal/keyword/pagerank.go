package keyword

import "math"

const (
	damping = 0.85

	// tolerance is the residual that a word may keep for each unit of its mass. No rank is then
	// further than tolerance/(1-damping), as a share of that mass, from the exact one.
	tolerance = 3e-4

	// overRelaxation overshoots each step, so that fewer are needed.
	overRelaxation = 1.3
)

// A wordGraph keeps the PageRank of a weighted, undirected graph as it grows.
//
// With mass(v) the weight of v's edges and share(v) = rank(v)/mass(v), TextRank's equation is
//
//	residual(v) = (1-damping) + damping·Σ weight(u,v)·share(u) - mass(v)·share(v) = 0.
//
// A new edge changes only the residuals of its two ends. settle then moves each residual that
// is too large into its word's share and on to the neighbours (the push method of Zhang, Lofgren
// and Goel, 2016), so work starts at the change and stops where it has faded. The system is
// symmetric and positive definite, so this converges from any start.
type wordGraph struct {
	words   []wordNode
	edgeAt  map[[2]int32]int32 // where the second word stands among the first one's edges
	pending []int32
}

type wordNode struct {
	edges                 []edge
	mass, share, residual float64
	isPending             bool
}

type edge struct {
	to     int32
	weight float32
}

func (g *wordGraph) addWord() int32 {
	g.words = append(g.words, wordNode{residual: 1 - damping})
	return int32(len(g.words) - 1)
}

// link adds 1 to the weight of the edge between two different words.
func (g *wordGraph) link(a, b int32) {
	g.linkFrom(a, b)
	g.linkFrom(b, a)
}

func (g *wordGraph) linkFrom(from, to int32) {
	w := &g.words[from]
	at, known := g.edgeAt[[2]int32{from, to}]
	if !known {
		at = int32(len(w.edges))
		g.edgeAt[[2]int32{from, to}] = at
		w.edges = append(w.edges, edge{to: to})
	}
	w.edges[at].weight++
	w.mass++
	g.disturb(from, damping*g.words[to].share-w.share)
}

func (g *wordGraph) disturb(word int32, change float64) {
	w := &g.words[word]
	w.residual += change
	if !w.isPending && math.Abs(w.residual) > tolerance*w.mass {
		w.isPending = true
		g.pending = append(g.pending, word)
	}
}

// settle brings every rank up to date.
func (g *wordGraph) settle() {
	var round []int32
	for len(g.pending) > 0 {
		round, g.pending = g.pending, round[:0]
		for _, word := range round {
			w := &g.words[word]
			step := overRelaxation * w.residual / w.mass
			w.share += step
			w.isPending = false
			g.disturb(word, -step*w.mass)
			for _, e := range w.edges {
				g.disturb(e.to, damping*step*float64(e.weight))
			}
		}
	}
}

func (g *wordGraph) rank(word int32) float64 {
	w := &g.words[word]
	if w.mass == 0 {
		return 1 - damping
	}
	return w.share * w.mass
}
