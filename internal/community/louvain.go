// Package community finds the communities of a weighted, undirected graph.
//
// It is the Louvain method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008): move single
// vertices while modularity rises, contract each community to a vertex, and repeat. Vertices are
// visited in order and not at random, so the same input always gives the same answer. A pass costs
// the number of edges.
package community

// An Edge joins two vertices, or one to itself. Edges between the same two add up.
type Edge struct {
	From, To int
	Weight   float64 // above 0
}

// Detect returns the community of each of n vertices, numbered from 0 in order of first member.
// A resolution of 1 is plain modularity; a lower one gives fewer and larger communities.
func Detect(n int, edges []Edge, resolution float64) []int {
	membership := identity(n)
	for {
		groups, count := renumber(link(n, edges).move(resolution))
		if count == n {
			return membership
		}
		for vertex, group := range membership {
			membership[vertex] = groups[group]
		}
		n, edges = count, contract(edges, groups, count)
	}
}

// contract returns the edges between groups, after one loop for each that sums the edges within it.
func contract(edges []Edge, groups []int, count int) []Edge {
	contracted := make([]Edge, count, count+len(edges)/2)
	for group := range contracted {
		contracted[group] = Edge{From: group, To: group}
	}
	for _, e := range edges {
		if from, to := groups[e.From], groups[e.To]; from == to {
			contracted[from].Weight += e.Weight
		} else {
			contracted = append(contracted, Edge{from, to, e.Weight})
		}
	}
	return contracted
}

type arc struct {
	to     int
	weight float64
}

// An adjacency holds the arcs of vertex v, without loops, at arcs[start[v]:start[v+1]].
type adjacency struct {
	start  []int
	arcs   []arc
	degree []float64
	total  float64 // of the degrees
}

func link(n int, edges []Edge) adjacency {
	a := adjacency{start: make([]int, n+1), degree: make([]float64, n)}
	for _, e := range edges {
		a.degree[e.From] += e.Weight
		a.degree[e.To] += e.Weight
		a.total += 2 * e.Weight
		if e.From != e.To {
			a.start[e.From]++
			a.start[e.To]++
		}
	}
	for v := range n {
		a.start[v+1] += a.start[v]
	}
	a.arcs = make([]arc, a.start[n])
	for _, e := range edges {
		if e.From != e.To {
			a.start[e.From]--
			a.start[e.To]--
			a.arcs[a.start[e.From]], a.arcs[a.start[e.To]] = arc{e.To, e.Weight}, arc{e.From, e.Weight}
		}
	}
	return a
}

// move starts each vertex alone, and moves vertices to a neighbour's group until hardly any gains.
func (a adjacency) move(resolution float64) (groups []int) {
	const rounding = 1e-12 // a smaller share of a degree is no gain, or two groups could trade a vertex for ever
	const settled = 200    // a large graph takes many more passes for its last one vertex in this many
	groups = identity(len(a.degree))
	volume, shared := append([]float64(nil), a.degree...), make([]float64, len(groups))
	for moved := len(groups); a.total > 0 && moved > len(groups)/settled; {
		moved = 0
		for v, own := range groups {
			arcs, chance := a.arcs[a.start[v]:a.start[v+1]], resolution*a.degree[v]/a.total
			for _, arc := range arcs {
				shared[groups[arc.to]] += arc.weight
			}
			volume[own] -= a.degree[v]
			best, bar := own, shared[own]-chance*volume[own]+rounding*a.degree[v]
			for _, arc := range arcs {
				group := groups[arc.to]
				if gain := shared[group] - chance*volume[group]; gain > bar {
					best, bar = group, gain
				}
				shared[group] = 0
			}
			volume[best] += a.degree[v]
			if groups[v] = best; best != own {
				moved++
			}
		}
	}
	return groups
}

func renumber(groups []int) (renumbered []int, count int) {
	numbers := make([]int, len(groups)) // from 1, so that 0 is none yet
	for v, group := range groups {
		if numbers[group] == 0 {
			count++
			numbers[group] = count
		}
		groups[v] = numbers[group] - 1
	}
	return groups, count
}

func identity(n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = i
	}
	return values
}
