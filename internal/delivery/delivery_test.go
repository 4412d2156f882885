package delivery

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLogKnowsOnlyItsLastKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{1, 2, 7, 64, 300} {
		log, all := NewLog[int](limit), []Key(nil)
		for step := range 3000 {
			if step == 2000 {
				limit = (limit + 1) / 2
				log.Resize(limit)
			}
			n := random.Uint64N(uint64(3 * limit))
			key := Key{Hi: n, Lo: n * n} // which often share a bucket, and are sometimes zero
			answer, found := log.Find(key)
			if found != slices.Contains(all[max(0, len(all)-limit):], key) || found && all[answer] != key {
				t.Fatalf("limit %d, step %d: got %d, %v", limit, step, answer, found)
			}
			if !found {
				if log.Add(key, len(all)); n != 0 {
					all = append(all, key)
				}
			}
		}
	}
}
