package topk

import "slices"

// NthSmallest returns the nth smallest of values, counted from 1, and how many of the first n
// equal it. It narrows values down a byte at a time, in place.
func NthSmallest(values []uint64, n int) (value uint64, ties int) {
	for shift := 56; shift >= 0 && len(values) > 1; shift -= 8 {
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
