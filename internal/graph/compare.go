package graph

import (
	"math"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/text"
)

// A Scratch holds one message's comparison with the nodes. Each concurrent reader needs its own.
type Scratch struct {
	terms      []weighted
	norm       float64 // of the message, with IDF
	plainNorm  float64
	sums       []sums // by node; all zero between messages
	candidates []candidate
	weights    []float64
}

type weighted struct {
	id lexicon.ID
	tf float64
}

// sums collects what a message's words add up to in one node.
type sums struct {
	dot, plainDot  float64
	linear, square float64 // corrections to the node's norm
}

// A candidate is a node that shares a word with the message.
type candidate struct {
	node        int32
	cosine      float64
	plainCosine float64
	background  float64
}

var logCounts = func() (table [32]float64) {
	for count := 1; count < len(table); count++ {
		table[count] = 1 + math.Log(float64(count))
	}
	return table
}()

func (g *Graph) tf(term text.Term) float64 {
	switch {
	case !g.rules.logCounts:
		return float64(term.Count)
	case int(term.Count) < len(logCounts):
		return logCounts[term.Count]
	}
	return 1 + math.Log(float64(term.Count))
}

func (s *Scratch) begin(nodes int) {
	s.terms, s.candidates, s.norm, s.plainNorm = s.terms[:0], s.candidates[:0], 0, 0
	if len(s.sums) < nodes {
		s.sums = append(s.sums, make([]sums, nodes-len(s.sums))...)
	}
}

// walk adds one term of the message, whose weight has just moved from before to idf, to the
// sums of the nodes that hold it.
func (s *Scratch) walk(postings []posting, tf, before, idf float64) {
	s.norm += tf * idf * tf * idf
	s.plainNorm += tf * tf
	dot, linear, square := tf*idf*idf, idf-before, (idf-before)*(idf+before)
	for _, p := range postings {
		sum := &s.sums[p.node]
		if sum.plainDot == 0 {
			s.candidates = append(s.candidates, candidate{node: p.node})
		}
		sum.dot += dot * p.z
		sum.plainDot += tf * p.z
		sum.linear += linear * p.z * p.z
		sum.square += square * p.z * p.z
	}
}

// Observe counts a message in the document frequencies (equation 2) and compares it with the
// nodes (equation 3). [Graph.Learn] must follow, and until then the message must not change.
func (g *Graph) Observe(m Message) {
	g.clock++
	g.message = m
	if rebased := g.lexicon.Advance(); rebased != 0 {
		for i := range g.nodes {
			g.nodes[i].base -= rebased
		}
	}
	s := &g.scratch
	s.begin(len(g.nodes))
	for _, term := range m.Terms {
		id, before, idf := g.lexicon.Use(term.Word)
		if int(id) == len(g.postings) {
			g.postings = append(g.postings, nil)
		}
		s.terms = append(s.terms, weighted{id, g.tf(term)})
		s.walk(g.postings[id], g.tf(term), before, idf)
	}
	base := g.lexicon.Base()
	for i := range s.candidates {
		c := &s.candidates[i]
		n, sum := &g.nodes[c.node], &s.sums[c.node]
		n.moveTo(base)
		n.linear += sum.linear
		if n.square += sum.square; n.square < cancelled*n.peak {
			n.norm = g.freshNorm(n)
		}
		g.measure(s, c, g.clock-1)
		n.background, n.backgroundAt = c.background+backgroundRate*(c.cosine-c.background), g.clock
	}
}

// compare is Observe without its changes.
func (g *Graph) compare(m Message, s *Scratch) {
	s.begin(len(g.nodes))
	for _, term := range m.Terms {
		if id, known := g.lexicon.Locate(term.Word); known {
			s.walk(g.postings[id], g.tf(term), g.lexicon.IDF(id), g.lexicon.IDF(id))
		} else if g.clock > 0 {
			s.walk(nil, g.tf(term), 0, g.lexicon.UnknownIDF())
		}
	}
	for i := range s.candidates {
		g.measure(s, &s.candidates[i], g.clock)
	}
}

const backgroundRate = 0.02

// backgroundFade[k] is what remains of a background after k messages that share no word with the node.
var backgroundFade = func() (table [512]float64) {
	for k := range len(table) - 1 {
		table[k] = math.Pow(1-backgroundRate, float64(k))
	}
	return table
}()

// measure turns a node's sums into cosines, and clears them.
func (g *Graph) measure(s *Scratch, c *candidate, clock int64) {
	n, sum := &g.nodes[c.node], &s.sums[c.node]
	if squares := s.norm * n.squareAt(g.lexicon.Base()); squares > 0 {
		c.cosine = min(1, sum.dot/math.Sqrt(squares))
	}
	if limit := g.rules.lookalike; sum.plainDot*sum.plainDot > limit*limit*s.plainNorm*n.plain {
		c.plainCosine = sum.plainDot / math.Sqrt(s.plainNorm*n.plain)
	}
	c.background = n.background * backgroundFade[min(clock-n.backgroundAt, int64(len(backgroundFade)-1))]
	*sum = sums{}
}
