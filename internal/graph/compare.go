package graph

import (
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/text"
)

// A Scratch holds the comparison of one vector, a message's or a node's, with the nodes.
// Each concurrent reader needs its own.
type Scratch struct {
	counts     []lexicon.Component // the known words
	weights    []lexicon.Component // counts × IDF
	words      int64               // unknown ones too
	dense      dense
	length     float64 // of the weights, unknown words too
	plain      float64 // squared length of the counts
	background float64 // mean cosine to a message of the stream
	candidates []candidate
	closest    candidate

	dots    []float64 // by node; all zero between comparisons
	touched []int32
}

// A candidate is a node that shares a word with the vector.
type candidate struct {
	node   int32
	cosine float64
}

// Observe counts a message in the document frequencies (equation 2) and compares it with the
// nodes (equation 3). [Graph.Learn] must follow, and until then the message must not change.
func (g *Graph) Observe(m Message) {
	g.clock++
	g.message, g.reviewed = m, 0
	if rebased := g.lexicon.Advance(); rebased != 0 {
		for i := range g.summaries {
			g.summaries[i].base -= rebased
		}
	}
	g.lexicon.Fetch(m.Terms)
	s, title := &g.scratch, g.titleWeight()
	s.begin()
	for i, term := range m.Terms {
		id, before, idf := g.lexicon.Use(term.Word)
		if int(id) == len(g.postings) {
			g.postings = append(g.postings, nil)
		}
		if idf != before {
			g.reweigh(id, before, idf)
		}
		g.lexicon.Repeat(id, logOf(term.Count))
		s.add(id, g.count(term, i, title), idf)
	}
	if g.rules.adaptive {
		g.lexicon.AddToMean(s.weights, math.Sqrt(s.length))
	}
	g.centre(s, m.Vector)
	g.measure(s)
	g.stream.addVector(m.Vector)
	g.stream.add(g.clock, len(m.Terms), s.closest.cosine)
}

// reweigh corrects the norms of the nodes that hold a word whose weight has moved.
func (g *Graph) reweigh(id lexicon.ID, before, idf float64) {
	base, linear, square := g.lexicon.Base(), idf-before, (idf-before)*(idf+before)
	for _, p := range g.postings[id] {
		n := &g.summaries[p.node].norm
		n.moveTo(base)
		n.linear += linear * p.z * p.z
		if n.square += square * p.z * p.z; n.square < cancelled*n.peak {
			*n = g.freshNorm(int(p.node))
		}
	}
}

// compare is Observe without its changes.
func (g *Graph) compare(m Message, s *Scratch) {
	s.begin()
	title := g.titleWeight()
	for i, term := range m.Terms {
		if id, known := g.lexicon.Locate(term.Word); known {
			s.add(id, g.count(term, i, title), g.lexicon.IDF(id))
		} else if g.clock > 0 {
			s.lengthen(g.count(term, i, title), g.lexicon.UnknownIDF())
		}
	}
	g.centre(s, m.Vector)
	g.measure(s)
}

// load makes a node the vector of s.
func (g *Graph) load(s *Scratch, index int) {
	s.begin()
	for _, e := range g.nodes[index].terms {
		s.add(e.term, *g.z(e), g.lexicon.IDF(e.term))
	}
	s.dense.add(1, g.nodes[index].dense.sum)
}

func (s *Scratch) begin() {
	s.counts, s.weights, s.length, s.plain = s.counts[:0], s.weights[:0], 0, 0
	s.words = 0
	s.dense.clear()
}

func (s *Scratch) add(id lexicon.ID, count, idf float64) {
	s.counts = append(s.counts, lexicon.Component{ID: id, Value: count})
	s.weights = append(s.weights, lexicon.Component{ID: id, Value: count * idf})
	s.lengthen(count, idf)
}

// lengthen keeps length squared, until measure takes its root.
func (s *Scratch) lengthen(count, idf float64) {
	s.length += count * idf * count * idf
	s.plain += count * count
	s.words++
}

// measure finds the cosine to each node that shares a word with the vector.
func (g *Graph) measure(s *Scratch) {
	s.length = math.Sqrt(max(s.length, tiny))
	s.background = g.lexicon.DotMean(s.weights) / s.length
	touched, base := g.walk(s), g.lexicon.Base()
	candidates, closest := slices.Grow(s.candidates[:0], len(touched))[:len(touched)], candidate{}
	dots, summaries := s.dots, g.summaries
	for i, node := range touched {
		c := candidate{node: node}
		if square := summaries[node].squareAt(base); square > 0 {
			c.cosine = dots[node] / math.Sqrt(square)
		}
		if c.cosine > closest.cosine {
			c.cosine = min(1, c.cosine)
			closest = c
		}
		candidates[i], dots[node] = c, 0
	}
	s.candidates, s.closest = candidates, closest
	if s.dense.length > 0 {
		g.mixDense(s)
	}
}

// tiny stands in for 0 under a division.
const tiny = 1e-300

// walk sums the unit vector's dot product with every node, and returns the nodes that it met.
func (g *Graph) walk(s *Scratch) []int32 {
	if missing := len(g.nodes) + 1 - len(s.dots); missing > 0 {
		s.dots, s.touched = append(s.dots, make([]float64, missing)...), append(s.touched, make([]int32, missing)...)
	}
	dots, touched, met := s.dots, s.touched, 0
	for _, w := range s.weights {
		weight := w.Value * g.lexicon.IDF(w.ID) / s.length
		for _, p := range g.postings[w.ID] {
			// Whether a node is new cannot be predicted, so this is written to compile without a branch.
			dot := dots[p.node]
			if touched[met] = p.node; math.Float64bits(dot) == 0 {
				met++
			}
			dots[p.node] = dot + weight*p.z + tiny
		}
	}
	return touched[:met]
}

// A message's first words say most about its subject.
const (
	repeatWeight  = 0.4 // of the logarithm of a count
	openingWeight = 1.2 // added to the first word, and half of it to word number openingLength
	openingLength = 15.0
	threadExtra   = 2.5 // × burstiness: in a thread, the subject line is what stays
)

// count returns what the ith distinct term of a message counts.
func (g *Graph) count(term text.Term, i int, titleWeight float64) float64 {
	switch {
	case g.rules.blend:
		return float64(term.Count)
	case !g.rules.adaptive:
		return 1 + logOf(term.Count)
	}
	count := (1 + repeatWeight*logOf(term.Count)) * (1 + openingWeight*openingLength/(openingLength+float64(i)))
	if term.InTitle {
		count *= titleWeight
	}
	return count
}

func (g *Graph) titleWeight() float64 { return 1 + threadExtra*g.lexicon.Burstiness() }

var logs = func() (table [1024]float64) {
	for n := 1; n < len(table); n++ {
		table[n] = math.Log(float64(n))
	}
	return table
}()

func logOf[N int | int32 | int64](n N) float64 {
	if n < N(len(logs)) {
		return logs[n]
	}
	return math.Log(float64(n))
}
