package eval

import (
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

// The paper's protocol scores a stream at 30 points, 25 documents apart.
const (
	DefaultPoints = 30
	DefaultStep   = 25
)

// A Point is a place in the stream where all documents so far are scored.
type Point struct {
	Documents, Classes int
}

// A Method reads a stream once, and at each point names the cluster of every document so far.
type Method func(stream []model.Message, points []Point) ([][]int, error)

// Points returns up to count points, step documents apart. A stream that ends between two has its
// last point at its end. A step of 0 spreads them over the whole stream.
func Points(labels []string, count, step int) (points []Point) {
	classes, seen := map[string]bool{}, 0
	for i := 1; i <= count; i++ {
		end := min(i*step, len(labels))
		if step == 0 {
			end = i * len(labels) / count
		}
		if end < 2 || end == seen { // Measures need a pair.
			continue
		}
		for ; seen < end; seen++ {
			classes[labels[seen]] = true
		}
		points = append(points, Point{end, len(classes)})
	}
	return points
}

// A Series holds a method's scores at each point.
type Series []Scores

// Run scores a method at the points, of which there is at least one.
func Run(method Method, stream []model.Message, labels []string, points []Point) (Series, error) {
	clusters, err := method(stream[:points[len(points)-1].Documents], points)
	if err != nil {
		return nil, err
	}
	classes, _ := renumber(labels)
	series := make(Series, len(points))
	for i, point := range points {
		series[i] = Agreement(classes[:point.Documents], clusters[i])
	}
	return series, nil
}

// Of returns one measure at each point.
func (s Series) Of(m Measure) []float64 {
	values := make([]float64, len(s))
	for i, scores := range s {
		values[i] = scores[m]
	}
	return values
}

// Mean returns the mean of each measure over the points, which is what the paper reports.
func (s Series) Mean() (mean Scores) {
	for m := range MeasureCount {
		for _, scores := range s {
			mean[m] += scores[m]
		}
		mean[m] /= float64(len(s))
	}
	return mean
}

// Compare returns the p-value of each measure's difference between two series at the same points.
func Compare(a, b Series) (p Scores) {
	for m := range MeasureCount {
		p[m] = SignedRank(a.Of(m), b.Of(m))
	}
	return p
}

// thresholds are closer together where TF-IDF cosines are, near 0.
var thresholds = []float64{0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}

// Tune returns the threshold with the best mean B-cubed F1, which is current unless another beats it.
func Tune(current float64, run func(threshold float64) (Series, error)) (best float64, err error) {
	bestScore := -1.0
	for _, threshold := range slices.Concat([]float64{current}, thresholds) {
		series, err := run(threshold)
		if err != nil {
			return 0, err
		}
		if score := series.Mean()[BCubedF1]; score > bestScore {
			best, bestScore = threshold, score
		}
	}
	return best, nil
}
