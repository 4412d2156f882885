package lexicon

import (
	"math"
	"slices"
)

// LeastUsed returns the n stems with the smallest counters, in the order of their IDs; of equal
// ones, those with the lowest DF. It takes time in proportion to Len.
func (l *Lexicon) LeastUsed(n int) []ID {
	if n = min(n, l.Len()); n <= 0 {
		return nil
	}
	// Both halves are positive floats, whose bits order as they do.
	rank := func(id int) uint64 {
		return uint64(math.Float32bits(l.words[id].uses))<<32 | uint64(math.Float32bits(float32(l.weights[id].d)))
	}
	ranks := make([]uint64, 0, l.Len())
	for id := range l.words {
		if l.words[id].stem != "" {
			ranks = append(ranks, rank(id))
		}
	}
	cut, ties := nthSmallest(ranks, n)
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

// nthSmallest returns the nth smallest of values, counted from 1, and how many of the first n
// equal it. It narrows values down a byte at a time, in place.
func nthSmallest(values []uint64, n int) (value uint64, ties int) {
	for shift := 56; shift >= 0; shift -= 8 {
		var counts [256]int
		for _, v := range values {
			counts[byte(v>>shift)]++
		}
		digit := 0
		for ; counts[digit] < n; digit++ {
			n -= counts[digit]
		}
		values = slices.DeleteFunc(values, func(v uint64) bool { return byte(v>>shift) != byte(digit) })
	}
	return values[0], n
}

// Fade multiplies every counter by factor, so that words once common cannot hold their place for ever.
func (l *Lexicon) Fade(factor float64) {
	for id := range l.words {
		l.words[id].uses *= float32(factor)
	}
}
