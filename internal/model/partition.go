package model

import (
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/history"
	"github.com/benthos-topics/benthos-topics/internal/ring"
	"github.com/benthos-topics/benthos-topics/internal/trend"
)

const (
	maxAliases = 10_000
	keptEvents = 100
)

// A partition is one independent graph, and what is kept about its topics.
type partition struct {
	key      string
	graph    *graph.Graph
	topics   map[graph.ID]*topic // the same topics as the graph's
	aliases  aliases
	traffic  float64 // the weight of all messages
	times    trend.Clock
	timeline trend.Timeline
	history  history.History
	events   ring.Ring[Event]

	// The operation being applied.
	occasion Event
	raised   []Event
}

// A topic is what the model keeps about one, beside the graph.
type topic struct {
	label *Label // as of its last change by an operation
	// keywords is the graph's list that the label was made from; the same address means the same words.
	keywords []graph.Keyword
	name     string
	route    string
	volume   float64 // the weight of its messages
	series   trend.Series
	alarm    trend.Alarm
}

func salt(key string) uint64 { return xxh3.HashString(key) }

func newPartition(key string, s Settings) *partition {
	return &partition{key: key, graph: graph.New(s.Tuning, salt(key)), topics: map[graph.ID]*topic{}}
}

// label returns how a topic reads now, changing nothing.
func (p *partition) label(t *graph.Topic) *Label { return p.topics[t.ID].labelOf(t) }

func (t *topic) labelOf(current *graph.Topic) *Label {
	if l := t.label; l != nil && l.Theme == current.Theme && l.Given == t.name {
		if n := len(t.keywords); n > 0 && n == len(current.Keywords) && &t.keywords[0] == &current.Keywords[0] || l.lists(current.Keywords) {
			return l
		}
	}
	return &Label{ID: current.ID, Theme: current.Theme, Keywords: spellings(current.Keywords), Given: t.name}
}

// relabel brings a topic's label up to date.
func (p *partition) relabel(current *graph.Topic) *topic {
	t := p.topics[current.ID]
	t.label, t.keywords = t.labelOf(current), current.Keywords
	return t
}

// find returns a topic of the graph, or nil.
func (p *partition) find(id graph.ID) *graph.Topic {
	if node, found := p.graph.Find(id); found {
		return p.graph.Topic(node)
	}
	return nil
}

// resolve returns the topic that id now stands for: itself, or the one it was merged into.
func (p *partition) resolve(id graph.ID) graph.ID { return p.aliases.resolve(id) }

func (p *partition) allSeries(yield func(*trend.Series) bool) {
	for _, t := range p.topics {
		if !yield(&t.series) {
			return
		}
	}
}

func (p *partition) pins() (n int) {
	for _, t := range p.graph.Topics() {
		if t.Pinned {
			n++
		}
	}
	return n
}

// apply makes a change to the graph, and follows it.
func (p *partition) apply(c graph.Change) {
	switch c.Kind {
	case graph.Merge:
		p.graph.Apply(c)
		absorbed := p.topics[c.Other]
		p.topics[c.Topic].absorb(absorbed)
		delete(p.topics, c.Other)
		p.aliases.add(c.Other, c.Topic)
		if t := p.relabel(p.find(c.Topic)); absorbed.alarm.Established() { // most merges take in a stray message or two
			p.raise(Merged, t, c.Other)
		}
	case graph.Split:
		p.graph.Apply(c)
		kept, part := p.find(c.Topic), p.find(c.Other)
		p.topics[c.Other] = p.topics[c.Topic].divide(float64(part.Size) / float64(kept.Size+part.Size))
		p.relabel(part)
		if t := p.relabel(kept); t.alarm.Established() {
			p.raise(Split, t, c.Other)
		}
	case graph.Retire:
		p.graph.Apply(c)
		p.retire(c.Topic)
	default:
		p.graph.Apply(c)
	}
}

func (t *topic) absorb(other *topic) {
	if t.name == "" {
		t.name = other.name
	}
	if t.route == "" {
		t.route = other.route
	}
	t.volume += other.volume
	for i := range t.series {
		t.series[i] += other.series[i]
	}
	t.alarm.Absorb(&other.alarm)
}

// divide moves a share of the topic's volume to a new one. The topic keeps its whole alarm
// history, which errs towards silence, and the part has yet to reach a real size.
func (t *topic) divide(share float64) *topic {
	part := &topic{volume: t.volume * share}
	t.volume -= part.volume
	for i := range t.series {
		part.series[i] = t.series[i] * float32(share)
		t.series[i] -= part.series[i]
	}
	return part
}

// retire follows the graph in dropping a topic.
func (p *partition) retire(id graph.ID) {
	if t := p.topics[id]; t.alarm.Established() {
		p.raise(Retired, t, 0)
	}
	delete(p.topics, id)
}

func (p *partition) retune(s Settings) {
	p.beginEvents(p.times.Recent, false)
	for _, id := range p.graph.Retune(s.Tuning) {
		p.retire(id)
	}
	p.history.Limit(s.Tuning.MaxNodes)
	if !s.Titles {
		p.history.Edit(func(e *history.Entry) { e.Title = "" })
	}
}

// beginEvents starts the list of an operation's events, which happen at this time.
func (p *partition) beginEvents(time int64, stated bool) {
	p.occasion, p.raised = Event{Time: time, Stated: stated}, nil
}

func (p *partition) raise(kind EventType, t *topic, other graph.ID) {
	e := p.occasion
	e.Type, e.Label, e.Other, e.Size = kind, t.label, other, int64(math.Round(t.volume))
	e.ID = graph.ID(xxh3.Hash(fmt.Append(nil, kind, t.label.ID, other, p.graph.Clock())))
	p.events.Push(e, keptEvents)
	p.raised = append(p.raised, e)
}

func (p *partition) check() error {
	for _, t := range p.graph.Topics() {
		if kept := p.topics[t.ID]; kept == nil || kept.label == nil || kept.label.ID != t.ID {
			return fmt.Errorf("topic %v has no label", t.ID)
		}
	}
	if len(p.topics) != p.graph.Len() {
		return fmt.Errorf("%d topics are kept for a graph of %d", len(p.topics), p.graph.Len())
	}
	return p.graph.Check()
}
