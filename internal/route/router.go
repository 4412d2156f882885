// Package route sends messages to named routes, from a few examples of each, and learns from
// corrections as they come.
//
// A [Router] is a linear support vector machine (learn.go) over stems, runs of letters, pairs of
// words and an optional vector (features.go). The configured routes make one base that all
// partitions share; a partition with corrections adds an overlay of its own (overlay.go).
// The same calls in the same order give the same answers.
//
// # Exact sums
//
// Feature values and the examples' coefficients are rounded to binary grids, coarse enough that a
// float64 holds every weight and score exactly. Sums are then the same in any order, with or
// without vector instructions. So a [Snapshot] needs only the examples and their coefficients,
// and a forgotten correction is subtracted without a trace.
//
// # Concurrency
//
// Classify, Explain, Routes and Snapshot only read, and may run together. The other methods need
// the Router to themselves.
package route

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/vector"
)

// Limits on the configured routes, set far above real use.
const (
	MaxRoutes   = 2000
	MaxExamples = 200_000
)

// correctionBudget bounds the memory of all partitions' corrections together.
const correctionBudget = 256 << 20

// ErrUnknownRoute is the cause when a correction names a route that is not configured.
var ErrUnknownRoute = errors.New("no such route")

// A Message is what a Router reads. The Router copies what it keeps.
type Message struct {
	// Tokens are the words in reading order. Only their Spelling, Stem and Stop count.
	Tokens []text.Token
	// Vector is an optional embedding of any scale. It is compared only with those of its length.
	Vector []float32
}

// A Route is a named queue and messages that belong in it. Its name, analysed as text, makes a
// good last example.
type Route struct {
	Name     string
	Examples []Message
}

// A Router holds the configured routes and each partition's corrections.
type Router struct {
	base     *base
	overlays map[string]*overlay // only of partitions that have corrections
	budget   int
	learner  learner
}

// New returns a Router with no routes.
func New() *Router {
	return &Router{base: newBase(nil, nil), overlays: map[string]*overlay{}, budget: correctionBudget}
}

// Routes returns the names of the routes, in the order configured.
func (r *Router) Routes() []string { return slices.Clone(r.base.names) }

// Configure replaces the routes and reports whether they differ from before. If so it trains
// afresh and learns every correction again. Corrections to a route that is gone have no effect
// until it comes back. After an error nothing has changed.
func (r *Router) Configure(routes []Route) (changed bool, err error) {
	names, lessons, err := check(routes)
	if err != nil || slices.EqualFunc(lessons, r.base.lessons, sameExample) {
		return false, err
	}
	r.base = newBase(names, lessons)
	r.base.train()
	for partition, old := range r.overlays {
		fresh := newOverlay(r.base)
		for _, c := range old.corrections {
			fresh.teach(r.base, &r.learner, c.example)
		}
		r.overlays[partition] = fresh
	}
	r.trim()
	return true, nil
}

func check(routes []Route) (names []string, lessons []lesson, err error) {
	if len(routes) > MaxRoutes {
		return nil, nil, fmt.Errorf("there are %d routes; the limit is %d", len(routes), MaxRoutes)
	}
	for i, route := range routes {
		if route.Name == "" {
			return nil, nil, fmt.Errorf("route %d has no name", i+1)
		}
		if slices.Contains(names, route.Name) {
			return nil, nil, fmt.Errorf("two routes are named %q", route.Name)
		}
		names = append(names, route.Name)
		for j, m := range route.Examples {
			if err := m.check(); err != nil {
				return nil, nil, fmt.Errorf("route %q, example %d: %w", route.Name, j+1, err)
			}
			if len(m.Tokens) > 0 {
				lessons = append(lessons, lesson{example: m.example(route.Name)})
			}
		}
		if len(lessons) > MaxExamples {
			return nil, nil, fmt.Errorf("the routes have more than %d examples, which is the limit", MaxExamples)
		}
	}
	return names, append(lessons, smallTalk(lessons)...), nil
}

const maxSmallTalk = 32

