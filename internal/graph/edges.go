package graph

import (
	"cmp"
	"math"
	"slices"
)

// An EdgeScheme says when the adjacency matrix (section III-B) is brought up to date.
// Whichever it is, a node keeps only the strongest edges of its row.
type EdgeScheme string

// The schemes.
const (
	// LazyEdges computes a node's row when the node is founded and each time it has grown by a share.
	LazyEdges EdgeScheme = "lazy"
	// RowEdges is the paper's: each message updates the row and the column of its node.
	RowEdges EdgeScheme = "row"
	// FullEdges is the paper's full update: each edge has today's weights whenever it is read.
	FullEdges EdgeScheme = "full"
)

const (
	maxEdges     = 32 // of a node
	shownEdges   = 6
	rankCentring = 0.8
)

type edge struct {
	node       int32
	similarity float32
	topic      ID // the edge is void once the node holds another
}

// A row is a node's edges, nearest first, and then zeros.
type row [maxEdges]edge

func (g *Graph) stands(e edge) bool { return e.topic != 0 && g.nodes[e.node].ID == e.topic }

// nearest fills edges, which are zero, from the vector in s, leaving out the node self. Nodes rank
// as they would score, or a row would fill with stray messages.
func (g *Graph) nearest(edges []edge, s *Scratch, self int) {
	var ranks [maxEdges]float64
	centring := rankCentring * s.background / g.lexicon.MeanSquare()
	for _, c := range s.candidates {
		summary := &g.summaries[c.node]
		rank, at := (c.cosine-centring*summary.background)*summary.favour, len(edges)-1
		if rank <= ranks[at] || int(c.node) == self {
			continue
		}
		for ; at > 0 && ranks[at-1] < rank; at-- {
			ranks[at], edges[at] = ranks[at-1], edges[at-1]
		}
		ranks[at], edges[at] = rank, edge{node: c.node, similarity: float32(c.cosine)}
	}
	for i := 0; i < len(edges) && ranks[i] > 0; i++ {
		edges[i].topic = g.nodes[edges[i].node].ID
	}
}

// freshRow compares a node with all others.
func (g *Graph) freshRow(s *Scratch, index int) (r row) {
	g.load(s, index)
	g.measure(s)
	g.nearest(r[:], s, index)
	return r
}

// rowOf returns a node's edges as the scheme has them. It may use s.
func (g *Graph) rowOf(s *Scratch, index int) row {
	if g.tuning.Edges == FullEdges {
		return g.freshRow(s, index)
	}
	return g.nodes[index].edges
}

// updateColumn gives the edges to a node the cosines of its row, which s holds.
func (g *Graph) updateColumn(s *Scratch, index int) {
	for _, c := range s.candidates {
		s.dots[c.node] = c.cosine
	}
	for from := range g.nodes {
		for i, e := range &g.nodes[from].edges {
			if e.topic == g.nodes[index].ID {
				g.nodes[from].edges[i].similarity = float32(s.dots[from])
			}
		}
	}
	clear(s.dots)
}

// Edges returns each node's strongest edges, in order of From and To.
func (g *Graph) Edges() []Edge {
	var edges []Edge
	var s Scratch
	for from := range g.Topics() {
		shown := 0
		for _, e := range g.rowOf(&s, from) {
			if to := int(e.node); g.stands(e) && e.similarity > 0 && shown < shownEdges {
				edges, shown = append(edges, Edge{min(from, to), max(from, to), float64(e.similarity)}), shown+1
			}
		}
	}
	slices.SortFunc(edges, func(a, b Edge) int {
		return cmp.Or(a.From-b.From, a.To-b.To, cmp.Compare(b.Similarity, a.Similarity))
	})
	return slices.CompactFunc(edges, func(a, b Edge) bool { return a.From == b.From && a.To == b.To })
}

// A node is reviewed each time it has grown by a share, since a review reads all its postings.
const (
	reviewGrowth  = 0.25
	longestReview = 200.0 // messages of the node between two reviews
	largestMass   = 2000.0
)

// review renews what is derived from a node's words, and offers the node to [Graph.Upkeep].
func (g *Graph) review(index int) {
	n, s := &g.nodes[index], &g.reviewScratch
	n.reviewAt = n.Size + int64(math.Ceil(min(float64(n.Size)*reviewGrowth, longestReview)))
	if n.mass > largestMass { // or no new word could ever outweigh the old ones
		g.shrink(index, 0.5)
		n.dense.scale(0.5)
	}
	n.edges = g.freshRow(s, index)
	if g.tuning.Edges == RowEdges {
		g.updateColumn(s, index)
	}
	n.dotMean = s.background * s.length
	g.summarize(index)
	g.chooseKeywords(index)
	g.reviewed = n.ID
}
