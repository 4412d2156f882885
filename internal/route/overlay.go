package route

import (
	"math/rand/v2"
	"slices"
)

const (
	// After a correction, earlier lessons are stepped again until this many have been, or this
	// many words read. That undoes the harm to other routes, and adds up to batch training.
	rehearsals     = 24
	rehearsalWords = 2000
)

// An overlay is what one partition's corrections add to the base.
type overlay struct {
	taught      uint64                // corrections ever made, which seeds rehearsal
	corrections []lesson              // oldest first
	adjusted    map[int][]coefficient // what rehearsal added to the base's lessons, by index

	// The rest follows from the above.
	weights   *weights
	verdicts  map[uint64]*example // the last correction of each text, by fingerprint
	textBytes int
}

func newOverlay(b *base) *overlay {
	return &overlay{adjusted: map[int][]coefficient{}, weights: newWeights(len(b.names)), verdicts: map[uint64]*example{}}
}

// bytes estimates the overlay's memory, from nothing that a snapshot would lose.
func (o *overlay) bytes() int { return o.textBytes + 64*o.weights.nonZero }

func (e *example) bytes() int {
	size := 256 + 4*len(e.vector)
	for _, token := range e.tokens {
		size += 24 + len(token.Spelling)
	}
	return size
}

// teach learns a correction, in place of an earlier one of the same text.
func (o *overlay) teach(b *base, l *learner, e *example) {
	l.reading.read(e.tokens, nil, b.rarity)
	if earlier := o.verdicts[l.reading.fingerprint]; earlier != nil {
		o.forget(b, l, slices.IndexFunc(o.corrections, func(c lesson) bool { return c.example == earlier }))
	}
	o.keep(b, l, lesson{example: e})
	o.taught++
	newest := len(o.corrections) - 1
	o.stepCorrection(b, l, newest)

	random := rand.NewPCG(o.taught, 0)
	for n, words := 0, 0; n < rehearsals && words < rehearsalWords; n++ {
		if n%2 == 0 && len(b.lessons) > 0 {
			words += o.stepExample(b, l, pick(random, len(b.lessons)))
		} else if n < 2*newest {
			words += o.stepCorrection(b, l, pick(random, newest))
		}
	}
	o.stepCorrection(b, l, newest)
}

// stepCorrection steps the correction at an index, and returns its length.
func (o *overlay) stepCorrection(b *base, l *learner, i int) int {
	c := &o.corrections[i]
	if b.knows(c.route) {
		l.step(b, o.weights, c, nil, correctionSlack, trainingTolerance)
	}
	return c.length()
}

// stepExample steps the base's lesson at an index, for this partition, and returns its length.
func (o *overlay) stepExample(b *base, l *learner, i int) int {
	adjusted := lesson{b.lessons[i].example, o.adjusted[i]}
	l.step(b, o.weights, &adjusted, b.lessons[i].coefficients, exampleSlack, rehearsalTolerance)
	if o.adjusted[i] = adjusted.coefficients; len(adjusted.coefficients) == 0 {
		delete(o.adjusted, i)
	}
	return adjusted.length()
}

// length is the work of a step, in words.
func (e *example) length() int { return len(e.tokens) + len(e.vector)/gramsPerWord }

// keep appends a correction with the coefficients that it has.
func (o *overlay) keep(b *base, l *learner, c lesson) {
	o.weights.add(l.features(b, c.example), b.own(c.example), c.coefficients)
	o.corrections = append(o.corrections, c)
	o.verdicts[l.reading.fingerprint] = c.example
	o.textBytes += c.bytes()
}

// forget takes the correction at an index out, and its part of the weights.
func (o *overlay) forget(b *base, l *learner, i int) {
	c := o.corrections[i]
	opposite := slices.Clone(c.coefficients)
	for j := range opposite {
		opposite[j].value *= -1
	}
	o.weights.add(l.features(b, c.example), b.own(c.example), opposite)
	o.corrections = slices.Delete(o.corrections, i, i+1)
	if o.verdicts[l.reading.fingerprint] == c.example {
		delete(o.verdicts, l.reading.fingerprint)
	}
	o.textBytes -= c.bytes()
}
