package route

import "math"

// DefaultMinConfidence is the confidence under which a message is better sent to a fallback:
// its route is more likely wrong than right.
const DefaultMinConfidence = 0.5

// effort sums the coefficients that some weights were built from. An example needs a large one in
// its own route when the others do not predict it, and some in rival routes when routes overlap.
// So the means say what cross-validation would, at no cost and also as corrections arrive.
type effort struct{ own, rivals float64 }

// confidence returns the chance that the message belongs in any route, times the chance that the
// best is then the right one. Each is a logistic regression, fitted once to many sizes of routing
// task; docs/routing-quality.md has the method. A change to features or learning needs a new fit.
func confidence(scores []float64, best, words, examples int, total effort) float64 {
	top, second := scores[best], 0.0
	for route, score := range scores {
		if route != best && score > second {
			second = score
		}
	}
	var (
		lead      = top - second
		logTop    = math.Log(top)
		logWords  = math.Log(float64(words))
		logRoutes = math.Log(float64(len(scores)))
		// Held to the range of the fit.
		variety = min(max(total.own/float64(examples), 0), 0.75)
		overlap = min(max(total.rivals/float64(examples), 0), 0.35)
	)
	chance := logistic(1.83 + (3.2-3.48*variety+5.4*overlap)*logTop + 12.51*variety*top + 1.13*logRoutes - 0.36*logWords)
	// Any two texts share a few runs of letters; the fewer the words, the more that scores.
	noise := 0.04 / float64(words) / (top * top)
	chance /= 1 + noise*noise
	if len(scores) > 1 {
		chance *= logistic(-1.12 + (6.12-11.18*overlap)*math.Sqrt(lead) + 8.43*variety*lead + (0.17*logTop+0.49*lead/top)*logRoutes + 0.14*logWords)
	}
	// Rounding hides the last bits, in which processors' logarithms differ.
	return math.Round(chance*1e4) / 1e4
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
