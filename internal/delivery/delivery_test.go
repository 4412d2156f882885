package delivery

import "testing"

func TestLogKnowsOnlyItsLastKeys(t *testing.T) {
	log := NewLog[int](2)
	for answer, key := range []Key{{Lo: 1}, {Lo: 2}, {}, {Lo: 3}} {
		log.Add(key, answer)
	}
	for key, want := range map[Key]int{{Lo: 1}: 0, {Lo: 2}: 1, {}: 0, {Lo: 3}: 3, {Hi: 1, Lo: 3}: 0} {
		if got, found := log.Find(key); got != want || found != (want > 0) {
			t.Errorf("Find(%v) = %d, %t; want %d", key, got, found, want)
		}
	}
}
