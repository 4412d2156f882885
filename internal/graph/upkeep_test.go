package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// about returns a message of n of a subject's 8 words.
func about(random *rand.Rand, subject string, n int) string {
	words := ""
	for _, i := range random.Perm(8)[:n] {
		words += fmt.Sprintf("%s%d ", subject, i)
	}
	return words
}

// chatter teaches subjects that have nothing to do with a test's own.
func chatter(g *Graph, random *rand.Rand, messages int) {
	for range messages {
		learn(g, message(about(random, fmt.Sprintf("other%d.", random.IntN(8)), 5)))
	}
}

func topicOf(t *testing.T, g *Graph, words string) Topic {
	t.Helper()
	match, found := g.Match(message(words), &Scratch{})
	if !found {
		t.Fatalf("no topic takes %q", words)
	}
	return *g.Topic(match.Node)
}

func TestTopicsThatGrowAlikeMerge(t *testing.T) {
	for _, test := range []struct {
		name     string
		pins     []int
		survivor int // -1 for both
	}{{"the older survives", nil, 0}, {"the pinned survives", []int{1}, 1}, {"two pinned stay apart", []int{0, 1}, -1}} {
		t.Run(test.name, func(t *testing.T) {
			g, random := newGraph(t, "default"), rand.New(rand.NewPCG(1, 1))
			chatter(g, random, 200)
			first, _ := learn(g, message("card0 card1 card2 card3"))
			second, _ := learn(g, message("card4 card5 card6 card7"))
			ids := []ID{first.Founds, second.Founds}
			for _, pin := range test.pins {
				g.Pin(ids[pin], true)
			}
			for range 60 {
				learn(g, message(about(random, "card", 6)))
				chatter(g, random, 3)
			}
			for i, id := range ids {
				if _, found := g.Find(id); found != (test.survivor == i || test.survivor < 0) {
					t.Errorf("topic %d is there: %v", i, found)
				}
			}
		})
	}
}

func TestSharedNeighboursLowerTheBar(t *testing.T) {
	merges := func(shared int, threshold float64) bool {
		g := newGraph(t, "logs", func(t *Tuning) { t.Threshold, t.MergeThreshold, t.SharedNeighbours = 0.99, threshold, shared })
		for _, words := range []string{"a x1 x2 x3", "b y1 y2 y3", "a b c d", "a b c e", "a b c e"} { // the last two are at 0.75
			learn(g, message(words))
		}
		return g.Len() == 3
	}
	if got := []bool{merges(0, 0.7), merges(0, 0.9), merges(2, 0.9), merges(3, 0.9)}; !slices.Equal(got, []bool{true, false, true, false}) {
		t.Errorf("got %v", got)
	}
}

// twoSubjects returns a graph in which one topic holds parcels and, half as many, invoices.
func twoSubjects(t *testing.T, changes ...func(*Tuning)) (*Graph, ID, *rand.Rand) {
	t.Helper()
	g, random := newGraph(t, "default", changes...), rand.New(rand.NewPCG(2, 2))
	chatter(g, random, 200)
	both, _ := learn(g, message(about(random, "parcel", 8)+about(random, "invoice", 8)))
	return g, both.Founds, random
}

func teachBoth(g *Graph, random *rand.Rand) {
	for i := range 300 {
		learn(g, message(about(random, []string{"parcel", "invoice", "parcel"}[i%3], 6)))
		chatter(g, random, 2)
	}
}

func TestATopicOfTwoSubjectsSplits(t *testing.T) {
	g, id, random := twoSubjects(t)
	teachBoth(g, random)
	parcels, invoices := topicOf(t, g, "parcel1 parcel2 parcel3"), topicOf(t, g, "invoice1 invoice2 invoice3")
	if parcels.ID != id || invoices.Parent != id || parcels.Size+invoices.Size != 301 || !strings.HasPrefix(invoices.Keywords[0].Stem, "invoice") {
		t.Errorf("%v became %+v and %+v", id, parcels, invoices)
	}
}

func TestASplitInAFullGraphRetiresAStrayTopic(t *testing.T) {
	g, id, random := twoSubjects(t)
	stray, _ := learn(g, message("telescope lens"))
	full := g.tuning
	full.MaxNodes = g.Len()
	g.Retune(full)
	teachBoth(g, random)
	if _, found := g.Find(stray.Founds); found || topicOf(t, g, "invoice1 invoice2 invoice3").Parent != id {
		t.Errorf("the stray topic is there: %v", found)
	}
}

