package lexicon

import (
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/topk"
)

// Section VI of the paper proposes to adapt α by watching stable words. Here those are the
// commonest ones. After each block of messages, their counts in it are held against the DF they
// had before it. If most differ by more than chance allows, the stream has moved faster than DF
// follows, and α rises; otherwise α sinks, for a steadier DF.
const (
	block        = 256 // messages
	watchedWords = 16
	surprising   = 2.0 // the median χ², which chance alone puts near 0.45
	alphaRise    = 4.0
	alphaSink    = 1.5
	leastAlpha   = 1e-5
	mostAlpha    = 0.1
)

type watched struct {
	id       ID
	df, uses float64
}

// Alpha returns the α in force.
func (l *Lexicon) Alpha() float64 { return l.alpha }

func (l *Lexicon) watch(id ID) {
	if i := slices.IndexFunc(l.watched, func(w watched) bool { return w.id == id }); i >= 0 {
		l.watched[i].uses++
	}
}

// adaptAlpha ends a block and starts the next.
func (l *Lexicon) adaptAlpha() {
	var surprises []float64
	for _, w := range l.watched {
		seen := w.uses / block
		df := (seen + w.df) / 2
		variance := (df*(1-df) + 1.0/block) * (1.0/block + max(l.alpha/2, 1/max(block, float64(l.clock)-block)))
		surprises = append(surprises, (seen-w.df)*(seen-w.df)/variance)
	}
	if slices.Sort(surprises); len(surprises) > 0 && surprises[len(surprises)/2] > surprising {
		l.alpha = max(l.alpha, min(l.alpha*alphaRise, mostAlpha))
	} else {
		l.alpha = min(l.alpha, max(l.alpha/alphaSink, leastAlpha))
	}

	commonest := topk.NewList[ID](watchedWords)
	for id := range ID(len(l.weights)) {
		if l.weights[id].d > 0 {
			commonest.Offer(id, l.weights[id].d)
		}
	}
	l.watched = nil
	for _, id := range commonest.Items() {
		l.watched = append(l.watched, watched{id: id, df: l.DF(id)})
	}
}
