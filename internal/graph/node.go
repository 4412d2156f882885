package graph

import (
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
)

// A node's word counts z live in the postings of its words. Each posting and the node's entry for
// it hold the other's position, so either is removed in constant time.
type node struct {
	Topic
	norm
	terms []entry
	scale float64 // a true count is z × scale, so equation 4 decays all words at once

	background   float64 // moving average cosine to all messages
	backgroundAt int64   // the last message that it counts
	claim        float64 // size, faded with time
	keywordsAt   int64   // the size at which keywords are next chosen
}

type entry struct {
	term    lexicon.ID
	posting int32
}

type posting struct {
	node, entry int32
	z           float64
}

// A norm holds the sums Σz², Σz²·idf and Σz²·idf² as of the time when the lexicon's base was base.
// Time adds the same amount to every idf, so the sums follow it in closed form; the words that
// occur correct them as their postings are walked. The last sum is the squared norm.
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
	n.base, n.peak = base, max(n.peak, n.square)
}

func (n *norm) add(zz, idf float64) {
	n.plain += zz
	n.linear += zz * idf
	n.square += zz * idf * idf
}

func (g *Graph) z(e entry) *float64 { return &g.postings[e.term][e.posting].z }

func (g *Graph) freshNorm(n *node) norm {
	fresh := norm{base: g.lexicon.Base()}
	for _, e := range n.terms {
		z := *g.z(e)
		fresh.add(z*z, g.lexicon.IDF(e.term))
	}
	fresh.peak = fresh.square
	return fresh
}

// hold returns the node's count of a term, which starts at 0 if the node lacks it.
func (g *Graph) hold(index int, term lexicon.ID) *float64 {
	list := g.postings[term]
	for i := range list {
		if int(list[i].node) == index {
			return &list[i].z
		}
	}
	n := &g.nodes[index]
	g.postings[term] = append(list, posting{node: int32(index), entry: int32(len(n.terms))})
	n.terms = append(n.terms, entry{term, int32(len(list))})
	return &g.postings[term][len(list)].z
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

func (g *Graph) dropAll(n *node) {
	for len(n.terms) > 0 {
		g.drop(n, len(n.terms)-1)
	}
	n.norm, n.scale = norm{base: g.lexicon.Base()}, 1
}

// vacate frees a node.
func (g *Graph) vacate(index int) {
	n := &g.nodes[index]
	g.dropAll(n)
	delete(g.byID, n.ID)
	*n = node{terms: n.terms, norm: n.norm, scale: 1}
}

// trim keeps a node's heaviest terms.
func (g *Graph) trim(n *node) {
	weights := g.scratch.weights[:0]
	for _, e := range n.terms {
		weights = append(weights, *g.z(e)*g.lexicon.IDF(e.term))
	}
	slices.Sort(weights)
	g.scratch.weights = weights
	cut := weights[len(weights)-g.rules.maxTerms]
	for _, keepTies := range [...]bool{true, false} {
		for i := len(n.terms) - 1; i >= 0 && len(n.terms) > g.rules.maxTerms; i-- {
			if w := *g.z(n.terms[i]) * g.lexicon.IDF(n.terms[i].term); w < cut || w == cut && !keepTies {
				g.drop(n, i)
			}
		}
	}
	n.norm = g.freshNorm(n)
}
