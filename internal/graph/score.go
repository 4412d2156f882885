package graph

import (
	"math"
	"slices"
)

// Under the default preset a message joins by a score, not by its plain cosine, with which one
// large node that is a little like everything comes to take everything. The score
//
//   - is a partial correlation: most of what message and node share with the average message is
//     taken out, so only what is particular to them counts;
//   - favours a node by its recent size, and discounts it by its idle time, as a prior would;
//   - must pass a bar that follows the length of the stream's messages and how close they come.
//
// The constants were fitted together; docs/quality.md gives the method and what each part adds.
const (
	joinCentring   = 0.73 // the share of the average message that is taken out
	ownBackground  = 0.5  // how far the message's own likeness to the average stands in for the usual one
	normCentring   = 0.76 // the share taken out of the two lengths
	sizePower      = 0.1  // of a node's recent size
	idleDiscount   = 0.7
	idleScale      = 76.0 // messages
	idleLimit      = 3.0
	cohesionShare  = 0.3   // of a node's usual cosine to its members, which a newcomer must reach
	otherLength    = 0.785 // the factor on a log line of another length than its node's first
	lookalikeLimit = 0.7   // the cosine without IDF that marks a flood

	shortMessage  = 6.0 // distinct words, for which the bar is the threshold
	lengthPower   = 0.43
	threadPower   = 1.65 // × burstiness: where messages come in threads, long ones must be close too
	usualLevel    = 0.3  // of the highest cosine, for which the bar is the threshold
	levelPower    = 0.65
	streamMemory  = 300.0 // messages
	streamPrior   = 10.0
	leastResidual = 0.05 // keeps a divisor from 0
)

// stream holds moving averages over the messages.
type stream struct {
	level   float64 // the highest cosine to a node, less usualLevel
	length  float64 // distinct words
	dense   dense   // the sum of the messages' vectors
	vectors float64 // in that sum
}

func (s *stream) add(clock int64, terms int, highest float64) {
	s.level += (highest - usualLevel - s.level) / min(float64(clock)+streamPrior, streamMemory)
	s.length += (float64(terms) - s.length) / min(float64(clock), streamMemory)
}

// grain returns the factor on a threshold for this stream. Long
// texts on one subject have low cosines, and a stream of close matches calls for narrow topics.
func (g *Graph) grain(lengthPower, threadPower float64) float64 {
	if !g.rules.adaptive {
		return 1
	}
	logLength := math.Log(max(1, g.stream.length))
	power := min(threadPower*g.lexicon.Burstiness()-lengthPower, lengthPower)
	level := max(leastResidual, 1+g.stream.level/usualLevel)
	return math.Exp(power*(logLength-math.Log(shortMessage)) + levelPower*math.Log(level))
}

// residual returns what is left of a unit vector's length without a share of the average message.
func (g *Graph) residual(background, share float64) float64 {
	return math.Sqrt(max(leastResidual, 1-share*background*background/g.lexicon.MeanSquare()))
}

// centred returns the cosine of two vectors with these backgrounds, without a share of the average message.
func (g *Graph) centred(cosine, a, b, share float64) float64 {
	return (cosine - share*a*b/g.lexicon.MeanSquare()) / (g.residual(a, share) * g.residual(b, share))
}

// summarize brings up to date what scoring reads of a node.
func (g *Graph) summarize(index int) {
	n, s := &g.nodes[index], &g.summaries[index]
	s.background, s.favour = n.dotMean/math.Sqrt(max(s.squareAt(g.lexicon.Base()), tiny)), 1
	if g.rules.adaptive {
		s.favour = math.Exp(sizePower*math.Log(max(1, n.claim))) / g.residual(s.background, normCentring)
	}
}

// A scorer scores the nodes for one message. A score is in the units of bar.
type scorer struct {
	*Graph
	bar, centring float64
	words         int64
}

func (g *Graph) scorer(s *Scratch) scorer {
	if !g.rules.adaptive {
		return scorer{g, g.tuning.Threshold, 0, s.words}
	}
	return scorer{
		g, g.tuning.Threshold * g.grain(lengthPower, threadPower) * g.residual(s.background, normCentring),
		joinCentring * (1 + ownBackground*(s.background/g.lexicon.MeanSquare()-1)), s.words,
	}
}

// ceiling is never under a score above 0, and reads only the node's summary.
func (s scorer) ceiling(c candidate) float64 {
	summary := &s.summaries[c.node]
	return (c.cosine - s.centring*summary.background) * summary.favour
}

func (s scorer) score(c candidate) float64 {
	n, score := &s.nodes[c.node], s.ceiling(c)
	if s.tuning.AdaptiveThreshold && c.cosine < cohesionShare*n.cohesion {
		return -1
	}
	if s.rules.templates && n.words != s.words { // one value takes the place of another, so this hints at another template
		score *= otherLength
	}
	if s.rules.adaptive {
		score /= min(idleLimit, 1+idleDiscount*(logOf(s.clock-n.Last+int64(idleScale))-math.Log(idleScale)))
	}
	return score
}

// best returns the node that a compared message joins. If there is none, the match holds only
// the highest cosine.
func (g *Graph) best(s *Scratch) (Match, bool) {
	scorer := g.scorer(s)
	best, bar := Match{Node: math.MaxInt}, scorer.bar
	if s.closest.cosine > 0 { // mostly the winner, so that few others need a full score
		bar = max(bar, scorer.score(s.closest))
	}
	for _, c := range s.candidates {
		if scorer.ceiling(c) < bar {
			continue
		}
		if score := scorer.score(c); score > bar || score == bar && int(c.node) < best.Node {
			best, bar = c.match(), score
		}
	}
	switch {
	case best.Node != math.MaxInt:
		return best, true
	case s.closest.cosine > 0 && (g.tuning.Threshold == 0 || g.rules.adaptive && g.looksLikeClosest(s)):
		return s.closest.match(), true
	case g.tuning.Threshold == 0:
		for node := range g.Topics() {
			return Match{Node: node}, true
		}
	}
	return Match{Similarity: s.closest.cosine}, false
}

func (c candidate) match() Match { return Match{int(c.node), c.cosine} }

// looksLikeClosest compares without IDF. When one subject floods the stream it becomes the
// average message, its words weigh little, and no score sees it.
func (g *Graph) looksLikeClosest(s *Scratch) bool {
	dot := 0.0
	for _, c := range s.counts {
		if p := g.find(int(s.closest.node), c.ID); p != nil {
			dot += c.Value * p.z
		}
	}
	return dot > max(lookalikeLimit, g.tuning.Threshold)*math.Sqrt(s.plain*g.summaries[s.closest.node].plain)
}

// runnersUp appends the closest candidates that pass, closest first, until matches has n.
func (s *Scratch) runnersUp(matches []Match, n int, passes func(candidate) bool) []Match {
	for _, c := range s.candidates {
		at := len(matches)
		for at > 0 && matches[at-1].Similarity < c.cosine {
			at--
		}
		if at < n && passes(c) {
			matches = slices.Insert(matches[:min(len(matches), n-1)], at, c.match())
		}
	}
	return matches
}
