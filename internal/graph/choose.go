package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A Match is a node with its cosine to a message.
type Match struct {
	Node       int
	Similarity float64
}

// A Choice is the decision on an observed message. For a new topic, Similarity is the highest
// cosine to any node.
type Choice struct {
	Match
	Founds ID // the topic that the message starts, if it joins none
}

// Choose decides where the observed message goes.
func (g *Graph) Choose() Choice {
	match, joins := g.best(&g.scratch, len(g.message.Terms))
	if joins {
		return Choice{Match: match}
	}
	return Choice{Match{g.vacancy(), match.Similarity}, g.newID()}
}

// Match returns the node that a message would join, changing nothing. If there is none, the
// match holds only the highest cosine.
func (g *Graph) Match(m Message, s *Scratch) (match Match, found bool) {
	g.compare(m, s)
	return g.best(s, len(m.Terms))
}

func (g *Graph) best(s *Scratch, terms int) (Match, bool) {
	bar := g.tuning.Threshold
	if g.rules.adjustScores {
		bar *= math.Pow(float64(terms)/10, -0.2)
	}
	best, lookalike, highest := Match{Node: math.MaxInt}, candidate{}, 0.0
	for _, c := range s.candidates {
		highest = max(highest, c.cosine)
		if score := g.score(c, bar); score > bar || score == bar && int(c.node) < best.Node {
			best, bar = Match{int(c.node), c.cosine}, score
		}
		if c.plainCosine > lookalike.plainCosine {
			lookalike = c
		}
	}
	switch {
	case best.Node != math.MaxInt:
		return best, true
	// When one subject floods the stream its words' IDF nears 0, and only the plain cosine sees it.
	case g.rules.lookalike > 0 && lookalike.plainCosine > 0:
		return Match{int(lookalike.node), lookalike.cosine}, true
	case g.tuning.Threshold == 0:
		for node := range g.Topics() {
			return Match{Node: node}, true
		}
	}
	return Match{Similarity: highest}, false
}

// score discounts a cosine for a node that is close to everything, small, or long idle.
// It may return any value under bar in place of another.
func (g *Graph) score(c candidate, bar float64) float64 {
	if !g.rules.adjustScores {
		return c.cosine
	}
	score := c.cosine - 0.3*c.background
	if 1.3*score < bar {
		return -1
	}
	n := &g.nodes[c.node]
	size, age := float64(n.Size), float64(g.clock-n.Last)
	return score * 1.3 * size / (size + 0.3) / min(3, 1+0.8*math.Log1p(age/150))
}

// RunnersUp appends the n closest nodes other than the chosen one, closest first. It reads s after
// [Graph.Match]; with s nil it reads the observed message, before [Graph.Learn].
func (g *Graph) RunnersUp(matches []Match, s *Scratch, chosen, n int) []Match {
	for _, c := range cmp.Or(s, &g.scratch).candidates {
		at := len(matches)
		for at > 0 && matches[at-1].Similarity < c.cosine {
			at--
		}
		if at < n && int(c.node) != chosen {
			matches = slices.Insert(matches[:min(len(matches), n-1)], at, Match{int(c.node), c.cosine})
		}
	}
	return matches
}

// A Reason is a word's share of a cosine.
type Reason struct {
	Word  string  `json:"word"`
	Share float64 `json:"share"`
}

// Explain returns the words of a message that a node holds, the most telling first.
func (g *Graph) Explain(m Message, node int) []Reason {
	var reasons []Reason
	total := 0.0
	for _, term := range m.Terms {
		id, known := g.lexicon.Find(term.Stem)
		if !known {
			continue
		}
		if i := slices.IndexFunc(g.postings[id], func(p posting) bool { return int(p.node) == node }); i >= 0 {
			dot := g.tf(term) * g.postings[id][i].z * g.lexicon.IDF(id) * g.lexicon.IDF(id)
			reasons, total = append(reasons, Reason{term.Spelling, dot}), total+dot
		}
	}
	for i := range reasons {
		reasons[i].Share /= max(total, math.SmallestNonzeroFloat64)
	}
	slices.SortStableFunc(reasons, func(a, b Reason) int { return cmp.Compare(b.Share, a.Share) })
	return reasons
}

// newID derives a topic's id from the partition, the clock and the founding message, so that it
// needs no coordination and a replay repeats it.
func (g *Graph) newID() ID {
	id := g.salt ^ uint64(g.clock)*0x9e3779b97f4a7c15
	for _, term := range g.message.Terms {
		id = xxh3.HashStringSeed(term.Stem, id)
	}
	return ID(max(id, 1))
}

const (
	claimMemory    = 10_000 // messages over which a node's claim to its place fades
	evictionSample = 512    // nodes looked at for one reset, so that its cost does not grow with the graph
)

// vacancy returns the lowest free node, or else the one to reset.
func (g *Graph) vacancy() int {
	if g.Len() < len(g.nodes) {
		return slices.IndexFunc(g.nodes, func(n node) bool { return n.ID == 0 })
	}
	if len(g.nodes) < g.tuning.MaxNodes {
		return len(g.nodes)
	}
	return g.stalest()
}

func (g *Graph) stalest() int {
	stalest, worst, start := -1, -1.0, int(uint64(g.clock)*evictionSample%uint64(len(g.nodes)))
	for k := range g.nodes {
		if k >= evictionSample && stalest >= 0 && g.rules.lastingClaim {
			break
		}
		i := (start + k) % len(g.nodes)
		n := &g.nodes[i]
		staleness := float64(g.clock - n.Last)
		if n.Pinned || n.ID == 0 || staleness <= worst {
			continue
		}
		if g.rules.lastingClaim && n.claim > 1 {
			claim := 1 + (n.claim-1)*math.Exp(-staleness/claimMemory)
			staleness /= claim * claim
		}
		if staleness > worst {
			stalest, worst = i, staleness
		}
	}
	return stalest
}

// Encode writes c.
func (c Choice) Encode(w *wire.Writer) {
	w.Count(c.Node)
	w.Float(c.Similarity)
	w.Uint(uint64(c.Founds))
}

// DecodeChoice reads what [Choice.Encode] wrote, and fails unless g can learn it.
func (g *Graph) DecodeChoice(r *wire.Reader) Choice {
	c := Choice{Match{r.Below(min(len(g.nodes)+1, g.tuning.MaxNodes)), r.Float()}, ID(r.Uint())}
	_, taken := g.byID[c.Founds]
	if taken || c.Founds == 0 && (c.Node == len(g.nodes) || g.nodes[c.Node].ID == 0) || c.Similarity < 0 || c.Similarity > 1 {
		r.Failf("the graph cannot learn %+v", c)
	}
	return c
}
