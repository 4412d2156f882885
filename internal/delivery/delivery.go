// Package delivery knows a message again when a broker or a retry delivers it twice.
package delivery

import (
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
	Key    Key
	Answer T
}

// A Log holds the receipts of the last messages. It is not safe for concurrent use.
type Log[T any] struct {
	limit  int
	recent ring.Ring[Receipt[T]]
	places map[uint64]int32 // by half of the key
}

// NewLog returns an empty Log that keeps limit receipts.
func NewLog[T any](limit int) *Log[T] {
	return &Log[T]{limit: limit, places: map[uint64]int32{}}
}

// Find returns the answer that the message was given.
func (l *Log[T]) Find(key Key) (answer T, found bool) {
	if place, ok := l.places[key.Lo]; ok && l.recent.At(int(place)).Key == key {
		return l.recent.At(int(place)).Answer, true
	}
	return answer, false
}

// Add keeps the answer to a message that Find does not know, in place of the oldest if the log is full.
func (l *Log[T]) Add(key Key, answer T) {
	if key == (Key{}) {
		return
	}
	place, dropped, full := l.recent.Push(Receipt[T]{key, answer}, l.limit)
	if full {
		delete(l.places, dropped.Key.Lo)
	}
	l.places[key.Lo] = int32(place)
}

// Receipts returns a shallow copy of the receipts.
func (l *Log[T]) Receipts() ring.Ring[Receipt[T]] { return l.recent.Clone() }
