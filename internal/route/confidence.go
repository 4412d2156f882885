package route

import "math"

// DefaultMinConfidence is the confidence under which a message is better sent to a fallback.
const DefaultMinConfidence = 0.4

// confidence is a logistic regression on the best score and its lead over the next.
func confidence(scores []float64, best, words, examples int) float64 {
	var second, lead float64
	for route, score := range scores {
		if route != best {
			second = max(second, score)
			lead = 1 - second/scores[best]
		}
	}
	perRoute := math.Log(float64(examples) / float64(len(scores)))
	logit := 2.37 + 3.53*lead + math.Log(scores[best]+0.02)*(0.87+0.62*perRoute) - 0.16*math.Log(float64(words))
	return 1 / (1 + math.Exp(-logit))
}
