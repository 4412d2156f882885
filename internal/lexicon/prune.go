package lexicon

import (
	"math"

	"github.com/benthos-topics/benthos-topics/internal/topk"
)

// LeastUsed returns the n stems with the smallest counters, in the order of their IDs; of equal
// ones, those with the lowest DF. It takes time in proportion to Len.
func (l *Lexicon) LeastUsed(n int) []ID {
	if n = min(n, l.Len()); n <= 0 {
		return nil
	}
	// Both halves are positive floats, whose bits order as they do.
	rank := func(id int) uint64 {
		return uint64(math.Float32bits(l.weights[id].uses))<<32 | uint64(math.Float32bits(float32(l.weights[id].d)))
	}
	ranks := make([]uint64, 0, l.Len())
	for id := range l.words {
		if l.words[id].stem != "" {
			ranks = append(ranks, rank(id))
		}
	}
	cut, ties := topk.NthSmallest(ranks, n)
	least := make([]ID, 0, n)
	for id := range l.words {
		if l.words[id].stem == "" {
			continue
		}
		if r := rank(id); r < cut {
			least = append(least, ID(id))
		} else if r == cut && ties > 0 {
			least = append(least, ID(id))
			ties--
		}
	}
	return least
}

// Fade multiplies every counter by factor, so that words once common cannot hold their place for ever.
func (l *Lexicon) Fade(factor float64) {
	for id := range l.weights {
		l.weights[id].uses *= float32(factor)
	}
}
