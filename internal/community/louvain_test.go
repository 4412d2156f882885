package community

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// ring returns cliques of five, each tied to the next by one edge.
func ring(cliques int) (n int, edges []Edge) {
	n = 5 * cliques
	for a := range n {
		for b := a + 1; b/5 == a/5; b++ {
			edges = append(edges, Edge{a, b, 1})
		}
		if a%5 == 4 {
			edges = append(edges, Edge{a, (a + 1) % n, 1})
		}
	}
	return n, edges
}

func modularity(edges []Edge, groups []int) float64 {
	total, inside, volume := 0.0, 0.0, map[int]float64{}
	for _, e := range edges {
		total += e.Weight
		volume[groups[e.From]] += e.Weight
		volume[groups[e.To]] += e.Weight
		if groups[e.From] == groups[e.To] {
			inside += e.Weight
		}
	}
	q := inside / total
	for _, v := range volume {
		q -= v * v / (4 * total * total)
	}
	return q
}

func TestFindsCliques(t *testing.T) {
	n, edges := ring(8)
	for vertex, group := range Detect(n, edges, 1) {
		if group != vertex/5 {
			t.Fatalf("vertex %d is in community %d", vertex, group)
		}
	}
	if count := slices.Max(Detect(n, edges, 0.1)) + 1; count >= 8 || count < 2 {
		t.Errorf("a low resolution gives %d communities", count)
	}
}

func TestVerticesWithoutEdgesStayAlone(t *testing.T) {
	if got := Detect(4, []Edge{{1, 3, 1}, {2, 2, 1}}, 1); !slices.Equal(got, []int{0, 1, 2, 1}) {
		t.Errorf("got %v", got)
	}
	if got := Detect(2, nil, 1); !slices.Equal(got, []int{0, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestNoUnionOfCommunitiesRaisesModularity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n, edges := 2+random.IntN(30), make([]Edge, 1+random.IntN(80))
		for i := range edges {
			edges[i] = Edge{random.IntN(n), random.IntN(n), 0.01 + random.Float64()}
		}
		groups := Detect(n, edges, 1)
		for a := range slices.Max(groups) + 1 {
			for b := range a {
				united := slices.Clone(groups)
				for v := range united {
					if united[v] == a {
						united[v] = b
					}
				}
				if modularity(edges, united) > modularity(edges, groups)+1e-9 {
					t.Fatalf("%v: uniting %d and %d of %v is better", edges, a, b, groups)
				}
			}
		}
	}
}

func BenchmarkDetect(b *testing.B) {
	n, edges := ring(100)
	for b.Loop() {
		Detect(n, edges, 1)
	}
}
