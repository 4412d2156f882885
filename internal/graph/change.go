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
	Merge   ChangeKind = iota // Other becomes part of Topic
	Split                     // Other is made from a part of Topic
	Retire                    // Topic is dropped
	Regroup                   // topics move between themes
)

// A Change alters the topics: a step of upkeep, or a person's edit.
type Change struct {
	Kind         ChangeKind
	Topic, Other ID
	Moves        []Move
}

// Upkeep returns the next step of upkeep that is due, changing nothing. After each message, the
// caller applies steps until there is none.
func (g *Graph) Upkeep() (Change, bool) {
	if g.reviewed != 0 {
		if index, found := g.byID[g.reviewed]; found {
			if merge, due := g.dueMerge(index); due {
				return merge, true
			}
			if split, due := g.dueSplit(index); due {
				return split, true
			}
		}
	}
	if g.clock >= g.regroupAt {
		return g.regrouping(), true
	}
	return Change{}, false
}

// Apply makes a change.
func (g *Graph) Apply(c Change) {
	switch c.Kind {
	case Merge:
		g.merge(g.byID[c.Topic], g.byID[c.Other])
	case Split:
		g.split(g.byID[c.Topic], c.Other)
	case Retire:
		g.vacate(g.byID[c.Topic])
	case Regroup:
		g.regroup(c.Moves)
	}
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
			free := g.firstFree()
			for _, e := range n.terms {
				g.postings[e.term][e.posting].node = int32(free)
			}
			g.nodes[free], g.summaries[free], g.byID[n.ID] = *n, g.summaries[last], free
		}
		g.nodes, g.summaries, g.usedBelow = g.nodes[:last], g.summaries[:last], min(g.usedBelow, last)
	}
	for i := range g.nodes {
		edges := g.nodes[i].edges[:]
		_ = slices.DeleteFunc(edges, func(e edge) bool { return int(e.node) >= len(g.nodes) }) // zeroes the rest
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
	w.Count(len(c.Moves))
	for _, m := range c.Moves {
		w.Count(m.Node)
		w.Fixed(uint64(m.Theme))
	}
}

// DecodeChange reads what [Change.Encode] wrote, and fails unless g can apply it.
func (g *Graph) DecodeChange(r *wire.Reader) Change {
	c := Change{Kind: ChangeKind(r.Below(int(Regroup) + 1)), Topic: ID(r.Uint()), Other: ID(r.Uint())}
	c.Moves = wire.List(r, func(r *wire.Reader) Move { return Move{r.Below(len(g.nodes)), ID(r.Fixed())} })
	if r.Err() == nil && !g.canApply(c) {
		r.Failf("the graph cannot apply %+v", c)
	}
	return c
}

func (g *Graph) canApply(c Change) bool {
	index, hasTopic := g.byID[c.Topic]
	_, hasOther := g.byID[c.Other]
	switch c.Kind {
	case Merge:
		return hasTopic && hasOther && c.Topic != c.Other
	case Split:
		return hasTopic && !hasOther && c.Other != 0 && g.nodes[index].divisible() && g.Len() < g.tuning.MaxNodes
	case Retire:
		return hasTopic
	}
	return !slices.ContainsFunc(c.Moves, func(m Move) bool { return !g.inUse(m.Node) || m.Theme == 0 })
}
