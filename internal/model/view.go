package model

import (
	"cmp"
	"fmt"
	"iter"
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
	Fallback  string         `json:"fallback_route,omitempty"`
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
	Title    string    `json:"title,omitempty"` // of its last message
	Theme    graph.ID  `json:"theme,omitzero"`
	Parent   graph.ID  `json:"parent,omitzero"`
	Route    string    `json:"route,omitempty"` // that a person sent it to
	Messages float64   `json:"messages"`
	Growth   float64   `json:"growth"`
	Series   []float32 `json:"series"` // messages in each period

	// RecentRoutes is where its last messages went, commonest first.
	RecentRoutes []RouteShare `json:"recent_routes,omitempty"`
}

// A RouteShare is the part of a topic's last messages that went to a route.
type RouteShare struct {
	Route string  `json:"route"`
	Share float64 `json:"share"`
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
		o = p.overview(s)
		return nil
	})
	return o, err
}

func (p *partition) overview(s *state) Overview {
	o := Overview{
		Partition: p.key, Messages: p.traffic, Words: p.graph.Words(), Preset: s.settings.Tuning.Preset, Threshold: s.settings.Tuning.Threshold,
		Routes: s.allRoutes(), Topics: make([]TopicView, 0, p.graph.Len()), Themes: []ThemeView{}, Events: []EventView{},
		Periods: append([]trend.Period{}, p.timeline.Periods...),
	}
	if len(o.Routes) > 0 {
		o.Fallback = s.settings.FallbackRoute
	}
	for node := range p.graph.Topics() {
		o.Topics = append(o.Topics, p.topicView(s, node))
	}
	for _, theme := range p.graph.Themes() {
		o.Themes = append(o.Themes, ThemeView{theme.ID, spellings(theme.Keywords)})
	}
	for e := range p.events.All() {
		o.Events = append(o.Events, EventView{e.ID, e.Type.String(), e.Label.ID, e.Other, e.Label.Name(), e.Size, e.Time})
	}
	slices.SortStableFunc(o.Topics, func(a, b TopicView) int { return cmp.Compare(b.Messages, a.Messages) })
	slices.Reverse(o.Events)
	return o
}

func (p *partition) topicView(s *state, node int) TopicView {
	current := p.graph.Topic(node)
	t, label := p.topics[current.ID], p.label(current)
	view := TopicView{
		ID: current.ID, Node: node, Name: label.Name(), Named: t.name != "", Pinned: current.Pinned, Keywords: append([]string{}, label.Keywords...),
		Theme: current.Theme, Parent: current.Parent,
		Messages: t.volume, Growth: p.timeline.Growth(&t.series), Series: slices.Clone(t.series[:len(p.timeline.Periods)]),
	}
	if s.isRoute(t.route) { // one that has left the config has no effect
		view.Route = t.route
	}
	for e := range p.history.All(node) {
		if e.Topic == current.ID {
			view.Title = e.Title
		}
	}
	view.RecentRoutes = routeShares(p.history.All(node), current.ID)
	return view
}

// routeShares returns where a topic's messages in the history of its node went.
func routeShares(entries iter.Seq[*history.Entry], topic graph.ID) (shares []RouteShare) {
	total := 0.0
	for e := range entries {
		if e.Topic != topic || e.Route == "" {
			continue
		}
		i := slices.IndexFunc(shares, func(s RouteShare) bool { return s.Route == e.Route })
		if i < 0 {
			i, shares = len(shares), append(shares, RouteShare{Route: e.Route})
		}
		shares[i].Share++
		total++
	}
	for i := range shares {
		shares[i].Share /= total
	}
	slices.SortFunc(shares, func(a, b RouteShare) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Route, b.Route)) })
	return shares
}

// A GraphView is an [Overview] with the strongest edges of each topic.
type GraphView struct {
	Overview
	Edges []EdgeView `json:"edges"`
}

// An EdgeView is one edge of a [GraphView].
type EdgeView struct {
	From       graph.ID `json:"from"`
	To         graph.ID `json:"to"`
	Similarity float64  `json:"similarity"`
}

// Graph returns a partition's overview and edges, as of one moment.
func (m *Model) Graph(key string) (g GraphView, err error) {
	err = m.viewPartition(key, func(s *state, p *partition) error {
		g = p.graphView(s)
		return nil
	})
	return g, err
}

func (p *partition) graphView(s *state) GraphView {
	g := GraphView{p.overview(s), []EdgeView{}}
	for _, e := range p.graph.Edges() {
		g.Edges = append(g.Edges, EdgeView{p.graph.Topic(e.From).ID, p.graph.Topic(e.To).ID, e.Similarity})
	}
	return g
}

// A Detail is one topic with its past.
type Detail struct {
	TopicView
	Past
}

// A Past is where a topic came from, and the last messages of its node.
type Past struct {
	Aliases []graph.ID      `json:"aliases"` // of the topics merged into it
	History []history.Entry `json:"history"` // oldest first, across the node's resets
}

// Detail returns the topic that an id, or an alias, stands for.
func (m *Model) Detail(key string, id graph.ID) (d Detail, err error) {
	err = m.viewPartition(key, func(s *state, p *partition) error {
		node, found := p.graph.Find(p.resolve(id))
		if !found {
			return fmt.Errorf("topic %v: %w", id, ErrNotFound)
		}
		one := []TopicView{p.topicView(s, node)}
		d = Detail{one[0], p.pasts(one)[one[0].ID]}
		return nil
	})
	return d, err
}

func (p *partition) pasts(topics []TopicView) map[graph.ID]Past {
	pasts := make(map[graph.ID]Past, len(topics))
	for _, t := range topics {
		pasts[t.ID] = Past{[]graph.ID{}, p.history.Of(t.Node)}
	}
	for a := range p.aliases.order.All() {
		id := p.resolve(a.into)
		if past, wanted := pasts[id]; wanted {
			pasts[id] = Past{append(past.Aliases, a.from), past.History}
		}
	}
	return pasts
}

// A Portrait is all that can be seen of a partition.
type Portrait struct {
	GraphView
	Pasts map[graph.ID]Past `json:"pasts"`
}

// Portrait returns a partition's graph and the past of each topic, as of one moment.
func (m *Model) Portrait(key string) (all Portrait, err error) {
	err = m.viewPartition(key, func(s *state, p *partition) error {
		all.GraphView = p.graphView(s)
		all.Pasts = p.pasts(all.Topics)
		return nil
	})
	return all, err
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
	err = m.view(func(s *state) error {
		in, p := &w.inputs[0], s.partitions[key] // one that is nil has no topic to give
		tags := w.tagOne(s, journal{}, in)
		e = Explanation{Status: tags.Status.String(), Similarity: tags.Similarity, Route: tags.Route, RouteConfidence: tags.Confidence}
		if tags.Label != nil {
			e.Topic, e.TopicWords = new(p.topicView(s, int(tags.Node))), p.graph.Explain(in.message, int(tags.Node))
		}
		if slices.Contains(s.routing.names, in.route) && tags.Route == in.route {
			e.RouteWords = s.explainRoute(in)
		}
		return tags.Err
	})
	return e, err
}
