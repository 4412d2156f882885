package route

// A tally sums values by key, and lists the keys in order of first use. Unlike a map it is emptied
// in the time that it took to fill, so one long message does not slow the short ones after it.
type tally struct {
	features []feature
	slots    []int32 // open addressing: an index into features plus one, or zero
}

// add returns the key's index in features.
func (t *tally) add(key uint64, value float64) int {
	if 2*len(t.features) >= len(t.slots) {
		t.grow()
	}
	slot := t.find(key)
	if *slot == 0 {
		t.features = append(t.features, feature{key: key})
		*slot = int32(len(t.features))
	}
	t.features[*slot-1].value += value
	return int(*slot - 1)
}

func (t *tally) find(key uint64) *int32 {
	for i := key; ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot == 0 || t.features[*slot-1].key == key {
			return slot
		}
	}
}

func (t *tally) grow() {
	t.slots = make([]int32, max(256, 2*len(t.slots)))
	for i, f := range t.features {
		*t.find(f.key) = int32(i + 1)
	}
}

func (t *tally) reset() {
	// Newest first, or a key would be cut off from its slot by a gap.
	for i := len(t.features) - 1; i >= 0; i-- {
		*t.find(t.features[i].key) = 0
	}
	t.features = t.features[:0]
}
