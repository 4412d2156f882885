package graph

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// newGraph returns a graph whose invariants are checked when the test ends.
func newGraph(t testing.TB, preset string, changes ...func(*Tuning)) *Graph {
	t.Helper()
	tuning, err := Preset(preset)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		change(&tuning)
	}
	g := New(tuning, 1)
	t.Cleanup(func() {
		if err := g.Check(); err != nil {
			t.Error(err)
		}
	})
	return g
}

func message(words string) Message {
	var m Message
	for _, word := range strings.Fields(words) {
		if i := slices.IndexFunc(m.Terms, func(t text.Term) bool { return t.Stem == word }); i >= 0 {
			m.Terms[i].Count++
		} else {
			m.Terms = append(m.Terms, text.Term{Word: &text.Word{Spelling: word, Stem: word}, Count: 1})
		}
	}
	return m
}

// randomMessage draws from one of 30 subjects, with common and rare words mixed in.
func randomMessage(random *rand.Rand) Message {
	subject, words := random.IntN(30), ""
	for range 2 + random.IntN(8) {
		words += fmt.Sprintf("s%d.%d ", subject, random.IntN(1+random.IntN(12)))
	}
	return message(words + fmt.Sprintf("common%d rare%d", random.IntN(4), random.IntN(300)))
}

func learn(g *Graph, m Message) (choice Choice, reset bool) {
	g.Observe(m)
	return finish(g)
}

func finish(g *Graph) (choice Choice, reset bool) {
	choice = g.Choose()
	reset = g.Learn(choice).ID != 0
	for change, due := g.Upkeep(); due; change, due = g.Upkeep() {
		g.Apply(change)
	}
	return choice, reset
}

func encoded(g *Graph) []byte {
	var w wire.Writer
	g.Capture()(&w)
	return w.Data
}

func tight(t *Tuning) { t.MaxNodes, t.MaxLexicon = 20, 300 }

// restless turns on every option, and makes merges and splits common.
func restless(t *Tuning) {
	t.MergeThreshold, t.SplitThreshold, t.SharedNeighbours = 0.3, 0.29, 3
	t.Learners, t.AdaptiveThreshold, t.AdaptiveAlpha = MaxLearners, true, true
}

func TestBoundsAndNormsHoldThroughPruning(t *testing.T) {
	for preset := range presets {
		g, random := newGraph(t, preset, tight, restless), rand.New(rand.NewPCG(1, 2))
		for i := range 2000 {
			learn(g, randomMessage(random))
			if i == 1000 {
				smaller := g.tuning
				smaller.MaxNodes, smaller.MaxLexicon = 7, 100
				g.Retune(smaller)
			}
			if err := g.Check(); err != nil {
				t.Fatalf("%s, message %d: %v", preset, i, err)
			}
		}
	}
}

func TestReplayAndDecodingRebuildTheGraph(t *testing.T) {
	kinds := map[ChangeKind]int{}
	for preset := range presets {
		g, replayed, random := newGraph(t, preset, tight, restless), newGraph(t, preset, tight, restless), rand.New(rand.NewPCG(3, 4))
		for i := range 2000 {
			m := randomMessage(random)
			if i%3 > 0 {
				m = withVector(m, random.IntN(3))
			}
			var w wire.Writer
			g.Observe(m)
			choice := g.Choose()
			choice.Encode(&w)
			g.Learn(choice)
			for change, due := g.Upkeep(); due; change, due = g.Upkeep() {
				kinds[change.Kind]++
				change.Encode(&w)
				g.Apply(change)
			}

			r := wire.NewReader(w.Data)
			choice = replayed.DecodeChoice(r)
			replayed.Observe(m)
			replayed.Learn(choice)
			for r.More() {
				replayed.Apply(replayed.DecodeChange(r))
			}
			if i%300 == 0 && r.Err() == nil {
				r = wire.NewReader(encoded(replayed))
				replayed = Decode(r, g.tuning, g.salt)
			}
			if err := r.Close(); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(encoded(g), encoded(replayed)) {
			t.Errorf("%s: the graphs differ", preset)
		}
	}
	if len(kinds) != int(Regroup)+1 {
		t.Errorf("the changes were only %v", kinds)
	}
}

func TestMatchChangesNothing(t *testing.T) {
	g := newGraph(t, "default")
	for _, words := range []string{"card declined shop", "parcel late courier", "card declined online"} {
		learn(g, message(words))
	}
	before := encoded(g)
	match, found := g.Match(message("late parcel today"), &Scratch{})
	if _, stray := g.Match(message("telescope lens"), &Scratch{}); !found || match.Node != 1 || stray || !bytes.Equal(before, encoded(g)) {
		t.Errorf("got %+v, %v and %v", match, found, stray)
	}
}

func TestPinnedTopicsStay(t *testing.T) {
	g, random := newGraph(t, "default", func(t *Tuning) { t.MaxNodes = 3 }), rand.New(rand.NewPCG(5, 6))
	first, _ := learn(g, message("telescope lens"))
	g.Pin(first.Founds, true)
	for range 1000 {
		learn(g, randomMessage(random))
	}
	if _, found := g.Find(first.Founds); !found {
		t.Error("the pinned topic is gone")
	}
}

func TestKnownWordsAllocateNothing(t *testing.T) {
	g, random := newGraph(t, "default"), rand.New(rand.NewPCG(7, 8))
	messages := make([]Message, 200)
	for i := range messages {
		messages[i] = randomMessage(random)
	}
	next := 0
	step := func() { learn(g, messages[next%len(messages)]); next++ }
	for range 20_000 {
		step()
	}
	if n := testing.AllocsPerRun(1000, step); n != 0 {
		t.Errorf("%v allocations a message", n)
	}
}

func BenchmarkLearn(b *testing.B) {
	for preset := range presets {
		b.Run(preset, func(b *testing.B) {
			g, random, messages := newGraph(b, preset), rand.New(rand.NewPCG(9, 9)), make([]Message, 10_000)
			for i := range messages {
				messages[i] = randomMessage(random)
			}
			for i := 0; b.Loop(); i++ {
				learn(g, messages[i%len(messages)])
			}
		})
	}
}

// BenchmarkRegroup is the longest step of upkeep, on a full graph of the default size.
func BenchmarkRegroup(b *testing.B) {
	g, random := newGraph(b, "default", func(t *Tuning) { t.Threshold, t.MergeThreshold = 0.6, 0 }), rand.New(rand.NewPCG(9, 9))
	for range 5000 {
		learn(g, randomMessage(random))
	}
	if g.Len() != g.tuning.MaxNodes {
		b.Fatalf("%d topics", g.Len())
	}
	for b.Loop() {
		g.regrouping()
	}
}
