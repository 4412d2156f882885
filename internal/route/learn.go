package route

// Learning is dual coordinate descent on the squared hinge loss (Hsieh, Chang, Lin, Keerthi and
// Sundararajan, 2008), one route against the rest, with all routes stepped in one visit to an
// example. It departs from the paper in its margins: an example should score 1 in its own route
// and at most rivalScore in the others. So zero means "nothing like this route", there is no bias
// to learn, a single route works, and an example has coefficients only in routes that it resembles.

import (
	"math"
	"math/rand/v2"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

const (
	rivalScore = 0.25

	// Slack is 1/2C in the paper. A correction has less, so it outweighs an example that it contradicts.
	exampleSlack    = 0.3
	correctionSlack = 0.15

	// A step smaller than this is not worth its time, or its room in a partition.
	trainingTolerance  = 0.02
	rehearsalTolerance = 0.15

	epochs = 6
)

const (
	coefficientGrid = 1 << 8 // see "Exact sums" in the package comment
	maxCoefficient  = 16
)

// An example is a message with its right route, or "" for none. It never changes.
type example struct {
	route  string
	tokens []text.Token
	vector []float32
}

// A lesson is an example and its part in some weights. A new slice replaces its coefficients,
// so that a copy of the lesson is a snapshot.
type lesson struct {
	*example
	coefficients []coefficient
}

// A base is what the configured routes teach. Once built it never changes.
type base struct {
	names    []string
	index    map[string]int
	lessons  []lesson
	examples int // the lessons that have a route
	rarity   rarity
	weights  *weights
}

// newBase returns the base that the lessons' coefficients describe.
func newBase(names []string, lessons []lesson) *base {
	b := &base{names: names, index: map[string]int{}, lessons: lessons, weights: newWeights(len(names))}
	for i, name := range names {
		b.index[name] = i
	}
	b.rarity = newRarity(lessons)
	var l learner
	for _, lesson := range lessons {
		if lesson.route != "" {
			b.examples++
		}
		if len(lesson.coefficients) > 0 {
			b.weights.add(l.features(b, lesson.example), b.own(lesson.example), lesson.coefficients)
		}
	}
	return b
}

// own returns the index of an example's route, or -1.
func (b *base) own(e *example) int {
	if route, ok := b.index[e.route]; ok {
		return route
	}
	return -1
}

// train fits the coefficients, in a few passes of fixed random order.
func (b *base) train() {
	var l learner
	random := rand.NewPCG(0, 0)
	order := make([]int, len(b.lessons))
	for i := range order {
		order[i] = i
	}
	for range epochs {
		for i := range order {
			j := pick(random, i+1)
			order[i], order[j] = order[j], order[i]
		}
		for _, i := range order {
			l.step(b, b.weights, &b.lessons[i], nil, exampleSlack, trainingTolerance)
		}
	}
}

// pick returns a number under n. Unlike [rand.Rand.IntN] it is the same in every build.
func pick(random *rand.PCG, n int) int { return int(random.Uint64() % uint64(n)) }

// A learner is the working memory of learning.
type learner struct {
	reading reading
	flat    tally
	scores  []float64
	held    []float64
	changes []coefficient
}

func (l *learner) features(b *base, e *example) []feature {
	l.reading.read(e.tokens, e.vector, b.rarity)
	return l.reading.flatten(&l.flat)
}

// step moves a lesson's coefficients to their best values, given all others, and w with them.
// If w is a partition's it lies over the base's weights, and under is what those hold of the example.
func (l *learner) step(b *base, w *weights, lesson *lesson, under []coefficient, slack, tolerance float64) {
	features := l.features(b, lesson.example)
	l.scores, l.held = zeros(l.scores, w.routes), zeros(l.held, w.routes)
	w.scoreAll(l.scores, features)
	if w != b.weights {
		b.weights.scoreAll(l.scores, features)
	}
	spread(l.held, under)
	spread(l.held, lesson.coefficients)

	own := b.own(lesson.example)
	curvature := squares(features) + slack
	l.changes = l.changes[:0]
	for route, held := range l.held {
		target, low, high := rivalScore, -maxCoefficient, 0
		if route == own {
			target, low, high = 1, 0, maxCoefficient
		} else if lesson.route == "" {
			target = 0
		}
		best := held + (target-l.scores[route]-float64(slack*held))/curvature
		change := min(max(best, float64(low)), float64(high)) - held
		if math.Abs(change) >= tolerance {
			l.changes = append(l.changes, coefficient{route, math.RoundToEven(change*coefficientGrid) / coefficientGrid})
		}
	}
	if len(l.changes) == 0 {
		return
	}
	w.add(features, own, l.changes)

	clear(l.held)
	spread(l.held, lesson.coefficients)
	spread(l.held, l.changes)
	lesson.coefficients = nil
	for route, value := range l.held {
		if value != 0 {
			lesson.coefficients = append(lesson.coefficients, coefficient{route, value})
		}
	}
}

func spread(byRoute []float64, coefficients []coefficient) {
	for _, c := range coefficients {
		byRoute[c.route] += c.value
	}
}

// zeros returns n zeros, in buffer's memory if it is large enough.
func zeros(buffer []float64, n int) []float64 {
	if cap(buffer) < n {
		return make([]float64, n)
	}
	clear(buffer[:n])
	return buffer[:n]
}
