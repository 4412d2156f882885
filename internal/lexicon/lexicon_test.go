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
