// Package delivery knows a message again when a broker or a retry delivers it twice.
package delivery

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/ring"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A Key is a hash of all that identifies a message. The zero Key is that of a message without an
// id, which is never known again.
type Key = xxh3.Uint128

// EncodeKey writes a key.
func EncodeKey(w *wire.Writer, key Key) {
	if w.Bool(key != Key{}); key != (Key{}) {
		w.Fixed(key.Hi)
		w.Fixed(key.Lo)
	}
}

// DecodeKey reads what [EncodeKey] wrote.
func DecodeKey(r *wire.Reader) Key {
	if !r.Bool() {
		return Key{}
	}
	return Key{Hi: r.Fixed(), Lo: r.Fixed()}
}

// A Receipt is what a message was told.
type Receipt[T any] struct {
	Key      Key
	previous uint64 // the number of the one before in its bucket
	Answer   T
}

// A Log holds the receipts of the last messages. Any number of readers may share it.
//
// Every message adds a receipt and drops the oldest, which would cost a Go map a search, an
// insertion and a deletion, each a cache miss. Here receipts are numbered, and those of one bucket
// are chained from the newest back. A chain ends at a number that has left the ring, so nothing is
// ever deleted.
type Log[T any] struct {
	limit  int
	recent ring.Ring[Receipt[T]]
	added  uint64   // the number of the newest, counted from 1
	newest []uint64 // by bucket; the length is a power of two
}

// NewLog returns an empty Log that keeps limit receipts.
func NewLog[T any](limit int) *Log[T] {
	return &Log[T]{limit: limit, newest: make([]uint64, 1)}
}

func (l *Log[T]) bucket(key Key) *uint64 { return &l.newest[key.Lo&uint64(len(l.newest)-1)] }

func (l *Log[T]) at(number uint64) *Receipt[T] {
	return l.recent.At(int((number - 1) % uint64(l.limit)))
}

// Find returns the answer that the message was given.
func (l *Log[T]) Find(key Key) (answer T, found bool) {
	if key == (Key{}) {
		return answer, false
	}
	for number, gone := *l.bucket(key), l.added-uint64(l.recent.Len()); number > gone; {
		receipt := l.at(number)
		if receipt.Key == key {
			return receipt.Answer, true
		}
		number = receipt.previous
	}
	return answer, false
}

// Add keeps the answer to a message that Find does not know, in place of the oldest if the log is full.
func (l *Log[T]) Add(key Key, answer T) {
	if key == (Key{}) {
		return
	}
	l.recent.Push(Receipt[T]{Key: key, Answer: answer}, l.limit)
	l.added++
	first := l.added
	if n := l.recent.Len(); n > len(l.newest)/2 { // only while the ring is filling
		l.newest, first = make([]uint64, 1<<bits.Len(uint(min(32*n, 2*l.limit)))), 1
	}
	for number := first; number <= l.added; number++ {
		receipt := l.at(number)
		bucket := l.bucket(receipt.Key)
		receipt.previous, *bucket = *bucket, number
	}
}

// Resize changes the limit, keeping the newest receipts.
func (l *Log[T]) Resize(limit int) {
	if limit == l.limit {
		return
	}
	old := l.recent
	*l = *NewLog[T](limit)
	for receipt := range old.All() {
		l.Add(receipt.Key, receipt.Answer)
	}
}

// Edit calls change on every answer.
func (l *Log[T]) Edit(change func(*T)) {
	for receipt := range l.recent.All() {
		change(&receipt.Answer)
	}
}

// Receipts returns a shallow copy of the receipts.
func (l *Log[T]) Receipts() ring.Ring[Receipt[T]] { return l.recent.Clone() }
