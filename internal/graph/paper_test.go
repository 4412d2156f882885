package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// slowPaper is equations 2 to 5 as they are written.
type slowPaper struct {
	Tuning
	df      map[string]float64
	nodes   []map[string]float64
	updated []int
	clock   int
}

func (p *slowPaper) cosine(a, b map[string]float64) float64 {
	var dot, aa, bb float64
	for word, count := range a {
		idf := -math.Log(p.df[word])
		dot += count * idf * b[word] * idf
		aa += count * idf * count * idf
	}
	for word, count := range b {
		idf := -math.Log(p.df[word])
		bb += count * idf * count * idf
	}
	return dot / math.Sqrt(aa*bb)
}

// observe applies equation 2 and returns equation 3 for each node.
func (p *slowPaper) observe(counts map[string]float64) []float64 {
	p.clock++
	for word := range p.df {
		p.df[word] *= 1 - p.Alpha
	}
	for word := range counts {
		p.df[word] += p.Alpha
	}
	cosines := make([]float64, len(p.nodes))
	for i, node := range p.nodes {
		cosines[i] = p.cosine(counts, node)
	}
	return cosines
}

func (p *slowPaper) join(node int, counts map[string]float64, similarity float64) {
	beta, z := p.Beta, p.nodes[node]
	if beta == 0 {
		beta = 1 - similarity
	}
	for word, old := range z {
		z[word] = beta*counts[word] + (1-beta)*old
	}
	for word, count := range counts {
		if z[word] == 0 {
			z[word] = count
		}
	}
	p.updated[node] = p.clock
}

func (p *slowPaper) start(counts map[string]float64) (node int, reset bool) {
	if reset = len(p.nodes) == p.MaxNodes; reset {
		for i := range p.nodes {
			if p.updated[i] < p.updated[node] {
				node = i
			}
		}
	} else {
		node, p.nodes, p.updated = len(p.nodes), append(p.nodes, nil), append(p.updated, 0)
	}
	p.nodes[node] = map[string]float64{}
	p.join(node, counts, 0)
	return node, reset
}

func TestPaperEqualsItsEquations(t *testing.T) {
	for seed, change := range []func(*Tuning){
		func(t *Tuning) { t.MaxNodes = 12 },
		func(t *Tuning) { t.MaxNodes, t.Threshold = 6, 0.3 },
		func(t *Tuning) { t.MaxNodes, t.Beta = 10, 0.2 },
		func(t *Tuning) { t.MaxNodes, t.Beta, t.Alpha = 10, 1, 0.03 },
	} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := newGraph(t, "paper", change)
			slow := &slowPaper{Tuning: g.tuning, df: map[string]float64{}}
			random, resets := rand.New(rand.NewPCG(uint64(seed), 1)), 0
			for range 1500 {
				m, repeats := randomMessage(random), 1
				if random.IntN(200) == 0 {
					repeats = 100
				}
				for range repeats {
					if compareStep(t, g, slow, m) {
						resets++
					}
				}
			}
			if resets < 10 || slow.clock < 1700 {
				t.Errorf("only %d resets in %d messages", resets, slow.clock)
			}
		})
	}
}

func compareStep(t *testing.T, g *Graph, slow *slowPaper, m Message) (reset bool) {
	t.Helper()
	counts := map[string]float64{}
	for _, term := range m.Terms {
		counts[term.Stem] = float64(term.Count)
	}
	cosines, highest := slow.observe(counts), 0.0
	for _, cosine := range cosines {
		highest = max(highest, cosine)
	}
	choice, reset := learn(g, m)
	joins, wantReset, wantNode := len(cosines) > 0 && highest >= slow.Threshold, false, choice.Node
	switch {
	case !joins:
		wantNode, wantReset = slow.start(counts)
	case choice.Founds == 0 && highest-cosines[choice.Node] <= 1e-9:
		slow.join(choice.Node, counts, min(1, cosines[choice.Node]))
	default:
		wantNode = -1
	}
	if choice.Node != wantNode || reset != wantReset || joins != (choice.Founds == 0) || !(math.Abs(choice.Similarity-highest) <= 1e-9) {
		t.Fatalf("message %d: got %+v, reset %v; want node %d, reset %v, from cosines %v", slow.clock, choice, reset, wantNode, wantReset, cosines)
	}
	return reset
}

func TestPaperLimitCases(t *testing.T) {
	counts := func(g *Graph) map[string]float64 {
		z := map[string]float64{}
		for _, e := range g.nodes[0].terms {
			z[g.lexicon.Stem(e.term)] = math.Round(*g.z(e)*g.nodes[0].scale*1e9) / 1e9
		}
		return z
	}
	t.Run("s = 1 leaves the node as it is", func(t *testing.T) {
		g := newGraph(t, "paper")
		learn(g, message("bird flu"))
		if c, _ := learn(g, message("bird bird flu flu")); math.Abs(c.Similarity-1) > 1e-12 || fmt.Sprint(counts(g)) != "map[bird:1 flu:1]" {
			t.Errorf("got %+v and %v", c, counts(g))
		}
	})
	t.Run("s = τ joins and changes the node most", func(t *testing.T) {
		probe := newGraph(t, "paper")
		learn(probe, message("bird flu"))
		c, _ := learn(probe, message("flu shot"))
		for threshold, joins := range map[float64]bool{c.Similarity: true, math.Nextafter(c.Similarity, 1): false} {
			g := newGraph(t, "paper", func(t *Tuning) { t.Threshold = threshold })
			learn(g, message("bird flu"))
			got, _ := learn(g, message("flu shot"))
			if (got.Founds == 0) != joins || joins && math.Abs(counts(g)["bird"]-threshold) > 1e-9 {
				t.Errorf("at τ = %v got %+v and %v", threshold, got, counts(g))
			}
		}
	})
	t.Run("s < τ resets the node idle longest", func(t *testing.T) {
		g := newGraph(t, "paper", func(t *Tuning) { t.MaxNodes = 2 })
		for _, text := range []string{"bird flu", "trade mission", "trade talks"} {
			learn(g, message(text))
		}
		if c, reset := learn(g, message("virus software")); c.Node != 0 || !reset || fmt.Sprint(counts(g)) != "map[software:1 virus:1]" {
			t.Errorf("got %+v, reset %v and %v", c, reset, counts(g))
		}
	})
}
