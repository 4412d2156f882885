package route

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Decision is where a message goes.
type Decision struct {
	// Route is the best route, however poor. It is "" if nothing speaks for any route, or if a
	// correction said that this text has none.
	Route string
	// Confidence is the chance that Route is right, from 0 to 1.
	Confidence float64
}

// A Scratch is one caller's working memory, of about 2 MB at most. The zero value is ready, it
// serves any Router and partition, and it is faster when kept. It holds words of the last message.
type Scratch struct {
	reading reading
	scores  []float64

	// A direct-mapped cache of the summed weights of a stem's runs of letters.
	cached []cacheKey
	sums   []float64
}

type cacheKey struct{ stem, version uint64 }

const (
	maxCachedStems = 1 << 13
	maxCachedSums  = 1 << 18
)

// Classify returns the route of m in a partition. It does not allocate once s has grown to the
// size of the messages. A vector that [Router.Teach] would refuse is left out.
func (r *Router) Classify(s *Scratch, partition string, m Message) Decision {
	b := r.base
	if len(m.Tokens) == 0 || len(b.names) == 0 {
		return Decision{}
	}
	if m.check() != nil {
		m.Vector = nil
	}
	s.reading.read(m.Tokens, m.Vector, b.rarity)
	s.fit(len(b.names))
	s.score(b.weights)
	examples, total := b.examples, b.weights.effort
	if o := r.overlays[partition]; o != nil {
		if verdict := o.verdicts[s.reading.fingerprint]; verdict != nil && b.knows(verdict.route) {
			if verdict.route == "" {
				return Decision{}
			}
			return Decision{verdict.route, 1}
		}
		s.score(o.weights)
		examples += len(o.corrections)
		total.own += o.weights.effort.own
		total.rivals += o.weights.effort.rivals
	}
	best := floats.MaxIdx(s.scores)
	if s.scores[best] <= 0 {
		return Decision{}
	}
	return Decision{b.names[best], confidence(s.scores, best, len(s.reading.words), max(examples, 1), total)}
}

// fit zeroes the scores, and sizes the cache for this many routes.
func (s *Scratch) fit(routes int) {
	if len(s.scores) != routes {
		slots := min(maxCachedStems, maxCachedSums/routes)
		s.cached, s.sums = make([]cacheKey, slots), make([]float64, slots*routes)
	}
	s.scores = zeros(s.scores, routes)
}

func (s *Scratch) score(w *weights) {
	for _, block := range s.reading.whole() {
		w.scoreAll(s.scores, block)
	}
	for i, stem := range s.reading.opening {
		key := cacheKey{stem.key, w.version}
		slot := int(mix(key.stem, key.version) % uint64(len(s.cached)))
		sum := s.sums[slot*w.routes:][:w.routes]
		if s.cached[slot] != key {
			s.cached[slot] = key
			clear(sum)
			eachGram(s.reading.words[i].Stem, func(gram uint64) { w.score(sum, gram, 1) })
		}
		floats.AddScaled(s.scores, stem.value, sum)
	}
}

// Evidence is a word's part in the score of a route, where a configured example scores about 1.
type Evidence struct {
	Word   string
	Weight float64
}

// Explain returns what Classify does, and up to limit words of m that speak for that route,
// strongest first. A pair's weight is split between its words; the vector's belongs to none.
func (r *Router) Explain(partition string, m Message, limit int) (Decision, []Evidence) {
	var s Scratch
	decision := r.Classify(&s, partition, m)
	if decision.Route == "" {
		return decision, nil
	}
	route := r.base.index[decision.Route]
	weigh := func(key uint64, value float64) float64 {
		clear(s.scores)
		r.base.weights.score(s.scores, key, value)
		if o := r.overlays[partition]; o != nil {
			o.weights.score(s.scores, key, value)
		}
		return s.scores[route]
	}

	read := &s.reading
	evidence := make([]Evidence, len(read.words))
	for i, stem := range read.stems.features {
		evidence[i] = Evidence{read.words[i].Spelling, weigh(stem.key, stem.value)}
	}
	for i, stem := range read.opening {
		eachGram(read.words[i].Stem, func(gram uint64) { evidence[i].Weight += weigh(gram, stem.value) })
	}
	for i, pair := range read.pairs.features {
		for _, word := range read.pairWords[i] {
			evidence[word].Weight += weigh(pair.key, pair.value) / 2
		}
	}
	evidence = slices.DeleteFunc(evidence, func(e Evidence) bool { return e.Weight <= 0 })
	slices.SortStableFunc(evidence, func(a, b Evidence) int { return cmp.Compare(b.Weight, a.Weight) })
	return decision, evidence[:min(len(evidence), max(limit, 0))]
}
