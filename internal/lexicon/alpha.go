package lexicon

import (
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/topk"
)

// Section VI of the paper proposes to adapt α by watching stable words. Here those are the
// commonest ones. After each block of messages, their counts in it are held against the DF they
// had before it. If most differ by more than chance allows, the stream has moved faster than DF
// follows, and α rises; otherwise it sinks back to its setting, for a steadier DF.
const (
	block         = 256 // messages
	watchedWords  = 16
	surprising    = 4.0 // the median χ², which chance alone puts near 0.45
	alphaRise     = 20.0
	alphaSink     = 2.0
	blocksWatched = 32 // before the words are chosen again
	mostAlpha     = 0.002
)

type watched struct {
	id       ID
	df, uses float64
}

// Alpha returns the α in force.
func (l *Lexicon) Alpha() float64 { return l.alpha }

// adaptAlpha ends a block and starts the next.
func (l *Lexicon) adaptAlpha() {
	surprises := make([]float64, 0, watchedWords)
	for _, w := range l.watched {
		seen := w.uses / block
		df := (seen + w.df) / 2
		variance := (df*(1-df) + 1.0/block) * (1.0/block + max(l.alpha/2, 1/max(block, float64(l.clock)-block)))
		surprises = append(surprises, (seen-w.df)*(seen-w.df)/variance)
	}
	slices.Sort(surprises)
	moved := len(surprises) > 0 && surprises[len(surprises)/2] > surprising
	if usual := l.weighting.Alpha; moved {
		l.alpha = min(l.alpha*alphaRise, max(usual, mostAlpha))
	} else {
		l.alpha = max(l.alpha/alphaSink, usual)
	}
	if moved || len(l.watched) < watchedWords || l.clock%(block*blocksWatched) == 0 {
		l.watchCommonest()
	}
	for i, w := range l.watched {
		l.watched[i] = watched{id: w.id, df: l.DF(w.id)}
	}
}

func (l *Lexicon) watchCommonest() {
	commonest := topk.NewList[watched](watchedWords)
	for id := range ID(len(l.weights)) {
		if d := l.weights[id].d; d > 0 && commonest.Admits(d) {
			commonest.Offer(watched{id: id}, d)
		}
	}
	l.watch(commonest.Items())
}

func (l *Lexicon) watch(words []watched) {
	for _, w := range l.watched {
		l.weights[w.id].watchedAs = 0
	}
	for i, w := range words {
		l.weights[w.id].watchedAs = uint8(i + 1)
	}
	l.watched = words
}
