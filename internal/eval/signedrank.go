package eval

import (
	"cmp"
	"math"
	"slices"
)

// exactBelow is the sample size at which R changes to the normal approximation.
const exactBelow = 50

// SignedRank returns the two-sided p-value of Wilcoxon's signed-rank test on
// the pairs (a[i], b[i]). Equal pairs are left out, and if all are equal it is 1.
//
// The value is exact for fewer than 50 pairs without ties or equal pairs.
// Otherwise it is the normal approximation, corrected for ties and continuity.
func SignedRank(a, b []float64) float64 {
	var differences []float64
	for i := range a {
		if a[i] != b[i] {
			differences = append(differences, a[i]-b[i])
		}
	}
	if len(differences) == 0 {
		return 1
	}
	positive, ties := rankSum(differences)
	n := float64(len(differences))
	total := n * (n + 1) / 2
	if len(a) < exactBelow && len(differences) == len(a) && ties == 0 {
		return min(1, 2*rankSumAtMost(len(differences), int(min(positive, total-positive))))
	}
	deviation := math.Sqrt(total*(2*n+1)/12 - ties/48)
	z := max(0, math.Abs(positive-total/2)-0.5) / deviation
	return math.Erfc(z / math.Sqrt2)
}

// rankSum ranks the differences by size and adds the ranks of the positive
// ones. A run of t equal sizes shares its mean rank and adds t³ - t to ties.
func rankSum(differences []float64) (positive, ties float64) {
	slices.SortFunc(differences, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	for start, end := 0, 0; start < len(differences); start = end {
		var positives float64
		for ; end < len(differences) && math.Abs(differences[end]) == math.Abs(differences[start]); end++ {
			if differences[end] > 0 {
				positives++
			}
		}
		t := float64(end - start)
		positive += positives * float64(start+1+end) / 2
		ties += t*t*t - t
	}
	return positive, ties
}

// rankSumAtMost is the chance that the ranks 1 to n, each taken on the toss of
// a coin, add up to at most limit.
func rankSumAtMost(n, limit int) float64 {
	ways := make([]float64, limit+1)
	ways[0] = 1
	for rank := 1; rank <= n; rank++ {
		for sum := limit; sum >= rank; sum-- {
			ways[sum] += ways[sum-rank]
		}
	}
	var total float64
	for _, w := range ways {
		total += w
	}
	return math.Ldexp(total, -n)
}
