package topk

import "container/heap"

// SpaceSaving finds the heaviest items of a stream with a fixed number of counters (Metwally,
// Agrawal and El Abbadi, 2005). With m counters and a total weight of W, an item's counter is
// never under its true weight nor more than W/m over it, and every item heavier than W/m has one.
type SpaceSaving struct {
	capacity int
	counters counterHeap
}

// A counter bounds an item's true weight, which lies in [weight-excess, weight].
type counter struct {
	item           string
	weight, excess float64
}

// NewSpaceSaving returns an empty summary of at most capacity counters, which is at least 1.
func NewSpaceSaving(capacity int) *SpaceSaving {
	return &SpaceSaving{capacity, counterHeap{position: map[string]int{}}}
}

// Add counts a positive weight for the item, in O(log m).
func (s *SpaceSaving) Add(item string, weight float64) {
	h := &s.counters
	at, known := h.position[item]
	switch {
	case known:
	case h.Len() < s.capacity:
		heap.Push(h, counter{item: item, weight: weight})
		return
	default: // The item takes over the lightest counter.
		lightest := &h.list[0]
		delete(h.position, lightest.item)
		lightest.item, lightest.excess = item, lightest.weight
		h.position[item] = 0
	}
	h.list[at].weight += weight
	heap.Fix(h, at)
}

// Len returns the number of counters in use.
func (s *SpaceSaving) Len() int { return s.counters.Len() }

// Top returns the k items with the most weight that is certainly theirs, in O(m). Ranking by
// the counter itself would favour whatever came last, since that inherits a counter.
func (s *SpaceSaving) Top(k int) List[string] {
	top := NewList[string](k)
	for _, c := range s.counters.list {
		top.Offer(c.item, c.weight-c.excess)
	}
	return top
}

// counterHeap keeps the lightest counter first.
type counterHeap struct {
	list     []counter
	position map[string]int
}

func (h *counterHeap) Len() int           { return len(h.list) }
func (h *counterHeap) Less(i, j int) bool { return h.list[i].weight < h.list[j].weight }

func (h *counterHeap) Swap(i, j int) {
	h.list[i], h.list[j] = h.list[j], h.list[i]
	h.position[h.list[i].item], h.position[h.list[j].item] = i, j
}

func (h *counterHeap) Push(pushed any) {
	c := pushed.(counter)
	h.position[c.item] = len(h.list)
	h.list = append(h.list, c)
}

func (h *counterHeap) Pop() any { panic("topk: a counter is reused, never removed") }
