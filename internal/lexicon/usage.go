package lexicon

import "math"

// IDF alone cannot tell a subject's own word from small talk that is as common. Under
// [Weighting.Learned] a word also gains from two things that the stream shows: that messages
// which use it repeat it, and that its consecutive uses fall in one topic. And in a narrow stream,
// such as one company's complaints, the commonest words are the subjects, so there IDF has a floor.
// It fades for a word that is in nearly every message, as are function words that no stop list holds.
const (
	highestFloor = 1.5
	narrowGain   = 35.0 // × MeanSquare × a word's repeats is its floor
	subjectDF    = 0.6  // up to which a word has the whole floor
	fillerDF     = 0.8  // from which it has none
	meanPrior    = 6.0  // empty messages that the mean starts with, so that the first few are not all of it
	repeatGain   = 0.9
	loyaltyPower = 0.12
	usualLoyalty = 0.25 // of a word that nothing is known about
	loyaltyPrior = 8.0  // uses that usualLoyalty is worth
	repeatPrior  = 2.0  // uses without a repeat that a word starts with
	usageMemory  = 200.0
	reweighAfter = 1.2 // a new weight costs a pass over the word's postings, so it waits for d to grow by this factor
)

// usage is how a word has been used.
type usage struct {
	repeats float32 // mean log count in the messages that held it
	loyalty float32 // how often a use fell in the topic of the one before, less usualLoyalty
	topic   uint32  // of the last use
	seen    uint32  // the low bits of the clock at the last use
}

func (l *Lexicon) learnedWeight(u usage, d float64) float64 {
	loyalty := max(0.04, 1+float64(u.loyalty)/usualLoyalty)
	floor := min(highestFloor, narrowGain*l.MeanSquare()*float64(u.repeats))
	floor *= min(1, max(0, (fillerDF-d/l.total())/(fillerDF-subjectDF)))
	return max(floor, l.base-math.Log(d)) * (1 + repeatGain*float64(u.repeats)) * math.Exp(loyaltyPower*math.Log(loyalty))
}

// Repeat records the logarithm of a word's count in the current message.
func (l *Lexicon) Repeat(id ID, logCount float64) {
	w := &l.weights[id]
	w.repeats += (float32(logCount) - w.repeats) / min(w.uses+repeatPrior, usageMemory)
}

// Credit records that the current message, which holds a word, went to a topic that a message
// lands in with this chance.
func (l *Lexicon) Credit(id ID, topic uint32, chance float32) {
	w := &l.weights[id]
	if w.topic != 0 {
		surprise := -chance - usualLoyalty - w.loyalty
		if w.topic == topic {
			surprise++
		}
		w.loyalty += surprise / min(w.uses+loyaltyPrior, usageMemory)
	}
	w.topic = topic
}

// A rare word bursts when it is back within burstWindow messages, as in a mail thread.
const (
	burstWindow = 30
	rareChance  = 0.2 // of that happening to the commonest word that counts as rare
	burstPrior  = 200.0
	burstMemory = 20_000.0 // uses of rare words
)

// bursts is a fading count of the uses of rare words, and of those that burst beyond chance.
type bursts struct{ uses, beyondChance float64 }

// Burstiness returns how much more often than by chance a rare word is soon used again: 0 in a
// shuffled stream, and about 0.4 on a mailing list.
func (l *Lexicon) Burstiness() float64 {
	return max(0, l.bursts.beyondChance/(l.bursts.uses+burstPrior))
}

func (l *Lexicon) noteUse(w *weight) {
	if chance := w.d * l.burstChance; chance < rareChance && w.d > 0 {
		l.bursts.uses++
		if l.bursts.beyondChance -= chance; l.clock-w.seen <= burstWindow {
			l.bursts.beyondChance++
		}
	}
	w.seen = l.clock
}

// A Component is one word of a vector.
type Component struct {
	ID    ID
	Value float64
}

// AddToMean adds the current message, a vector of this length, to the mean: the average of the
// messages' unit vectors, over the same window as DF.
func (l *Lexicon) AddToMean(vector []Component, length float64) {
	step, gain := l.alpha*l.scale/length, 0.0
	for _, c := range vector {
		w, by := &l.weights[c.ID], step*c.Value
		gain += by * (w.mean + w.mean + by)
		w.mean += by
	}
	l.meanSquare += gain
}

// DotMean returns the dot product of a vector and the mean.
func (l *Lexicon) DotMean(vector []Component) float64 {
	dot := 0.0
	for _, c := range vector {
		dot += c.Value * l.weights[c.ID].mean
	}
	return dot / l.meanWeight()
}

// Mean returns a word's component of the mean.
func (l *Lexicon) Mean(id ID) float64 { return l.weights[id].mean / l.meanWeight() }

// MeanSquare returns the squared length of the mean, which is the average cosine of two messages.
// It is above 0.
func (l *Lexicon) MeanSquare() float64 {
	return max(1e-9, l.meanSquare/(l.meanWeight()*l.meanWeight()))
}

func (l *Lexicon) meanWeight() float64 { return l.messages + meanPrior*l.alpha*l.scale }
