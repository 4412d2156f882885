package model

import (
	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/ring"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A deliveryKey is a hash of a message's partition, id, text and feedback. Zero means no id.
type deliveryKey = xxh3.Uint128

// deliveries remembers the tags of the last messages that had an id.
type deliveries struct {
	limit  int
	recent ring.Ring[delivery]
	places map[uint64]int32 // by half of the key
}

type delivery struct {
	key  deliveryKey
	tags Tags
}

func newDeliveries(limit int) deliveries {
	return deliveries{limit: limit, places: map[uint64]int32{}}
}

func (d *deliveries) find(key deliveryKey) (Tags, bool) {
	if key == (deliveryKey{}) {
		return Tags{}, false
	}
	place, found := d.places[key.Lo]
	if !found || d.recent.At(int(place)).key != key {
		return Tags{}, false
	}
	return d.recent.At(int(place)).tags, true
}

func (d *deliveries) add(key deliveryKey, tags Tags) {
	if key == (deliveryKey{}) {
		return
	}
	place, dropped, full := d.recent.Push(delivery{key, tags}, d.limit)
	if full {
		delete(d.places, dropped.key.Lo)
	}
	d.places[key.Lo] = int32(place)
}

func (d *deliveries) resize(limit int) {
	if limit == d.limit {
		return
	}
	old := d.recent
	*d = newDeliveries(limit)
	for kept := range old.All() {
		d.add(kept.key, kept.tags)
	}
}

func encodeKey(w *wire.Writer, key deliveryKey) {
	if w.Bool(key != deliveryKey{}); key != (deliveryKey{}) {
		w.Fixed(key.Hi)
		w.Fixed(key.Lo)
	}
}

func decodeKey(r *wire.Reader) deliveryKey {
	if !r.Bool() {
		return deliveryKey{}
	}
	return deliveryKey{Hi: r.Fixed(), Lo: r.Fixed()}
}
