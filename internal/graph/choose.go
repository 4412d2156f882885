package graph

import (
	"cmp"
	"encoding/binary"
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

// MaxLearners is the most nodes that one message can teach.
const MaxLearners = 4

// A Choice is the decision on an observed message. For a new topic, Similarity is the highest
// cosine to any node.
type Choice struct {
	Match
	Founds ID                     // the topic that the message starts, if it joins none
	Theme  ID                     // of that topic
	Also   [MaxLearners - 1]Match // the runners-up that learn from it too, and then zeros
}

// Choose decides where the observed message goes.
func (g *Graph) Choose() (c Choice) {
	s := &g.scratch
	match, joins := g.best(s)
	if c.Match = match; !joins {
		c.Node, c.Founds = g.vacancy(), g.newID()
		c.Theme = cmp.Or(g.themeNear(s, c.Node), g.derivedID(uint64(c.Founds)))
	} else if g.tuning.Learners > 1 {
		scorer := g.scorer(s)
		s.runnersUp(c.Also[:0], g.tuning.Learners-1, func(other candidate) bool {
			return int(other.node) != match.Node && other.cosine > 0 && scorer.score(other) >= scorer.bar
		})
	}
	return c
}

// Match returns the node that a message would join, changing nothing. If there is none, the
// match holds only the highest cosine.
func (g *Graph) Match(m Message, s *Scratch) (match Match, found bool) {
	g.compare(m, s)
	return g.best(s)
}

// RunnersUp appends the n closest nodes other than the chosen one, closest first. It reads s after
// [Graph.Match]; with s nil it reads the observed message, before [Graph.Learn].
func (g *Graph) RunnersUp(matches []Match, s *Scratch, chosen, n int) []Match {
	return cmp.Or(s, &g.scratch).runnersUp(matches, n, func(c candidate) bool { return int(c.node) != chosen })
}

// A Reason is a word's share of a cosine.
type Reason struct {
	Word  string  `json:"word"`
	Share float64 `json:"share"`
}

// Explain returns the words of a message that a node holds, the most telling first.
func (g *Graph) Explain(m Message, node int) []Reason {
	var reasons []Reason
	total, title := 0.0, g.titleWeight()
	for i, term := range m.Terms {
		id, known := g.lexicon.Find(term.Stem)
		if !known {
			continue
		}
		if p := g.find(node, id); p != nil {
			dot := g.count(term, i, title) * p.z * g.lexicon.IDF(id) * g.lexicon.IDF(id)
			reasons, total = append(reasons, Reason{term.Spelling, dot}), total+dot
		}
	}
	for i := range reasons {
		reasons[i].Share /= max(total, tiny)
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

// derivedID names a part or a theme after a topic and the clock.
func (g *Graph) derivedID(from uint64) ID {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], from)
	return ID(max(xxh3.HashSeed(bytes[:], uint64(g.clock)), 1))
}

const evictionSample = 128 // nodes looked at for one reset, so that its cost does not grow with the graph

// vacancy returns the lowest free node, or else the one to reset.
func (g *Graph) vacancy() int {
	if g.Len() < len(g.nodes) {
		return g.firstFree()
	}
	if len(g.nodes) < g.tuning.MaxNodes {
		return len(g.nodes)
	}
	return g.stalest()
}

func (g *Graph) firstFree() int {
	index := g.usedBelow
	for g.nodes[index].ID != 0 {
		index++
	}
	return index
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
			if least := 1 + (n.claim-1)*max(0, 1-staleness/claimMemory); staleness <= worst*least*least {
				continue // without the cost of an exponential
			}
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
	c.encode(w)
	if w.Uint(uint64(c.Founds)); c.Founds != 0 {
		w.Fixed(uint64(c.Theme))
		return
	}
	for _, m := range c.Also {
		if w.Bool(m.Similarity > 0); m.Similarity == 0 {
			return
		}
		m.encode(w)
	}
}

func (m Match) encode(w *wire.Writer) {
	w.Count(m.Node)
	w.Float(m.Similarity)
}

// DecodeChoice reads what [Choice.Encode] wrote, and fails unless g can learn it.
func (g *Graph) DecodeChoice(r *wire.Reader) Choice {
	decodeMatch := func() Match { return Match{r.Below(min(len(g.nodes)+1, g.tuning.MaxNodes)), r.Float()} }
	c := Choice{Match: decodeMatch(), Founds: ID(r.Uint())}
	sound := c.Similarity >= 0 && c.Similarity <= 1
	if c.Founds != 0 {
		_, taken := g.byID[c.Founds]
		c.Theme = ID(r.Fixed())
		sound = sound && !taken && c.Theme != 0
	} else {
		sound = sound && g.inUse(c.Node)
		for i := 0; i < len(c.Also) && r.Bool(); i++ {
			c.Also[i] = decodeMatch()
			sound = sound && g.inUse(c.Also[i].Node)
		}
	}
	if !sound {
		r.Failf("the graph cannot learn %+v", c)
	}
	return c
}

func (g *Graph) inUse(node int) bool { return node < len(g.nodes) && g.nodes[node].ID != 0 }
