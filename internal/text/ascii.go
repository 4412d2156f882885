package text

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// These functions test eight bytes at a time, with no branch on any one of them.
const (
	eachByte  = 0x0101010101010101
	highBits  = 0x80 * eachByte
	lowerCase = 0x20 * eachByte
)

// between sets the high bit of each byte of x that is ASCII from low to high, and no other bit.
func between(x uint64, low, high byte) uint64 {
	seven := x &^ highBits // so that no sum carries into the next byte
	return (seven + uint64(0x80-low)*eachByte) &^ (seven + uint64(0x7f-high)*eachByte) &^ x & highBits
}

// asciiLetters returns the ASCII letters that open text, in lower case, and their number, up to
// keyBytes. The text must be at least that long.
func asciiLetters(text []byte) (k key, n int) {
	k.low, n = lettersOf(binary.LittleEndian.Uint64(text))
	if n == 8 {
		k.high, n = lettersOf(binary.LittleEndian.Uint64(text[8:]))
		n += 8
	}
	return k, n
}

func lettersOf(x uint64) (letters uint64, n int) {
	x |= lowerCase
	others := highBits &^ between(x, 'a', 'z')
	return x & ((others&-others)>>7 - 1), bits.TrailingZeros64(others) / 8
}

func isASCII(text []byte) bool {
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	for _, b := range text {
		all |= uint64(b & utf8.RuneSelf)
	}
	return all&highBits == 0
}
