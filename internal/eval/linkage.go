package eval

import "math"

// CompleteLinkage groups n items into k clusters, numbered in order of first
// appearance. It calls distance once for each i < j.
//
// Of equally close pairs of clusters, the one with the earliest members merges
// first, as in R's hclust. The rule matters: a similarity cut-off leaves most
// pairs at the same distance. The nearest-neighbour chain breaks ties another
// way, so this is Müllner's generic algorithm ("Modern hierarchical,
// agglomerative clustering algorithms", 2011): O(n²) memory and, but for
// contrived input, O(n²) time.
func CompleteLinkage(n, k int, distance func(i, j int) float64) []int {
	l := newLinkage(n, distance)
	for clusters := n; clusters > max(k, 1); clusters-- {
		l.merge(l.closestPair())
	}
	for i, parent := range l.parent {
		l.parent[i] = l.parent[parent] // A parent comes first, so it already names its root.
	}
	clusters, _ := renumber(l.parent)
	return clusters
}

// linkage names a cluster by its first member, which is its own parent.
type linkage struct {
	rows    [][]float64 // rows[i][j-i-1] is the distance between clusters i < j.
	parent  []int
	nearest []neighbour // The closest later cluster.
}

type neighbour struct {
	cluster  int
	distance float64
}

func newLinkage(n int, distance func(i, j int) float64) *linkage {
	l := &linkage{rows: make([][]float64, n), parent: make([]int, n), nearest: make([]neighbour, n)}
	for i := n - 1; i >= 0; i-- {
		l.parent[i] = i
		l.rows[i] = make([]float64, n-i-1)
		for j := i + 1; j < n; j++ {
			*l.between(i, j) = distance(i, j)
		}
		l.findNearest(i)
	}
	return l
}

func (l *linkage) between(a, b int) *float64 {
	i, j := min(a, b), max(a, b)
	return &l.rows[i][j-i-1]
}

func (l *linkage) isCluster(i int) bool { return l.parent[i] == i }

func (l *linkage) findNearest(i int) {
	best := neighbour{distance: math.Inf(1)}
	for offset, d := range l.rows[i] {
		if j := i + 1 + offset; d < best.distance && l.isCluster(j) {
			best = neighbour{j, d}
		}
	}
	l.nearest[i] = best
}

func (l *linkage) closestPair() (a, b int) {
	for i, near := range l.nearest {
		if l.isCluster(i) && near.distance < l.nearest[a].distance {
			a = i
		}
	}
	return a, l.nearest[a].cluster
}

func (l *linkage) merge(a, b int) {
	l.parent[b] = a
	for i := range l.parent {
		if i != a && l.isCluster(i) {
			*l.between(a, i) = max(*l.between(a, i), *l.between(b, i))
		}
	}
	// Distances only grow, so a nearest neighbour other than a or b stands.
	for i, near := range l.nearest[:b] {
		if l.isCluster(i) && (near.cluster == a || near.cluster == b) {
			l.findNearest(i)
		}
	}
}
