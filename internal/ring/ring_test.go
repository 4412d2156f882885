package ring

import (
	"slices"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

func TestRingIsTheTailOfItsSequence(t *testing.T) {
	const limit = 5
	var r Ring[int64]
	var all []int64
	for value := range int64(23) {
		place, dropped, full := r.Push(value, limit)
		if *r.At(place) != value || full != (value >= limit) || full && dropped != value-limit {
			t.Fatalf("pushing %d gave %d, %d, %v", value, place, dropped, full)
		}
		all = append(all, value)

		var w wire.Writer
		r.Encode(&w, func(v *int64, w *wire.Writer) { w.Int(*v) })
		if value%3 == 0 {
			r = Decode(wire.NewReader(w.Data), limit, (*wire.Reader).Int)
		}
		var got []int64
		for v := range r.All() {
			got = append(got, *v)
		}
		if want := all[max(0, len(all)-limit):]; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
