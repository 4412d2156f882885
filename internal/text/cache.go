package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A wordCache finds what a written word counts as. Tokenising waits on memory more than on
// anything else, and a Go map would cost three cache misses a word: the slot, the key's bytes
// and the value. Here a word of up to 16 bytes is its own key, and all that counting needs is
// in its slot.
type wordCache struct {
	slots []slot // open addressing; the length is a power of two
	used  int
	seed  key
	long  map[string]*slot
}

// A key is the bytes of a word, padded with zeros.
type key struct{ low, high uint64 }

const keyBytes = 16

func (k key) bytes() []byte {
	padded := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(make([]byte, 0, keyBytes), k.low), k.high)
	return bytes.TrimRight(padded, "\x00")
}

type slot struct {
	key  key
	word *Word // nil in an empty slot
	stem int32 // the number of the word's stem, or -1 for a stop word
}

func newWordCache() wordCache {
	return wordCache{slots: make([]slot, 256), seed: key{rand.Uint64(), rand.Uint64()}, long: map[string]*slot{}}
}

func (c *wordCache) len() int { return c.used + len(c.long) }

// home returns where the search for a key starts.
func (c *wordCache) home(k key) uint64 {
	high, low := bits.Mul64(k.low^c.seed.low, k.high^c.seed.high)
	return (high ^ low) & uint64(len(c.slots)-1)
}

// probe returns the slot of a key, or the empty one where it belongs.
func (c *wordCache) probe(k key) *slot {
	for i := c.home(k); ; i++ {
		if s := &c.slots[i&uint64(len(c.slots)-1)]; s.key == k || s.word == nil {
			return s
		}
	}
}

// find returns the slot of a word. If the slot is empty, the caller must fill it.
func (c *wordCache) find(written []byte) *slot {
	if len(written) > keyBytes {
		s := c.long[string(written)]
		if s == nil {
			s = &slot{}
			c.long[string(written)] = s
		}
		return s
	}
	var padded [keyBytes]byte
	copy(padded[:], written)
	k := key{binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])}
	s := c.probe(k)
	if s.word != nil {
		return s
	}
	if c.used++; c.used > len(c.slots)*5/8 {
		old := c.slots
		c.slots = make([]slot, 2*len(old))
		for _, kept := range old {
			if kept.word != nil {
				*c.probe(kept.key) = kept
			}
		}
		s = c.probe(k)
	}
	s.key = k
	return s
}
