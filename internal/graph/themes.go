package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/community"
)

// Themes are the communities of the graph. A new topic takes the theme of its neighbours, and
// from time to time all topics are grouped afresh, each group keeping the id of the theme that
// most of its messages had.
const (
	themeCentring   = 0.7
	usualResolution = 2.2  // of modularity, at a theme_resolution of 1
	crowdingPower   = 0.15 // the resolution falls with the number of topics, so that themes stay about ten
	themeLoyalty    = 1.3  // on an edge within a theme, so that a near tie moves nothing
	regroupGrowth   = 0.2  // of the clock, between two groupings
	shortestGroup   = 10.0 // messages between two groupings
	longestGroup    = 12.0 // messages a node between two groupings
)

// A Move gives a node's topic another theme.
type Move struct {
	Node  int
	Theme ID
}

// themeNear returns the theme that the vector in s is most tied to, or 0, leaving out a node that it replaces.
func (g *Graph) themeNear(s *Scratch, replaced int) (theme ID) {
	const voters = 8
	var themes [voters]ID
	var votes [voters]float64
	var edges [voters]edge
	g.nearest(edges[:], s, replaced)
	most := 0.0
	for i, e := range edges {
		if e.topic == 0 {
			break
		}
		themes[i] = g.nodes[e.node].Theme
		first := slices.Index(themes[:], themes[i])
		if votes[first] += float64(e.similarity) * g.summaries[e.node].favour; votes[first] > most {
			theme, most = themes[i], votes[first]
		}
	}
	return theme
}

func (g *Graph) regrouping() Change {
	resolution := usualResolution * g.tuning.ThemeResolution / math.Pow(float64(max(1, g.Len())), crowdingPower)
	groups := community.Detect(len(g.nodes), g.ties(), resolution)
	themes, change := g.inherit(groups), Change{Kind: Regroup}
	for node, topic := range g.Topics() {
		theme := &themes[groups[node]]
		if *theme == 0 {
			*theme = g.derivedID(^uint64(topic.ID))
		}
		if *theme != topic.Theme {
			change.Moves = append(change.Moves, Move{node, *theme})
		}
	}
	return change
}

// ties returns the edges, weighed by how many messages their ends hold. A tie is the root of a centred
// cosine, so that many weak ones outweigh a few strong. A topic's tie to itself lets a large one be a theme alone.
func (g *Graph) ties() []community.Edge {
	var s Scratch
	ties, sizes := make([]community.Edge, 0, g.Len()*(maxEdges+1)), make([]float64, len(g.nodes))
	for node := range g.Topics() {
		sizes[node] = max(1, g.nodes[node].claimAt(g.clock))
		ties = append(ties, community.Edge{From: node, To: node, Weight: sizes[node]})
	}
	for from, topic := range g.Topics() {
		for _, e := range g.rowOf(&s, from) {
			if !g.stands(e) {
				continue
			}
			cosine := g.centred(float64(e.similarity), g.summaries[from].background, g.summaries[e.node].background, themeCentring)
			if cosine <= 0 {
				continue
			}
			weight := math.Sqrt(cosine * sizes[from] * sizes[e.node])
			if g.nodes[e.node].Theme == topic.Theme {
				weight *= themeLoyalty
			}
			ties = append(ties, community.Edge{From: from, To: int(e.node), Weight: weight})
		}
	}
	return ties
}

// inherit returns each group's theme, or 0. The largest overlaps of a group and a theme pair off first.
func (g *Graph) inherit(groups []int) []ID {
	type pair struct {
		group int
		theme ID
	}
	var pairs []pair
	overlaps := map[pair]int64{}
	for node, topic := range g.Topics() {
		p := pair{groups[node], topic.Theme}
		if overlaps[p] == 0 {
			pairs = append(pairs, p)
		}
		overlaps[p] += topic.Size
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(overlaps[b], overlaps[a]) })
	themes, taken := make([]ID, len(groups)), map[ID]bool{}
	for _, p := range pairs {
		if themes[p.group] == 0 && !taken[p.theme] {
			themes[p.group], taken[p.theme] = p.theme, true
		}
	}
	return themes
}

func (g *Graph) regroup(moves []Move) {
	for _, m := range moves {
		g.nodes[m.Node].Theme = m.Theme
	}
	g.regroupAt = g.clock + int64(shortestGroup+min(float64(g.clock)*regroupGrowth, longestGroup*float64(max(g.Len(), 500))))
}

// Themes returns the themes that topics belong to, in order of their first node. A theme's
// keywords are those of its topics, weighed by their sizes.
func (g *Graph) Themes() []Theme {
	type use struct {
		theme ID
		stem  string
	}
	var themes []Theme
	var sizes []float32
	places, keywords := map[ID]int{}, map[use]int{}
	for _, topic := range g.Topics() {
		at, known := places[topic.Theme]
		if !known {
			at, places[topic.Theme] = len(themes), len(themes)
			themes, sizes = append(themes, Theme{ID: topic.Theme}), append(sizes, 0)
		}
		theme := &themes[at]
		sizes[at] += float32(topic.Size)
		for _, k := range topic.Keywords {
			i, listed := keywords[use{theme.ID, k.Stem}]
			if !listed {
				i, keywords[use{theme.ID, k.Stem}] = len(theme.Keywords), len(theme.Keywords)
				theme.Keywords = append(theme.Keywords, Keyword{Spelling: k.Spelling, Stem: k.Stem})
			}
			theme.Keywords[i].Weight += k.Weight * float32(topic.Size)
		}
	}
	for at, theme := range themes {
		slices.SortStableFunc(theme.Keywords, func(a, b Keyword) int { return cmp.Compare(b.Weight, a.Weight) })
		themes[at].Keywords = theme.Keywords[:min(len(theme.Keywords), g.tuning.Keywords)]
		for i := range themes[at].Keywords {
			theme.Keywords[i].Weight /= sizes[at]
		}
	}
	return themes
}
