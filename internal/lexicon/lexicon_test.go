package lexicon

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

var paper = Weighting{Alpha: 0.1, MaxDF: 1 - 1e-12}

// feed gives l a message of a few of 200 words, the low ones most often, and returns its words.
func feed(l *Lexicon, random *rand.Rand) map[string]bool {
	l.Advance()
	held := map[string]bool{}
	for range 5 {
		if stem := fmt.Sprint("w", random.IntN(1+random.IntN(200))); !held[stem] {
			held[stem] = true
			l.Use(&text.Word{Stem: stem, Spelling: stem + "s"})
		}
	}
	return held
}

func TestIDFFollowsEquation2AcrossRebases(t *testing.T) {
	l, random, df := New(paper), rand.New(rand.NewPCG(1, 1)), map[string]float64{}
	for range 1000 {
		for stem := range df {
			df[stem] *= 1 - paper.Alpha
		}
		for stem := range feed(l, random) {
			df[stem] += paper.Alpha
		}
		for stem, frequency := range df {
			if id, _ := l.Find(stem); math.Abs(l.IDF(id)+math.Log(frequency)) > 1e-11 {
				t.Fatalf("%s weighs %v, want %v", stem, l.IDF(id), -math.Log(frequency))
			}
		}
	}
}

func TestLeastUsedAgreesWithSorting(t *testing.T) {
	l, random := New(paper), rand.New(rand.NewPCG(2, 2))
	for round := range 50 {
		for range 20 {
			feed(l, random)
		}
		var all []ID
		for id := range ID(l.Span()) {
			if l.Stem(id) != "" {
				all = append(all, id)
			}
		}
		slices.SortStableFunc(all, func(a, b ID) int {
			return cmp.Or(cmp.Compare(l.weights[a].uses, l.weights[b].uses), cmp.Compare(float32(l.weights[a].d), float32(l.weights[b].d)))
		})
		got, want := l.LeastUsed(round), slices.Sorted(slices.Values(all[:round]))
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		for _, id := range got {
			l.Remove(id)
		}
		l.Fade(0.9)
	}
}

func TestCommonestSpellingWins(t *testing.T) {
	l := New(paper)
	var id ID
	for _, spelling := range []string{"charging", "charge", "charged", "charges", "charged", "charged", "charge", "charged"} {
		l.Advance()
		id, _, _ = l.Use(&text.Word{Stem: "charg", Spelling: spelling})
	}
	if got := l.Spelling(id); got != "charged" {
		t.Errorf("got %q", got)
	}
}

func TestDecodedLexiconGoesOnAlike(t *testing.T) {
	encoded := func(l *Lexicon) []byte {
		var w wire.Writer
		l.Copy().Encode(&w)
		return w.Data
	}
	l, random := New(paper), rand.New(rand.NewPCG(3, 3))
	for range 100 {
		feed(l, random)
	}
	for _, id := range l.LeastUsed(30) {
		l.Remove(id)
	}
	r := wire.NewReader(encoded(l))
	decoded := Decode(r, paper)
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	for _, l := range []*Lexicon{l, decoded} {
		random := rand.New(rand.NewPCG(4, 4))
		for range 100 {
			feed(l, random)
		}
	}
	if !bytes.Equal(encoded(l), encoded(decoded)) {
		t.Error("the two differ")
	}
}

// say adds a message of these stems, each of weight 1.
func say(l *Lexicon, stems ...string) (vector []Component) {
	l.Advance()
	for _, stem := range stems {
		id, _, _ := l.Use(&text.Word{Stem: stem, Spelling: stem})
		vector = append(vector, Component{id, 1})
	}
	l.AddToMean(vector, math.Sqrt(float64(len(vector))))
	return vector
}

var learned = Weighting{Alpha: 1e-3, Unbiased: true, MaxDF: 0.9, Learned: true}

func TestRepeatedAndLoyalWordsWeighMore(t *testing.T) {
	l := New(learned)
	var words []Component
	for i := range 2000 {
		if say(l, "filler"); i%10 == 0 {
			words = say(l, "plain", "repeated", "loyal")
			l.Repeat(words[1].ID, math.Log(3))
			for j, topic := range []int{i + 1, i + 1, 7} {
				l.Credit(words[j].ID, uint32(topic), 0)
			}
		}
	}
	if plain, repeated, loyal := l.IDF(words[0].ID), l.IDF(words[1].ID), l.IDF(words[2].ID); repeated < 1.3*plain || loyal < 1.3*plain {
		t.Errorf("the weights are %v, %v and %v", plain, repeated, loyal)
	}
}

func TestMeanSquareEqualsItsSum(t *testing.T) {
	fast := learned
	fast.Alpha = 0.05
	l, random := New(fast), rand.New(rand.NewPCG(1, 1))
	for i := range 1000 {
		if vector := say(l, fmt.Sprint("a", random.IntN(9)), fmt.Sprint("b", random.IntN(50))); i%20 == 0 {
			l.Remove(vector[1].ID)
		}
		sum := 0.0
		for id := range ID(l.Span()) {
			sum += l.Mean(id) * l.Mean(id)
		}
		if math.Abs(sum-l.MeanSquare()) > 1e-12 {
			t.Fatalf("message %d: kept %v, summed %v", i, l.MeanSquare(), sum)
		}
	}
}

func TestBurstinessTellsThreadsFromAShuffle(t *testing.T) {
	threads, shuffled, random := New(learned), New(learned), rand.New(rand.NewPCG(2, 2))
	for i := range 5000 {
		say(threads, fmt.Sprint(i/5))
		say(shuffled, fmt.Sprint(random.IntN(1000)))
	}
	if threads.Burstiness() < 0.5 || shuffled.Burstiness() > 0.02 {
		t.Errorf("got %v and %v", threads.Burstiness(), shuffled.Burstiness())
	}
}

func TestAlphaFollowsStableWords(t *testing.T) {
	adaptive := learned
	adaptive.Alpha, adaptive.AdaptiveAlpha = 1e-4, true
	l, random := New(adaptive), rand.New(rand.NewPCG(3, 3))
	run := func(vocabulary string, messages int) float64 {
		for range messages {
			say(l, fmt.Sprint(vocabulary, random.IntN(30)), fmt.Sprint(vocabulary, 30+random.IntN(10)))
		}
		return l.Alpha()
	}
	if steady, shifted, settled := run("a", 20*block), run("b", 4*block), run("b", 30*block); steady > 1e-4 || shifted < 5*steady || settled > 1e-4 {
		t.Errorf("α is %v, %v after a shift, and then %v", steady, shifted, settled)
	}
}
