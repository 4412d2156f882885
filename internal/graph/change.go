package graph

import (
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A ChangeKind is what a [Change] does.
type ChangeKind uint8

// The kinds of change.
const (
	Merge  ChangeKind = iota // Other becomes part of Topic
	Split                    // Other is made from a part of Topic
	Retire                   // Topic is dropped
)

// A Change alters the set of topics: a step of upkeep, or a person's edit.
type Change struct {
	Kind         ChangeKind
	Topic, Other ID
}

// Upkeep returns the next step of upkeep that is due, changing nothing. After each message, the
// caller applies steps until there is none.
func (g *Graph) Upkeep() (Change, bool) { return Change{}, false }

// MergeOf returns the merge of two topics: the pinned one survives, or else the older.
func (g *Graph) MergeOf(a, b ID) Change {
	x, y := g.Topic(g.byID[a]), g.Topic(g.byID[b])
	if y.Pinned && !x.Pinned || x.Pinned == y.Pinned && y.Born < x.Born {
		a, b = b, a
	}
	return Change{Kind: Merge, Topic: a, Other: b}
}

// Apply makes a change.
func (g *Graph) Apply(c Change) {
	switch c.Kind {
	case Merge:
		g.merge(g.byID[c.Topic], g.byID[c.Other])
	case Retire:
		g.vacate(g.byID[c.Topic])
	}
}

func (g *Graph) merge(into, from int) {
	n, other := &g.nodes[into], &g.nodes[from]
	for _, e := range other.terms {
		z := *g.z(e) * other.scale / n.scale
		*g.hold(into, e.term) += z
	}
	n.Size, n.Last, n.claim = n.Size+other.Size, max(n.Last, other.Last), n.claim+other.claim
	n.norm = g.freshNorm(n)
	g.vacate(from)
	g.chooseKeywords(n)
}

// Pin sets whether a topic is safe from upkeep and resets. At least one node must stay unpinned.
func (g *Graph) Pin(id ID, pinned bool) { g.nodes[g.byID[id]].Pinned = pinned }

// Erase removes every trace of the stems that match.
func (g *Graph) Erase(match func(stem string) bool) {
	var words []lexicon.ID
	for id := range lexicon.ID(g.lexicon.Span()) {
		if stem := g.lexicon.Stem(id); stem != "" && match(stem) {
			words = append(words, id)
		}
	}
	g.forget(words)
}

// Retune changes the tuning, but not its preset, and returns the topics that no longer fit.
// Fewer topics must be pinned than t.MaxNodes.
func (g *Graph) Retune(t Tuning) (retired []ID) {
	g.tuning = t
	g.lexicon.SetWeighting(t.weighting())
	for g.Len() > t.MaxNodes {
		stalest := g.stalest()
		retired = append(retired, g.nodes[stalest].ID)
		g.vacate(stalest)
	}
	for last := len(g.nodes) - 1; last >= t.MaxNodes; last-- {
		if n := &g.nodes[last]; n.ID != 0 {
			free := slices.IndexFunc(g.nodes, func(n node) bool { return n.ID == 0 })
			for _, e := range n.terms {
				g.postings[e.term][e.posting].node = int32(free)
			}
			g.nodes[free], g.byID[n.ID] = *n, free
		}
		g.nodes = g.nodes[:last]
	}
	if g.lexicon.Len() > t.MaxLexicon {
		g.prune()
	}
	return retired
}

// Encode writes c.
func (c Change) Encode(w *wire.Writer) {
	w.Count(int(c.Kind))
	w.Uint(uint64(c.Topic))
	w.Uint(uint64(c.Other))
}

// DecodeChange reads what [Change.Encode] wrote, and fails unless g can apply it.
func (g *Graph) DecodeChange(r *wire.Reader) Change {
	c := Change{ChangeKind(r.Below(int(Retire) + 1)), ID(r.Uint()), ID(r.Uint())}
	_, hasTopic := g.byID[c.Topic]
	_, hasOther := g.byID[c.Other]
	if !hasTopic || hasOther != (c.Kind == Merge) || c.Topic == c.Other {
		r.Failf("the graph cannot apply %+v", c)
	}
	return c
}
