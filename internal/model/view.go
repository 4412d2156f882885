package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/history"
	"github.com/benthos-topics/benthos-topics/internal/trend"
)

// An Overview is one partition as people and programs see it. Times are in Unix milliseconds.
type Overview struct {
	Partition string         `json:"partition"`
	Messages  float64        `json:"messages"`
	Words     int            `json:"words"`
	Preset    string         `json:"preset"`
	Threshold float64        `json:"threshold"`
	Routes    []string       `json:"routes"`
	Topics    []TopicView    `json:"topics"` // largest first
	Themes    []ThemeView    `json:"themes"`
	Periods   []trend.Period `json:"periods"`
	Events    []EventView    `json:"events"` // newest first
}

// A TopicView is one topic of an [Overview].
type TopicView struct {
	ID       graph.ID  `json:"id"`
	Node     int       `json:"node"`
	Name     string    `json:"name"`
	Named    bool      `json:"named"` // by a person
	Pinned   bool      `json:"pinned"`
	Keywords []string  `json:"keywords"`
	Theme    graph.ID  `json:"theme,omitzero"`
	Parent   graph.ID  `json:"parent,omitzero"`
	Route    string    `json:"route,omitempty"` // that a person sent it to
	Messages float64   `json:"messages"`
	Growth   float64   `json:"growth"`
	Series   []float32 `json:"series"` // messages in each period
}

// A ThemeView is one theme of an [Overview].
type ThemeView struct {
	ID       graph.ID `json:"id"`
	Keywords []string `json:"keywords"`
}

// An EventView is one event of an [Overview].
type EventView struct {
	ID       graph.ID `json:"id"`
	Type     string   `json:"type"`
	Topic    graph.ID `json:"topic"`
	Other    graph.ID `json:"other,omitzero"`
	Name     string   `json:"name"`
	Messages int64    `json:"messages"`
	Time     int64    `json:"time"`
}

// Partitions returns the keys of the partitions, in order. Without `partition` the one key is "".
func (m *Model) Partitions() []string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Sorted(maps.Keys(m.state.partitions))
}

// viewPartition runs read on a partition. That of the key "" is there, and empty, from the start.
func (m *Model) viewPartition(key string, read func(*state, *partition) error) error {
	return m.view(func(s *state) error {
		p, err := s.findPartition(key)
		if err != nil && key != "" {
			return err
		} else if err != nil {
			p = newPartition(key, s.settings)
		}
		return read(s, p)
	})
}

// Overview returns a partition's topics, themes, traffic and events.
func (m *Model) Overview(key string) (o Overview, err error) {
	err = m.viewPartition(key, func(s *state, p *partition) error {
		o = Overview{
			Partition: key, Messages: p.traffic, Words: p.graph.Words(), Preset: s.settings.Tuning.Preset, Threshold: s.settings.Tuning.Threshold,
			Routes: s.allRoutes(), Topics: make([]TopicView, 0, p.graph.Len()), Themes: []ThemeView{}, Events: []EventView{},
			Periods: append([]trend.Period{}, p.timeline.Periods...),
		}
		for node := range p.graph.Topics() {
			o.Topics = append(o.Topics, p.topicView(node))
		}
		for _, theme := range p.graph.Themes() {
			o.Themes = append(o.Themes, ThemeView{theme.ID, spellings(theme.Keywords)})
		}
		for e := range p.events.All() {
			o.Events = append(o.Events, EventView{e.ID, e.Type.String(), e.Label.ID, e.Other, e.Label.Name(), e.Size, e.Time})
		}
		return nil
	})
	slices.SortStableFunc(o.Topics, func(a, b TopicView) int { return cmp.Compare(b.Messages, a.Messages) })
	slices.Reverse(o.Events)
	return o, err
}

func (p *partition) topicView(node int) TopicView {
	current := p.graph.Topic(node)
	t, label := p.topics[current.ID], p.label(current)
	return TopicView{
		ID: current.ID, Node: node, Name: label.Name(), Named: t.name != "", Pinned: current.Pinned, Keywords: append([]string{}, label.Keywords...),
		Theme: current.Theme, Parent: current.Parent, Route: t.route,
		Messages: t.volume, Growth: p.timeline.Growth(&t.series), Series: slices.Clone(t.series[:len(p.timeline.Periods)]),
	}
}

// Edges returns the strongest edges of a partition's nodes.
func (m *Model) Edges(key string) (edges []graph.Edge, err error) {
	err = m.viewPartition(key, func(_ *state, p *partition) error {
		edges = p.graph.Edges()
		return nil
	})
	return edges, err
}

// A Detail is one topic with the last messages of its node.
type Detail struct {
	TopicView
	Aliases []graph.ID      `json:"aliases"` // of the topics merged into it
	History []history.Entry `json:"history"` // oldest first, across the node's resets
}

// Detail returns the topic that an id, or an alias, stands for.
func (m *Model) Detail(key string, id graph.ID) (d Detail, err error) {
	err = m.viewPartition(key, func(_ *state, p *partition) error {
		node, found := p.graph.Find(p.resolve(id))
		if !found {
			return fmt.Errorf("topic %v: %w", id, ErrNotFound)
		}
		d = Detail{p.topicView(node), []graph.ID{}, p.history.Of(node)}
		for a := range p.aliases.order.All() {
			if p.resolve(a.into) == d.ID {
				d.Aliases = append(d.Aliases, a.from)
			}
		}
		return nil
	})
	return d, err
}

// An Explanation is where a text would go, and the words that decided it.
type Explanation struct {
	Status          string         `json:"status"`
	Topic           *TopicView     `json:"topic,omitempty"`
	Similarity      float64        `json:"similarity"`
	TopicWords      []graph.Reason `json:"topic_words,omitempty"`
	Route           string         `json:"route,omitempty"`
	RouteConfidence float64        `json:"route_confidence,omitzero"`
	RouteWords      []graph.Reason `json:"route_words,omitempty"`
}

// Explain tags a text without learning it.
func (m *Model) Explain(key, body string) (e Explanation, err error) {
	w, err := m.borrow()
	if err != nil {
		return e, err
	}
	defer w.release()
	results := make([]Result, 1)
	if w.prepare([]Message{{Body: []byte(body), Partition: key}}, results); results[0].Err != nil {
		return e, refusef("%v", results[0].Err)
	}
	err = m.viewPartition(key, func(s *state, p *partition) error {
		in := &w.inputs[0]
		tags := w.tagOne(s, journal{}, in)
		e = Explanation{Status: tags.Status.String(), Similarity: tags.Similarity, Route: tags.Route, RouteConfidence: tags.Confidence}
		if tags.Label != nil {
			e.Topic, e.TopicWords = new(p.topicView(int(tags.Node))), p.graph.Explain(in.message, int(tags.Node))
		}
		if slices.Contains(s.routing.names, in.route) && tags.Route == in.route {
			e.RouteWords = s.explainRoute(in)
		}
		return tags.Err
	})
	return e, err
}
