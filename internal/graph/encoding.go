package graph

import (
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// Capture copies the graph, and returns a function that encodes the copy bit for bit.
func (g *Graph) Capture() func(*wire.Writer) {
	clock, words, nodes := g.clock, g.lexicon.Copy(), slices.Clone(g.nodes)
	total := 0
	for i := range nodes {
		total += len(nodes[i].terms)
	}
	lengths, postings := make([]int32, len(g.postings)), make([]posting, 0, total)
	for id, list := range g.postings {
		lengths[id], postings = int32(len(list)), append(postings, list...)
	}
	return func(w *wire.Writer) {
		w.Int(clock)
		words.Encode(w)
		w.Count(len(nodes))
		for i := range nodes {
			nodes[i].encode(w)
		}
		rest := postings
		for _, length := range lengths {
			w.Count(int(length))
			for _, p := range rest[:length] {
				w.Count(int(p.node))
				w.Count(int(p.entry))
				w.Float(p.z)
			}
			rest = rest[length:]
		}
	}
}

// Decode reads what [Graph.Capture] wrote.
func Decode(r *wire.Reader, t Tuning, salt uint64) *Graph {
	g := New(t, salt)
	g.clock = r.Int()
	g.lexicon = lexicon.Decode(r, t.weighting())
	g.nodes = wire.List(r, decodeNode)
	for i, topic := range g.Topics() {
		g.byID[topic.ID] = i
	}
	g.postings = make([][]posting, g.lexicon.Span())
	for id := range g.postings {
		g.postings[id] = wire.List(r, func(r *wire.Reader) posting {
			node := r.Below(len(g.nodes))
			if r.Err() != nil {
				return posting{}
			}
			return posting{int32(node), int32(r.Below(len(g.nodes[node].terms))), r.Float()}
		})
		if r.Err() != nil {
			return g
		}
		for i, p := range g.postings[id] {
			g.nodes[p.node].terms[p.entry] = entry{lexicon.ID(id), int32(i)}
		}
	}
	if r.Err() == nil {
		if err := g.Check(); err != nil {
			r.Failf("%w", err)
		}
	}
	return g
}

func (n *node) floats() []*float64 {
	return []*float64{&n.plain, &n.linear, &n.square, &n.base, &n.peak, &n.scale, &n.background, &n.claim}
}

func (n *node) ints() []*int64 {
	return []*int64{&n.Size, &n.Born, &n.Last, &n.backgroundAt, &n.keywordsAt}
}

func (n *node) encode(w *wire.Writer) {
	w.Uint(uint64(n.ID))
	w.Uint(uint64(n.Parent))
	w.Uint(uint64(n.Theme))
	w.Bool(n.Pinned)
	EncodeKeywords(w, n.Keywords)
	w.Count(len(n.terms))
	for _, v := range n.floats() {
		w.Float(*v)
	}
	for _, v := range n.ints() {
		w.Int(*v)
	}
}

func decodeNode(r *wire.Reader) node {
	n := node{Topic: Topic{ID: ID(r.Uint()), Parent: ID(r.Uint()), Theme: ID(r.Uint()), Pinned: r.Bool(), Keywords: DecodeKeywords(r)}}
	n.terms = make([]entry, r.Count())
	for _, v := range n.floats() {
		*v = r.Float()
	}
	for _, v := range n.ints() {
		*v = r.Int()
	}
	return n
}

// EncodeKeywords writes a list of keywords.
func EncodeKeywords(w *wire.Writer, keywords []Keyword) {
	w.Count(len(keywords))
	for _, k := range keywords {
		w.Text(k.Spelling)
		w.Text(k.Stem)
		w.Uint(uint64(math.Float32bits(k.Weight)))
	}
}

// DecodeKeywords reads what [EncodeKeywords] wrote.
func DecodeKeywords(r *wire.Reader) []Keyword {
	return wire.List(r, func(r *wire.Reader) Keyword {
		return Keyword{r.Text(), r.Text(), math.Float32frombits(uint32(r.Below(int(math.Float32bits(1)) + 1)))}
	})
}
