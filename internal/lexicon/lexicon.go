// Package lexicon gives each stem an id and a streaming inverse document frequency, in bounded memory.
//
// Equation 2 of Hohman and Marchette, DF ← αY + (1-α)·DF, changes every word at every message.
// Here a word keeps d, the sum of α·(1-α)^-t over the messages t that held it, so that
//
//	idf = Base() + offset,  offset = -log d.
//
// Base is the same for all words and grows with time; a word's offset changes only when it
// occurs. A message therefore costs its own words. Before (1-α)^-t grows large, a rebase moves a
// constant from Base into every offset.
//
// A learned weight (usage.go) keeps that form: it is set when the word occurs, and follows Base
// in between.
//
// A Lexicon is not safe for concurrent use, except that any number of readers may share it.
package lexicon

import (
	"maps"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

// An ID stands for a stem until the stem is removed; it is then reused.
type ID int32

// Weighting says how document frequency becomes a weight.
type Weighting struct {
	Alpha float64
	// Unbiased divides DF by the weight of all messages so far. Without it DF starts at 0, as in the paper.
	Unbiased bool
	MaxDF    float64 // under 1, so that no weight is 0
	Flat     bool    // every word weighs 1
	// AdaptiveAlpha lets α rise over Alpha while the stream changes; see alpha.go.
	AdaptiveAlpha bool
	Learned       bool // IDF is adjusted by how the word is used
}

const rebaseAbove = 2981 // e⁸: Base + offset then loses at most 1e-15

// A Lexicon is a set of stems with their statistics.
type Lexicon struct {
	weighting Weighting
	ids       map[string]ID
	weights   []weight // by ID, apart from words so that scoring reads dense memory
	words     []word
	free      []ID
	fetched   int // keeps the compiler from dropping the reads of Fetch

	scale    float64 // (1-α)^-t since the last rebase
	messages float64 // d of a word that is in every message
	base     float64

	clock       uint32 // wraps
	bursts      bursts
	burstChance float64 // × d is the chance of a word in burstWindow messages
	meanSquare  float64 // Σ mean²
	alpha       float64
	watched     []watched
}

type weight struct {
	d, offset float64 // d may underflow to 0 at a rebase; offset stays exact
	reweighAt float64 // the d at which a learned weight is next set
	mean      float64 // scaled as d is
	uses      float32 // the paper's counter: messages that held the word
	watchedAs uint8   // its place in watched, from 1
	usage
}

type word struct {
	stem      string // empty for a free ID
	spellings spellings
}

// New returns an empty Lexicon.
func New(w Weighting) *Lexicon {
	return &Lexicon{weighting: w, alpha: w.Alpha, ids: map[string]ID{}, scale: 1}
}

// SetWeighting changes the weighting from the next message on. Only Alpha and AdaptiveAlpha may differ.
func (l *Lexicon) SetWeighting(w Weighting) {
	if w != l.weighting {
		l.weighting, l.alpha = w, w.Alpha
		l.watch(nil)
	}
}

// Len returns the number of stems.
func (l *Lexicon) Len() int { return len(l.ids) }

// Span returns a number above every ID.
func (l *Lexicon) Span() int { return len(l.words) }

// Find returns the ID of a stem.
func (l *Lexicon) Find(stem string) (ID, bool) {
	id, known := l.ids[stem]
	return id, known
}

// Locate is Find for a word of a message. It tries the word's hint first, and sets it.
func (l *Lexicon) Locate(w *text.Word) (ID, bool) {
	if int(w.Hint) < len(l.words) && l.words[w.Hint].stem == w.Stem {
		return ID(w.Hint), true
	}
	id, known := l.ids[w.Stem]
	w.Hint = int32(id)
	return id, known
}

// Fetch brings the records of a message's words into the processor's cache. Read together they
// wait for memory once, and read as they are used, once each.
func (l *Lexicon) Fetch(terms []text.Term) {
	for _, term := range terms {
		if id := int(term.Hint); id < len(l.words) {
			l.fetched += len(l.words[id].stem) + int(l.words[id].spellings[0].count) + int(l.weights[id].d) + int(l.weights[id].watchedAs)
		}
	}
}

// Stem returns the stem of id, or "" if id is free.
func (l *Lexicon) Stem(id ID) string { return l.words[id].stem }

// Spelling returns the commonest spelling of id.
func (l *Lexicon) Spelling(id ID) string { return l.words[id].spellings[0].text }

// Base returns the part of every word's IDF that time moves.
func (l *Lexicon) Base() float64 { return l.base }

// IDF returns the weight of id today.
func (l *Lexicon) IDF(id ID) float64 { return l.base + l.weights[id].offset }

// DF returns the share of recent messages that held id.
func (l *Lexicon) DF(id ID) float64 { return l.weights[id].d / l.total() }

// UnknownIDF returns the weight that a word would have had it first come in the latest message.
func (l *Lexicon) UnknownIDF() float64 {
	if l.weighting.Learned {
		return l.learnedWeight(usage{}, l.alpha*l.scale)
	}
	return l.base + l.offset(l.alpha*l.scale)
}

func (l *Lexicon) offset(d float64) float64 {
	if l.weighting.Flat {
		return 0
	}
	return -math.Log(d)
}

// total is the d at which DF is 1.
func (l *Lexicon) total() float64 {
	if l.weighting.Unbiased {
		return l.messages + l.alpha*l.scale
	}
	return l.scale
}

// Advance starts a new message. It returns what a rebase took from Base, which is mostly 0.
func (l *Lexicon) Advance() (rebased float64) {
	if l.weighting.AdaptiveAlpha && l.clock%block == 0 && l.clock > 0 {
		l.adaptAlpha()
	}
	if l.scale > rebaseAbove {
		rebased, l.meanSquare = -l.offset(l.scale), 0
		for i := range l.weights {
			w := &l.weights[i]
			w.d, w.reweighAt, w.mean, w.offset = w.d/l.scale, w.reweighAt/l.scale, w.mean/l.scale, w.offset+rebased
			l.meanSquare += w.mean * w.mean
		}
		l.messages /= l.scale
		l.scale = 1
	}
	l.scale /= 1 - l.alpha
	l.messages += l.alpha * l.scale
	if l.base = 1; !l.weighting.Flat {
		l.base = math.Log(l.total())
	}
	if l.bursts.uses > burstMemory {
		l.bursts = bursts{l.bursts.uses / 2, l.bursts.beyondChance / 2}
	}
	l.clock++
	l.burstChance = burstWindow / l.total()
	return rebased
}

// Use records that the current message holds a stem, adding it if it is new. It returns the
// stem's ID and its IDF without and with this use. Call it once for each distinct stem.
func (l *Lexicon) Use(used *text.Word) (id ID, before, after float64) {
	id, known := l.Locate(used)
	if !known {
		id = l.add(used.Stem)
		used.Hint = int32(id)
	}
	l.words[id].spellings.count(used.Spelling)

	before = l.IDF(id)
	w := &l.weights[id]
	w.uses++
	l.noteUse(w)
	if w.watchedAs > 0 {
		l.watched[w.watchedAs-1].uses++
	}
	if w.d += l.alpha * l.scale; w.d > l.weighting.MaxDF*l.total() {
		w.d = l.weighting.MaxDF * l.total()
	}
	if !l.weighting.Learned {
		w.offset = l.offset(w.d)
	} else if w.d >= w.reweighAt {
		w.offset, w.reweighAt = l.learnedWeight(w.usage, w.d)-l.base, w.d*reweighAfter
	}
	return id, before, l.IDF(id)
}

func (l *Lexicon) add(stem string) ID {
	id := ID(len(l.words))
	if last := len(l.free) - 1; last >= 0 {
		id, l.free = l.free[last], l.free[:last]
	} else {
		l.words, l.weights = append(l.words, word{}), append(l.weights, weight{})
	}
	l.words[id].stem, l.ids[stem] = stem, id
	return id
}

// Remove frees id. Whoever holds weights for it must drop them first.
func (l *Lexicon) Remove(id ID) {
	delete(l.ids, l.words[id].stem)
	if l.weights[id].watchedAs > 0 {
		l.watch(nil)
	}
	l.meanSquare -= l.weights[id].mean * l.weights[id].mean
	l.words[id], l.weights[id] = word{}, weight{}
	l.free = append(l.free, id)
}

// Copy returns a copy that is good only for [Lexicon.Encode], and is much quicker to make than a whole one.
func (l *Lexicon) Copy() *Lexicon {
	c := *l
	c.ids, c.weights, c.words, c.free = nil, slices.Clone(l.weights), slices.Clone(l.words), slices.Clone(l.free)
	c.watched = slices.Clone(l.watched)
	return &c
}

// Stems returns every stem, in no order.
func (l *Lexicon) Stems() []string { return slices.Collect(maps.Keys(l.ids)) }
