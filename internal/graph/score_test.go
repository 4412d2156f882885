package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/vector"
)

func TestCosinesAreExactUnderLearnedWeights(t *testing.T) {
	g, random := newGraph(t, "default", tight, func(t *Tuning) { t.Alpha = 0.02 }), rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		g.Observe(randomMessage(random))
		found := map[int]float64{}
		for _, c := range g.scratch.candidates {
			found[int(c.node)] = c.cosine
		}
		for node := range g.Topics() {
			var dot, square float64
			for _, c := range g.scratch.counts {
				weight := c.Value * g.lexicon.IDF(c.ID)
				if p := g.find(node, c.ID); p != nil {
					dot += weight * p.z * g.lexicon.IDF(c.ID)
				}
				square += weight * weight
			}
			if want := dot / math.Sqrt(square*g.freshNorm(node).square); math.Abs(found[node]-want) > 1e-9 {
				t.Fatalf("message %d, node %d: got %v, want %v", g.clock, node, found[node], want)
			}
		}
		finish(g)
	}
}

func TestSharedBoilerplateMakesNoCatchAll(t *testing.T) { checkNoCatchAll(t, 0) }

// In a language without a stop list, every long message repeats the same few words.
func TestFunctionWordsMakeNoCatchAll(t *testing.T) { checkNoCatchAll(t, 80) }

func checkNoCatchAll(t *testing.T, functionWords int) {
	g, random := newGraph(t, "default"), rand.New(rand.NewPCG(2, 2))
	subjects := map[int]map[int]int{}
	for i := range 1000 {
		subject := random.IntN(6)
		words := about(random, fmt.Sprintf("s%d.", subject), 6)
		for range 30 {
			words += fmt.Sprintf("talk%d ", random.IntN(1+random.IntN(300)))
		}
		for range functionWords {
			words += fmt.Sprintf("function%d ", random.IntN(16))
		}
		if choice, _ := learn(g, message(words)); i >= 500 {
			if subjects[choice.Node] == nil {
				subjects[choice.Node] = map[int]int{}
			}
			subjects[choice.Node][subject]++
		}
	}
	astray := 500
	for _, counts := range subjects {
		most := 0
		for _, n := range counts {
			most = max(most, n)
		}
		astray -= most
	}
	if astray > 10 || len(subjects) > 10 {
		t.Errorf("%d messages are astray: %v", astray, subjects)
	}
}

func TestAFloodStaysOneTopic(t *testing.T) {
	for _, before := range []int{0, 2000} {
		g, random, topics := newGraph(t, "default"), rand.New(rand.NewPCG(3, 3)), map[ID]int{}
		chatter(g, random, before)
		for i := range 5000 {
			choice, _ := learn(g, message(fmt.Sprint("payment failed order customer name", i)))
			topics[g.Topic(choice.Node).ID] = i
		}
		if len(topics) != 1 {
			t.Errorf("after %d messages a flood makes the topics %v", before, topics)
		}
	}
}

func TestATightTopicAsksMoreOfANewcomer(t *testing.T) {
	for _, adaptive := range []bool{false, true} {
		g := newGraph(t, "logs", func(t *Tuning) { t.Threshold, t.AdaptiveThreshold = 0.1, adaptive })
		for range 50 {
			learn(g, message("a b c d e f g"))
		}
		if _, joins := g.Match(message("a t u v w x y"), &Scratch{}); joins == adaptive {
			t.Errorf("adaptive is %v, and joins %v", adaptive, joins)
		}
	}
}

// withVector gives a message the direction of its subject, on top of one that all messages share.
func withVector(m Message, subject int) Message {
	m.Vector = make([]float32, 32)
	m.Vector[31], m.Vector[subject] = 2, 1
	vector.Normalize(m.Vector)
	return m
}

func TestVectorsJoinMessagesThatShareNoWord(t *testing.T) {
	g, nodes := newGraph(t, "default"), map[int]int{}
	for i := range 240 {
		subject := i % 8
		words := fmt.Sprint("word", i)
		if i < 200 {
			words += fmt.Sprintf(" s%d.1 s%d.2", subject, subject)
		}
		choice, _ := learn(g, withVector(message(words), subject))
		if i >= 200 && nodes[subject] != choice.Node {
			t.Fatalf("message %d went to node %d, not %d", i, choice.Node, nodes[subject])
		}
		nodes[subject] = choice.Node
	}
	if g.Len() < 8 {
		t.Errorf("%d topics", g.Len())
	}
}
