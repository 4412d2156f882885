package graph

import (
	"math"
	"slices"
	"sync"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// Capture copies the graph, and returns a function that encodes the copy bit for bit.
func (g *Graph) Capture() func(*wire.Writer) {
	c := &Graph{
		clock: g.clock, regroupAt: g.regroupAt, stream: g.stream,
		nodes: slices.Clone(g.nodes), summaries: slices.Clone(g.summaries),
	}
	var copying sync.WaitGroup // the stream waits meanwhile, so its processor is free
	defer copying.Wait()
	copying.Go(func() { c.lexicon = g.lexicon.Copy() })
	c.stream.dense = c.stream.dense.clone()
	total := 0
	for i := range c.nodes {
		total += len(c.nodes[i].terms)
	}
	// A node's entry knows its word and its place in the word's postings, so the counts are all that is missing.
	entries, counts := make([]entry, 0, total), make([]float64, 0, total)
	for i := range c.nodes {
		n := &c.nodes[i]
		for _, e := range n.terms {
			counts = append(counts, *g.z(e))
		}
		entries = append(entries, n.terms...)
		n.terms, n.dense = entries[len(entries)-len(n.terms):], n.dense.clone()
	}
	return func(w *wire.Writer) { c.encode(w, counts) }
}

func (g *Graph) encode(w *wire.Writer, counts []float64) {
	encodeNumbers(w, g.numbers())
	g.lexicon.Encode(w)
	w.Count(len(g.nodes))
	for i := range g.nodes {
		g.nodes[i].encode(w, &g.summaries[i])
		for j, e := range g.nodes[i].terms {
			w.Count(int(e.term))
			w.Count(int(e.posting))
			w.Float32(e.halves[0])
			w.Float32(e.halves[1])
			w.Float(counts[j])
		}
		counts = counts[len(g.nodes[i].terms):]
	}
}

// Decode reads what [Graph.Capture] wrote.
func Decode(r *wire.Reader, t Tuning, salt uint64) *Graph {
	g := New(t, salt)
	decodeNumbers(r, g.numbers())
	g.lexicon = lexicon.Decode(r, t.weighting())
	nodes := r.Count()
	var counts []float64
	for len(g.nodes) < nodes && r.Err() == nil {
		n, s := decodeNode(r, nodes)
		for i := range n.terms {
			n.terms[i] = entry{lexicon.ID(r.Below(g.lexicon.Span())), int32(r.Below(nodes)), [2]float32{r.Float32(), r.Float32()}}
			counts = append(counts, r.Float())
		}
		g.nodes, g.summaries = append(g.nodes, n), append(g.summaries, s)
	}
	if r.Err() != nil {
		return g
	}
	for i, topic := range g.Topics() {
		g.byID[topic.ID] = i
	}
	g.index(counts)
	if err := g.Check(); err != nil {
		r.Failf("%w", err)
	}
	return g
}

// index rebuilds the postings from the nodes' entries and their counts.
func (g *Graph) index(counts []float64) {
	g.postings = make([][]posting, g.lexicon.Span())
	for i := range g.nodes {
		for _, e := range g.nodes[i].terms {
			g.postings[e.term] = append(g.postings[e.term], posting{})
		}
	}
	for i := range g.nodes {
		for j, e := range g.nodes[i].terms {
			if list := g.postings[e.term]; int(e.posting) < len(list) { // or Check fails
				list[e.posting] = posting{int32(i), int32(j), counts[j]}
			}
		}
		counts = counts[len(g.nodes[i].terms):]
	}
}

// numbers points at the plain fields of a value, so that writing and reading share one list.
type numbers struct {
	floats []*float64
	ints   []*int64
	dense  *dense
}

func (g *Graph) numbers() numbers {
	return numbers{[]*float64{&g.stream.level, &g.stream.length, &g.stream.vectors}, []*int64{&g.clock, &g.regroupAt}, &g.stream.dense}
}

func (n *node) numbers(s *summary) numbers {
	return numbers{
		[]*float64{
			&s.plain, &s.linear, &s.square, &s.base, &s.peak, &s.background, &s.favour,
			&n.scale, &n.mass, &n.claim, &n.cohesion, &n.dotMean, &n.halves.sizes[0], &n.halves.sizes[1], &n.halves.leaning,
		},
		[]*int64{&n.Size, &n.Born, &n.Last, &n.reviewAt, &n.words},
		&n.dense,
	}
}

func encodeNumbers(w *wire.Writer, n numbers) {
	for _, v := range n.floats {
		w.Float(*v)
	}
	for _, v := range n.ints {
		w.Int(*v)
	}
	w.Floats(n.dense.sum)
	w.Float(n.dense.length)
}

func decodeNumbers(r *wire.Reader, n numbers) {
	for _, v := range n.floats {
		*v = r.Float()
	}
	for _, v := range n.ints {
		*v = r.Int()
	}
	*n.dense = dense{r.Floats(), r.Float()}
}

func (n *node) encode(w *wire.Writer, s *summary) {
	w.Uint(uint64(n.ID))
	w.Uint(uint64(n.Parent))
	w.Uint(uint64(n.Theme))
	w.Bool(n.Pinned)
	EncodeKeywords(w, n.Keywords)
	encodeNumbers(w, n.numbers(s))
	for _, e := range &n.edges {
		if w.Uint(uint64(e.topic)); e.topic != 0 {
			w.Count(int(e.node))
			w.Float32(e.similarity)
		}
	}
	w.Count(len(n.terms))
}

func decodeNode(r *wire.Reader, nodes int) (n node, s summary) {
	n.Topic = Topic{ID: ID(r.Uint()), Parent: ID(r.Uint()), Theme: ID(r.Uint()), Pinned: r.Bool(), Keywords: DecodeKeywords(r)}
	decodeNumbers(r, n.numbers(&s))
	for i := range n.edges {
		if topic := ID(r.Uint()); topic != 0 {
			n.edges[i] = edge{int32(r.Below(nodes)), r.Float32(), topic}
		}
	}
	n.terms = make([]entry, r.Count())
	return n, s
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
