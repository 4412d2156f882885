package model

import (
	"math"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A labelTable encodes or decodes values that share labels. A label is written in full where it
// first comes, and from then on as its number.
type labelTable struct {
	numbers map[*Label]int
	labels  []*Label
}

func (t *labelTable) encode(w *wire.Writer, l *Label) {
	if number, written := t.numbers[l]; written {
		w.Count(number)
		return
	}
	if t.numbers == nil {
		t.numbers = map[*Label]int{}
	}
	w.Count(len(t.numbers))
	t.numbers[l] = len(t.numbers)
	w.Uint(uint64(l.ID))
	w.Uint(uint64(l.Theme))
	w.Texts(l.Keywords)
	w.Text(l.Given)
}

func (t *labelTable) decode(r *wire.Reader) *Label {
	number := r.Below(len(t.labels) + 1)
	if number == len(t.labels) {
		t.labels = append(t.labels, &Label{graph.ID(r.Uint()), graph.ID(r.Uint()), r.Texts(), r.Text()})
	}
	return t.labels[number]
}

func (t *labelTable) encodeEvent(e *Event, w *wire.Writer) {
	w.Uint(uint64(e.ID))
	w.Count(int(e.Type))
	t.encode(w, e.Label)
	w.Uint(uint64(e.Other))
	w.Int(e.Size)
	w.Int(e.Time)
	w.Bool(e.Stated)
}

func (t *labelTable) decodeEvent(r *wire.Reader) Event {
	return Event{graph.ID(r.Uint()), EventType(r.Below(len(eventTypes))), t.decode(r), graph.ID(r.Uint()), r.Int(), r.Int(), r.Bool()}
}

func (t *labelTable) encodeTags(w *wire.Writer, tags *Tags) {
	w.Count(int(tags.Status))
	if tags.Status <= Started {
		t.encode(w, tags.Label)
		w.Count(int(tags.Node))
		w.Bool(tags.Reset)
		w.Float(tags.Similarity)
	}
	if w.Text(tags.Route); tags.Route != "" {
		w.Float(tags.Confidence)
	}
	if w.Bool(tags.Extras != nil); tags.Extras == nil {
		return
	}
	w.Count(len(tags.Extras.Alternatives))
	for _, a := range tags.Extras.Alternatives {
		t.encode(w, a.Label)
		w.Count(a.Node)
		w.Float(a.Similarity)
	}
	w.Count(len(tags.Extras.Events))
	for i := range tags.Extras.Events {
		t.encodeEvent(&tags.Extras.Events[i], w)
	}
}

func (t *labelTable) decodeTags(r *wire.Reader) Tags {
	tags := Tags{Status: Status(r.Below(len(Statuses)))}
	if tags.Status <= Started {
		tags.Label, tags.Node, tags.Reset, tags.Similarity = t.decode(r), int32(r.Below(math.MaxInt32)), r.Bool(), r.Float()
	}
	if tags.Route = r.Text(); tags.Route != "" {
		tags.Confidence = r.Float()
	}
	if r.Bool() {
		tags.Extras = &Extras{
			wire.List(r, func(r *wire.Reader) Alternative { return Alternative{t.decode(r), r.Below(math.MaxInt32), r.Float()} }),
			wire.List(r, t.decodeEvent),
		}
	}
	return tags
}
