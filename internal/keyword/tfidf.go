package keyword

import (
	"math"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/topk"
)

// maxWords bounds a partition's lexicon; a tenth of it, the least used, makes room.
const maxWords = 50_000

// frequencies are the document frequencies of about the last 10,000 messages.
type frequencies struct{ *lexicon.Lexicon }

func newFrequencies() *frequencies {
	return &frequencies{lexicon.New(lexicon.Weighting{Alpha: 1e-4, Unbiased: true, MaxDF: 0.9})}
}

// top returns the k terms with the highest (1 + log count) × IDF, after learning from them.
func (f *frequencies) top(terms []text.Term, k int) topk.List[string] {
	if len(terms) > 0 {
		f.learn(terms)
	}
	best := topk.NewList[string](k)
	for _, term := range terms {
		id, _ := f.Find(term.Stem) // just learned
		best.Offer(term.Spelling, (1+math.Log(float64(term.Count)))*f.IDF(id))
	}
	return best
}

func (f *frequencies) learn(terms []text.Term) {
	if excess := f.Len() - maxWords; excess > 0 {
		for _, id := range f.LeastUsed(excess + maxWords/10) {
			f.Remove(id)
		}
		f.Fade(0.5)
	}
	f.Advance()
	for _, term := range terms {
		f.Use(term.Word)
	}
}
