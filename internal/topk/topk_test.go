package topk

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestListEqualsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		k := random.IntN(10)
		list, all := NewList[int](k), List[int]{}
		for item := range random.IntN(30) {
			score := float64(random.IntN(8))
			list.Offer(item, score)
			all = append(all, Scored[int]{item, score})
		}
		slices.SortStableFunc(all, func(a, b Scored[int]) int { return cmp.Compare(b.Score, a.Score) })
		if want := all[:min(k, len(all))]; !slices.Equal(list, want) {
			t.Fatalf("got %v, want %v", list, want)
		}
	}
}

func TestSpaceSavingKeepsItsErrorBound(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		capacity := 1 + random.IntN(40)
		items := rand.NewZipf(random, 1.05+random.Float64(), 1, 500)
		summary, exact, total := NewSpaceSaving(capacity), map[string]float64{}, 0.0
		for range 400 {
			item, weight := strconv.FormatUint(items.Uint64(), 10), float64(1+random.IntN(5))
			summary.Add(item, weight)
			exact[item] += weight
			total += weight

			bound := total / float64(capacity)
			if summary.Len() != min(capacity, len(exact)) {
				t.Fatalf("%d counters for %d items, with room for %d", summary.Len(), len(exact), capacity)
			}
			for _, c := range summary.counters.list {
				if exact[c.item] > c.weight || exact[c.item] < c.weight-c.excess || c.excess > bound {
					t.Fatalf("%+v: the true weight is %v and the bound %v", c, exact[c.item], bound)
				}
			}
			for item, weight := range exact {
				if _, kept := summary.counters.position[item]; weight > bound && !kept {
					t.Fatalf("%s weighs %v, over the bound of %v, and has no counter", item, weight, bound)
				}
			}
		}
	}
}

func TestSpaceSavingRanksANewcomerByItsOwnWeight(t *testing.T) {
	summary := NewSpaceSaving(2)
	summary.Add("refund", 5)
	summary.Add("login", 4)
	summary.Add("typo", 2)
	if got, want := summary.Top(2), (List[string]{{"refund", 5}, {"typo", 2}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
