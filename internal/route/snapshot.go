package route

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A Snapshot is a Router's state at one moment. Later changes to the Router leave it alone.
type Snapshot struct {
	names      []string
	lessons    []lesson
	partitions []partitionState // by name
}

type partitionState struct {
	name        string
	taught      uint64
	corrections []lesson
	adjusted    map[int][]coefficient
}

// Snapshot copies a few words for each correction, and shares the rest.
func (r *Router) Snapshot() *Snapshot {
	s := &Snapshot{names: r.base.names, lessons: r.base.lessons}
	for _, name := range slices.Sorted(maps.Keys(r.overlays)) {
		o := r.overlays[name]
		s.partitions = append(s.partitions, partitionState{name, o.taught, slices.Clone(o.corrections), maps.Clone(o.adjusted)})
	}
	return s
}

// restore sums the weights again. The Router takes over the Snapshot's memory.
func (s *Snapshot) restore() *Router {
	r := New()
	r.base = newBase(s.names, s.lessons)
	for _, p := range s.partitions {
		o := newOverlay(r.base)
		o.taught, o.adjusted = p.taught, p.adjusted
		for _, c := range p.corrections {
			o.keep(r.base, &r.learner, c)
		}
		for i, coefficients := range p.adjusted {
			e := s.lessons[i].example
			o.weights.add(r.learner.features(r.base, e), r.base.own(e), coefficients)
		}
		r.overlays[p.name] = o
	}
	return r
}

// Encode returns the Snapshot as bytes, which are equal for equal states. They hold the words of
// every example and correction. The caller adds the version and the checksum.
func (s *Snapshot) Encode() []byte {
	e := encoder{words: map[text.Word]int{}}
	e.Texts(s.names)
	e.lessons(s.lessons)
	e.Count(len(s.partitions))
	for _, p := range s.partitions {
		e.Text(p.name)
		e.Uint(p.taught)
		e.lessons(p.corrections)
		e.Count(len(p.adjusted))
		for _, i := range slices.Sorted(maps.Keys(p.adjusted)) {
			e.Count(i)
			e.coefficients(p.adjusted[i])
		}
	}
	return e.Data
}

// An encoder writes a word as its number, and spells it out after its first use.
type encoder struct {
	wire.Writer
	words map[text.Word]int
}

func (e *encoder) lessons(lessons []lesson) {
	e.Count(len(lessons))
	for _, l := range lessons {
		e.Text(l.route)
		e.Count(len(l.tokens))
		for _, token := range l.tokens {
			e.word(plain(token))
		}
		e.Floats(l.vector)
		e.coefficients(l.coefficients)
	}
}

func (e *encoder) word(word text.Word) {
	if number, known := e.words[word]; known {
		e.Count(number)
		return
	}
	e.Count(len(e.words))
	e.words[word] = len(e.words)
	e.Text(word.Spelling)
	e.Text(word.Stem)
	e.Bool(word.Stop)
}

func (e *encoder) coefficients(coefficients []coefficient) {
	e.Count(len(coefficients))
	for _, c := range coefficients {
		e.Count(c.route)
		e.Int(int64(c.value * coefficientGrid))
	}
}

// Decode returns a Router that answers, and goes on to learn, exactly as the one whose
// [Snapshot.Encode] gave data.
func Decode(data []byte) (*Router, error) {
	in := wire.NewReader(data)
	d := decoder{}
	if d.names = in.Texts(); len(d.names) > MaxRoutes {
		in.Failf("%d routes are over the limit", len(d.names))
	}
	d.lessons = wire.List(in, d.lesson)
	d.partitions = wire.List(in, d.partition)
	if err := in.Close(); err != nil {
		return nil, fmt.Errorf("routes: %w", err)
	}
	return d.restore(), nil
}

type decoder struct {
	Snapshot
	words []*text.Word
}

func (d *decoder) partition(in *wire.Reader) partitionState {
	p := partitionState{in.Text(), in.Uint(), wire.List(in, d.lesson), map[int][]coefficient{}}
	for n := in.Count(); n > 0 && in.Err() == nil; n-- {
		i := in.Below(len(d.lessons))
		p.adjusted[i] = wire.List(in, d.coefficient)
	}
	return p
}

func (d *decoder) lesson(in *wire.Reader) lesson {
	e := &example{in.Text(), wire.List(in, d.token), in.Floats()}
	return lesson{e, wire.List(in, d.coefficient)}
}

func (d *decoder) token(in *wire.Reader) text.Token {
	number := in.Below(len(d.words) + 1)
	if number == len(d.words) {
		d.words = append(d.words, &text.Word{Spelling: in.Text(), Stem: in.Text(), Stop: in.Bool()})
	}
	return text.Token{Word: d.words[number]}
}

func (d *decoder) coefficient(in *wire.Reader) coefficient {
	c := coefficient{in.Below(len(d.names)), float64(in.Int()) / coefficientGrid}
	if math.Abs(c.value) > maxCoefficient {
		in.Failf("a coefficient of %v is out of range", c.value)
	}
	return c
}
