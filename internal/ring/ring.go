// Package ring keeps the last so many values of a sequence.
package ring

import (
	"iter"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A Ring grows to its limit and then overwrites its oldest value. The zero value is empty.
type Ring[T any] struct {
	values []T
	oldest int
}

// Push adds a value, under a limit that must be the same at every call. It returns the value's
// place, and the value that was there if the ring was full.
func (r *Ring[T]) Push(value T, limit int) (place int, dropped T, full bool) {
	if len(r.values) < limit {
		if len(r.values) == cap(r.values) {
			r.values = append(make([]T, 0, min(limit, max(2, 4*len(r.values)))), r.values...)
		}
		r.values = append(r.values, value)
		return len(r.values) - 1, dropped, false
	}
	place, dropped = r.oldest, r.values[r.oldest]
	r.values[place], r.oldest = value, (place+1)%len(r.values)
	return place, dropped, true
}

// At returns the value at a place that Push gave.
func (r *Ring[T]) At(place int) *T { return &r.values[place] }

// Len returns the number of values.
func (r *Ring[T]) Len() int { return len(r.values) }

// All yields the values, oldest first.
func (r *Ring[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := range r.values {
			if !yield(&r.values[(r.oldest+i)%len(r.values)]) {
				return
			}
		}
	}
}

// Clone returns a shallow copy.
func (r *Ring[T]) Clone() Ring[T] { return Ring[T]{slices.Clone(r.values), r.oldest} }

// Encode writes the values, oldest first.
func (r *Ring[T]) Encode(w *wire.Writer, encode func(*T, *wire.Writer)) {
	w.Count(r.Len())
	for value := range r.All() {
		encode(value, w)
	}
}

// Decode reads what [Ring.Encode] wrote, keeping the last limit values.
func Decode[T any](r *wire.Reader, limit int, decode func(*wire.Reader) T) Ring[T] {
	values := wire.List(r, decode)
	return Ring[T]{values: values[max(0, len(values)-limit):]}
}
