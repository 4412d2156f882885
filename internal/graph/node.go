package graph

import (
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/topk"
)

// A node's word counts z live in the postings of its words. Each posting and the node's entry for
// it hold the other's position, so either is removed in constant time.
type node struct {
	Topic
	terms []entry
	dense dense
	scale float64 // a true count is z × scale, so equation 4 decays all words at once

	mass     float64 // the messages that the counts add up to
	claim    float64 // size, faded with time, as of Last
	cohesion float64 // the usual cosine of a message that joins
	dotMean  float64 // with the average message; exact at a review
	reviewAt int64   // the size at which the node is next reviewed
	words    int64   // distinct ones, in the message that founded it
	halves   halves
	edges    row
}

type entry struct {
	term    lexicon.ID
	posting int32
	halves  [2]float32
}

type posting struct {
	node, entry int32
	z           float64
}

// A summary is the little that a comparison reads of every node it meets, kept apart so that
// it stays in the processor's cache.
type summary struct {
	norm
	background float64 // mean cosine to a message of the stream
	favour     float64 // the factor on the node's scores
}

// A norm holds the sums Σz², Σz²·idf and Σz²·idf² as of the time when the lexicon's base was base.
// Time adds the same amount to every idf, so the sums follow it in closed form; a word whose
// weight moves otherwise corrects them. The last sum is the squared norm.
type norm struct {
	plain, linear, square float64
	base                  float64
	peak                  float64 // of square since it was last summed afresh
}

// A sum that has fallen to this share of its peak has lost two digits, and is summed afresh.
const cancelled = 1e-2

func (n *norm) squareAt(base float64) float64 {
	shift := base - n.base
	return n.square + shift*(2*n.linear+shift*n.plain)
}

func (n *norm) moveTo(base float64) {
	n.square = n.squareAt(base)
	n.linear += (base - n.base) * n.plain
	if n.base = base; n.square > n.peak {
		n.peak = n.square
	}
}

func (n *norm) add(zz, idf float64) {
	n.plain += zz
	n.linear += zz * idf
	n.square += zz * idf * idf
}

func (g *Graph) z(e entry) *float64 { return &g.postings[e.term][e.posting].z }

func (g *Graph) freshNorm(index int) norm {
	fresh := norm{base: g.lexicon.Base()}
	for _, e := range g.nodes[index].terms {
		z := *g.z(e)
		fresh.add(z*z, g.lexicon.IDF(e.term))
	}
	fresh.peak = fresh.square
	return fresh
}

const claimMemory = 10_000 // messages over which a node's claim to its place fades

func (n *node) claimAt(clock int64) float64 {
	return n.claim * math.Exp(float64(n.Last-clock)/claimMemory)
}

// find returns the node's posting of a term, or nil.
func (g *Graph) find(index int, term lexicon.ID) *posting {
	list := g.postings[term]
	for i := range list {
		if int(list[i].node) == index {
			return &list[i]
		}
	}
	return nil
}

// hold returns the node's posting of a term, whose count starts at 0 if the node lacks it.
func (g *Graph) hold(index int, term lexicon.ID) *posting {
	if p := g.find(index, term); p != nil {
		return p
	}
	n, at := &g.nodes[index], len(g.postings[term])
	g.postings[term] = append(g.postings[term], posting{node: int32(index), entry: int32(len(n.terms))})
	n.terms = append(n.terms, entry{term: term, posting: int32(at)})
	return &g.postings[term][at]
}

// drop removes a node's ith term, putting the last in its place. It leaves the norm to the caller.
func (g *Graph) drop(n *node, i int) {
	e, list := n.terms[i], g.postings[n.terms[i].term]
	moved := list[len(list)-1]
	list[e.posting], g.nodes[moved.node].terms[moved.entry].posting = moved, e.posting
	if list = list[:len(list)-1]; cap(list) > 16 && len(list) < cap(list)/4 {
		list = slices.Clone(list) // or every word would keep the room of its busiest day
	}
	g.postings[e.term] = list

	last := n.terms[len(n.terms)-1]
	if n.terms = n.terms[:len(n.terms)-1]; i < len(n.terms) {
		n.terms[i], g.postings[last.term][last.posting].entry = last, int32(i)
	}
}

func (g *Graph) dropAll(index int) {
	n := &g.nodes[index]
	for len(n.terms) > 0 {
		g.drop(n, len(n.terms)-1)
	}
	g.summaries[index], n.scale = summary{norm: norm{base: g.lexicon.Base()}, favour: 1}, 1
}

// vacate frees a node.
func (g *Graph) vacate(index int) {
	n := &g.nodes[index]
	g.dropAll(index)
	delete(g.byID, n.ID)
	g.usedBelow = min(g.usedBelow, index)
	n.dense.clear()
	*n = node{terms: n.terms, dense: n.dense, scale: 1}
}

// found gives a node, or the next after the last, to a topic without words. It returns the topic that the node had.
func (g *Graph) found(index int, id ID) (retired Topic) {
	if index == len(g.nodes) {
		g.nodes, g.summaries = append(g.nodes, node{}), append(g.summaries, summary{})
	}
	n := &g.nodes[index]
	retired = n.Topic
	g.vacate(index)
	n.ID, n.Born, n.Last, g.byID[id] = id, g.clock, g.clock, index
	if g.Len() == len(g.nodes) {
		g.usedBelow = len(g.nodes)
	}
	return retired
}

// shrink multiplies a node's counts by a factor, and drops those that underflow.
func (g *Graph) shrink(index int, factor float64) {
	n := &g.nodes[index]
	for i, e := range slices.Backward(n.terms) {
		if *g.z(e) *= factor; *g.z(e) < tiny {
			g.drop(n, i)
		}
	}
	n.mass *= factor
	g.summaries[index].norm = g.freshNorm(index)
}

// trim keeps the heaviest terms of a node that has half as many again as it should.
func (g *Graph) trim(index int) {
	n, limit := &g.nodes[index], g.rules.maxTerms
	if limit == 0 || len(n.terms) <= limit*3/2 {
		return
	}
	// The bits of a positive float order as it does.
	g.ranks = g.ranks[:0]
	for _, e := range n.terms {
		g.ranks = append(g.ranks, uint64(math.Float32bits(float32(*g.z(e)*g.lexicon.IDF(e.term))))<<32)
	}
	count := len(g.ranks)
	g.ranks = append(g.ranks, g.ranks...) // a copy for NthSmallest to reorder
	cut, ties := topk.NthSmallest(g.ranks[count:], count-limit)
	for i, r := range slices.Backward(g.ranks[:count]) {
		if r < cut {
			g.drop(n, i)
		} else if r == cut && ties > 0 {
			g.drop(n, i)
			ties--
		}
	}
	g.summaries[index].norm = g.freshNorm(index)
	g.load(&g.reviewScratch, index)
	n.dotMean = g.lexicon.DotMean(g.reviewScratch.weights)
}