func TestAPinnedTopicNeverSplits(t *testing.T) {
	g, id, random := twoSubjects(t)
	g.Pin(id, true)
	teachBoth(g, random)
	if invoices := topicOf(t, g, "invoice1 invoice2 invoice3"); invoices.ID != id {
		t.Errorf("invoices are in %+v", invoices)
	}
}

func TestThemesGroupRelatedTopicsAndKeepTheirIDs(t *testing.T) {
	themes := func(resolution float64) (early, late []ID, g *Graph) {
		g = newGraph(t, "default", func(t *Tuning) { t.Threshold, t.MergeThreshold, t.ThemeResolution = 0.4, 0, resolution })
		random := rand.New(rand.NewPCG(3, 3))
		words := func(subject int) string {
			return about(random, fmt.Sprintf("area%d.s%d.", subject/4, subject), 7) + about(random, fmt.Sprintf("area%d.", subject/4), 7)
		}
		for _, list := range []*[]ID{&early, &late} {
			for range 1500 {
				learn(g, message(words(random.IntN(16))))
			}
			for subject := range 16 {
				*list = append(*list, topicOf(t, g, words(subject)).Theme)
			}
		}
		return early, late, g
	}
	early, late, g := themes(0.7)
	if distinct := slices.Compact(slices.Clone(late)); len(distinct) != 4 || !slices.Equal(early, late) || g.Len() < 16 {
		t.Errorf("%d topics have the themes %v, then %v", g.Len(), early, late)
	}
	for _, theme := range g.Themes() {
		area := fmt.Sprint("area", slices.Index(late, theme.ID)/4)
		if len(theme.Keywords) != 6 || slices.ContainsFunc(theme.Keywords, func(k Keyword) bool { return !strings.HasPrefix(k.Stem, area) }) {
			t.Errorf("%s has the keywords %v", area, theme.Keywords)
		}
	}
	if _, fine, _ := themes(20); len(slices.Compact(fine)) != 16 {
		t.Errorf("a high resolution gives %v", fine)
	}
}

func TestSeveralLearnersDoNotCollapse(t *testing.T) {
	for _, preset := range []string{"default", "paper"} {
		g := newGraph(t, preset, func(t *Tuning) { t.Learners, t.MergeThreshold, t.SplitThreshold, t.Alpha = MaxLearners, 0, 0, 0.01 })
		random, shared := rand.New(rand.NewPCG(4, 4)), 0
		for i := range 6000 {
			words := about(random, fmt.Sprintf("s%d.", i%6), 6)
			if i > 100 {
				words += about(random, fmt.Sprintf("s%d.", random.IntN(6)), 2)
			}
			if choice, _ := learn(g, message(words)); choice.Also[0].Similarity > 0 {
				shared++
			}
		}
		closest := 0.0
		for node := range g.Topics() {
			closest = max(closest, float64(g.freshRow(&Scratch{}, node)[0].similarity))
		}
		if shared < 1000 || g.Len() < 6 || closest > 0.4 {
			t.Errorf("%s: %d messages were shared, and of %d topics two are at %v", preset, shared, g.Len(), closest)
		}
	}
}

func TestEdgesEqualTheAdjacencyMatrix(t *testing.T) {
	for _, scheme := range []EdgeScheme{RowEdges, FullEdges} {
		const nodes = 12
		g := newGraph(t, "paper", func(t *Tuning) { t.MaxNodes, t.Edges = nodes, scheme })
		slow, random := &slowPaper{Tuning: g.tuning, df: map[string]float64{}}, rand.New(rand.NewPCG(5, 5))
		var matrix [nodes][nodes]float64
		for range 400 {
			compareStep(t, g, slow, randomMessage(random))
			updated := slices.Index(slow.updated, slow.clock)
			for i, a := range slow.nodes {
				for j, b := range slow.nodes {
					if i != j && (scheme == FullEdges || i == updated || j == updated) {
						matrix[i][j] = slow.cosine(a, b)
					}
				}
			}
			strongest := 0.0
			for _, e := range g.Edges() {
				if math.Abs(e.Similarity-matrix[e.From][e.To]) > 1e-6 {
					t.Fatalf("%s, message %d: %+v should be %v", scheme, slow.clock, e, matrix[e.From][e.To])
				}
				if e.From == updated || e.To == updated {
					strongest = max(strongest, e.Similarity)
				}
			}
			if want := slices.Max(matrix[updated][:]); math.Abs(strongest-want) > 1e-6 {
				t.Fatalf("%s, message %d: the strongest edge is %v, not %v", scheme, slow.clock, strongest, want)
			}
		}
	}
}