// smallTalk returns the stop words of some examples, as examples of no route. With few routes
// nothing else shows that "how do I" is not what makes a message belong.
func smallTalk(lessons []lesson) (talk []lesson) {
	for i := 0; i < len(lessons); i += 1 + len(lessons)/maxSmallTalk {
		tokens := slices.DeleteFunc(slices.Clone(lessons[i].tokens), func(t text.Token) bool { return !t.Stop })
		if len(tokens) > 0 && len(tokens) < len(lessons[i].tokens) {
			talk = append(talk, lesson{example: &example{tokens: tokens}})
		}
	}
	return talk
}

func (m Message) check() error {
	if len(m.Vector) > vector.MaxDimension {
		return fmt.Errorf("the vector has %d numbers; the limit is %d", len(m.Vector), vector.MaxDimension)
	}
	for _, value := range m.Vector {
		if !(math.Abs(float64(value)) <= math.MaxFloat32) {
			return fmt.Errorf("the vector holds %v, which is not a finite number", value)
		}
	}
	return nil
}

func (m Message) example(route string) *example {
	return &example{route, slices.Clone(m.Tokens[:min(len(m.Tokens), maxTokens)]), slices.Clone(m.Vector)}
}

func sameExample(a, b lesson) bool {
	return a.route == b.route && slices.Equal(a.vector, b.vector) &&
		slices.EqualFunc(a.tokens, b.tokens, func(a, b text.Token) bool { return plain(a) == plain(b) })
}

// plain returns the parts of a token that count.
func plain(t text.Token) text.Word {
	return text.Word{Spelling: t.Spelling, Stem: t.Stem, Stop: t.Stop}
}

// knows reports whether a correction to this route has effect.
func (b *base) knows(route string) bool {
	_, ok := b.index[route]
	return ok || route == ""
}

// Teach records that, in this partition, m belongs in route, or in no route if that is "".
// From now on the same text gets that answer, and similar ones lean to it. A message without
// words teaches nothing. After an error nothing has changed.
//
// When corrections outgrow their memory, the partition that uses most forgets its oldest.
func (r *Router) Teach(partition string, m Message, route string) error {
	if !r.base.knows(route) {
		return fmt.Errorf("%w: %.80q", ErrUnknownRoute, route)
	}
	if err := m.check(); err != nil || len(m.Tokens) == 0 {
		return err
	}
	if r.overlays[partition] == nil {
		r.overlays[partition] = newOverlay(r.base)
	}
	r.overlays[partition].teach(r.base, &r.learner, m.example(route))
	r.trim()
	return nil
}

func (r *Router) trim() {
	for {
		var total, most int
		var largest string
		for partition, o := range r.overlays {
			size := o.bytes()
			total += size
			if size > most || size == most && partition < largest {
				largest, most = partition, size
			}
		}
		if total <= r.budget {
			return
		}
		if o := r.overlays[largest]; len(o.corrections) > 1 {
			o.forget(r.base, &r.learner, 0)
		} else {
			delete(r.overlays, largest)
		}
	}
}

// Erase takes every word whose stem matches out of the examples and corrections, and so out of the
// weights and later snapshots. A message that held it loses its vector too. Route names stay.
// Keeping the word out of later calls is up to the caller.
func (r *Router) Erase(match func(stem string) bool) {
	snapshot, found := r.Snapshot(), false
	erase := func(lessons []lesson) []lesson {
		lessons = slices.Clone(lessons)
		holds := func(t text.Token) bool { return match(t.Stem) }
		for i, l := range lessons {
			if slices.ContainsFunc(l.tokens, holds) {
				found = true
				lessons[i].example = &example{route: l.route, tokens: slices.DeleteFunc(slices.Clone(l.tokens), holds)}
			}
		}
		return lessons
	}
	snapshot.lessons = erase(snapshot.lessons)
	for i := range snapshot.partitions {
		snapshot.partitions[i].corrections = erase(snapshot.partitions[i].corrections)
	}
	if found {
		restored := snapshot.restore()
		r.base, r.overlays = restored.base, restored.overlays
	}
}
