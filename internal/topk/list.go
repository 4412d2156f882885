// Package topk keeps the best few of many items in bounded memory: a [List] of items that are
// scored once, and a [SpaceSaving] summary of items that recur. Neither is safe for concurrent
// use, and both give the same result for the same calls.
package topk

import "slices"

// Scored is an item and its score.
type Scored[T any] struct {
	Item  T
	Score float64
}

// A List holds the k best items offered, best first. Of equal scores the earlier offer wins.
type List[T any] []Scored[T]

// NewList returns an empty List with room for k items.
func NewList[T any](k int) List[T] { return make(List[T], 0, k) }

// Admits reports whether an item with this score would enter the list.
func (l List[T]) Admits(score float64) bool {
	return len(l) < cap(l) || len(l) > 0 && score > l[len(l)-1].Score
}

// Offer adds the item if it is among the k best so far, in O(k), and otherwise costs O(1).
func (l *List[T]) Offer(item T, score float64) {
	if !l.Admits(score) {
		return
	}
	kept := (*l)[:min(len(*l), cap(*l)-1)]
	at := len(kept)
	for at > 0 && kept[at-1].Score < score {
		at--
	}
	*l = slices.Insert(kept, at, Scored[T]{item, score})
}

// Items returns the items without their scores.
func (l List[T]) Items() []T {
	items := make([]T, len(l))
	for i, scored := range l {
		items[i] = scored.Item
	}
	return items
}
