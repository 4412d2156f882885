package model

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/history"
	"github.com/benthos-topics/benthos-topics/internal/ring"
	"github.com/benthos-topics/benthos-topics/internal/route"
	"github.com/benthos-topics/benthos-topics/internal/store"
	"github.com/benthos-topics/benthos-topics/internal/trend"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// stored is a Model as its store sees it.
type stored struct{ *Model }

func (m stored) Restore(snapshot store.Snapshot) (err error) {
	m.state, err = restore(snapshot, routing{})
	return err
}

func (m stored) Replay(r *wire.Reader) { m.state.replay(r) }

func (m stored) Capture() (func() store.Snapshot, error) {
	if m.torn {
		return nil, errTorn
	}
	captured := m.state.capture(true)
	return func() store.Snapshot { return store.Encode(captured, sections) }, nil
}

// An image is a state on its way to or from a snapshot.
type image struct {
	state
	order    []*partition         // by key
	graphs   []func(*wire.Writer) // of a captured state, in the same order
	routes   *route.Snapshot
	receipts ring.Ring[delivery.Receipt[Tags]]
	// previous is the routing of the state that this one replaces, if the two may share it.
	previous routing
}

// capture copies what the sections read. Labels, extras and keywords never change, and are shared.
func (s *state) capture(whole bool) *image {
	im := &image{state: state{settings: s.settings, revision: s.revision, dimension: s.dimension, erased: maps.Clone(s.erased)}}
	im.routes = s.routing.Snapshot()
	var copying sync.WaitGroup
	defer copying.Wait()
	if whole {
		copying.Go(func() { im.receipts = s.deliveries.Receipts() })
	}
	for _, key := range slices.Sorted(maps.Keys(s.partitions)) {
		p := s.partitions[key]
		c := &partition{
			key: key, topics: make(map[graph.ID]*topic, len(p.topics)), aliases: aliases{order: p.aliases.order.Clone()},
			traffic: p.traffic, times: p.times, timeline: p.timeline.Clone(), events: p.events.Clone(),
		}
		for id, t := range p.topics {
			copied := *t
			copied.alarm, c.topics[id] = t.alarm.Clone(), &copied
		}
		if whole {
			c.history = p.history.Clone()
		}
		im.order, im.graphs = append(im.order, c), append(im.graphs, p.graph.Capture())
	}
	return im
}

func restore(snapshot store.Snapshot, previous routing) (*state, error) {
	if !slices.ContainsFunc(snapshot, func(s store.Section) bool { return s.Name == sections[0].Name }) {
		return nil, errors.New("it is not the snapshot of a topic graph")
	}
	im := &image{previous: previous}
	if err := store.Decode(im, sections, snapshot); err != nil {
		return nil, err
	}
	for _, p := range im.order {
		if err := p.check(); err != nil {
			return nil, err
		}
	}
	return &im.state, nil
}

// sections lists the parts of a snapshot, in the order they are decoded. A new feature adds a
// section; a new layout of an old one raises its version and keeps a decoder for the last.
var sections = []store.Codec[*image]{
	{Name: "model", Version: 1, Encode: (*image).encodeModel, Decode: (*image).decodeModel},
	{Name: "graphs", Version: 1, Encode: (*image).encodeGraphs, Decode: (*image).decodeGraphs},
	eachPartition("topics", 1, (*partition).encodeTopics, (*partition).decodeTopics),
	eachPartition("trends", 1, (*partition).encodeTrends, (*partition).decodeTrends),
	eachPartition("history", 1,
		func(p *partition, w *wire.Writer) { p.history.Encode(w) },
		func(p *partition, r *wire.Reader) { p.history = history.Decode(r) }),
	{Name: "routes", Version: 1, Encode: (*image).encodeRoutes, Decode: (*image).decodeRoutes},
	{Name: "deliveries", Version: 1, Encode: (*image).encodeDeliveries, Decode: (*image).decodeDeliveries},
}

func eachPartition(name string, version int, encode func(*partition, *wire.Writer), decode func(*partition, *wire.Reader)) store.Codec[*image] {
	return store.Codec[*image]{
		Name: name, Version: version,
		Encode: func(im *image, w *wire.Writer) {
			for _, p := range im.order {
				encode(p, w)
			}
		},
		Decode: func(im *image, r *wire.Reader) {
			for _, p := range im.order {
				decode(p, r)
			}
		},
	}
}

func (im *image) encodeModel(w *wire.Writer) {
	im.settings.encode(w)
	w.Uint(im.revision)
	w.Count(im.dimension)
	im.erased.sorted().encode(w)
}

func (im *image) decodeModel(r *wire.Reader) {
	im.state = *newState(decodeSettings(r))
	im.revision, im.dimension = r.Uint(), r.Below(1<<16)
	for _, hash := range wire.List(r, (*wire.Reader).Fixed) {
		im.erased[hash] = true
	}
}

func (im *image) encodeGraphs(w *wire.Writer) {
	w.Count(len(im.order))
	for i, p := range im.order {
		w.Text(p.key)
		im.graphs[i](w)
	}
}

func (im *image) decodeGraphs(r *wire.Reader) {
	im.order = wire.List(r, func(r *wire.Reader) *partition {
		p := im.partition(r.Text())
		p.graph = graph.Decode(r, im.settings.Tuning, salt(p.key))
		return p
	})
}

func (p *partition) encodeTopics(w *wire.Writer) {
	var labels labelTable
	w.Count(len(p.topics))
	for _, id := range slices.Sorted(maps.Keys(p.topics)) {
		t := p.topics[id]
		labels.encode(w, t.label)
		w.Text(t.name)
		w.Text(t.route)
		w.Float(t.volume)
		t.series.Encode(w)
		t.alarm.Encode(w)
	}
	p.aliases.order.Encode(w, func(a *alias, w *wire.Writer) {
		w.Uint(uint64(a.from))
		w.Uint(uint64(a.into))
	})
}

func (p *partition) decodeTopics(r *wire.Reader) {
	var labels labelTable
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		t := &topic{label: labels.decode(r), name: r.Text(), route: r.Text(), volume: r.Float(), series: trend.DecodeSeries(r), alarm: trend.DecodeAlarm(r)}
		p.topics[t.label.ID] = t
	}
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		p.aliases.add(graph.ID(r.Uint()), graph.ID(r.Uint()))
	}
}

func (p *partition) encodeTrends(w *wire.Writer) {
	w.Float(p.traffic)
	p.times.Encode(w)
	p.timeline.Encode(w)
	p.events.Encode(w, (&labelTable{}).encodeEvent)
}

func (p *partition) decodeTrends(r *wire.Reader) {
	p.traffic, p.times = r.Float(), trend.DecodeClock(r)
	p.timeline, p.events = trend.DecodeTimeline(r), ring.Decode(r, keptEvents, (&labelTable{}).decodeEvent)
}

func (im *image) encodeRoutes(w *wire.Writer) { w.Bytes(im.routes.Encode()) }

// decodeRoutes spares a follower the work while the routes stay the same.
func (im *image) decodeRoutes(r *wire.Reader) {
	data := r.Bytes()
	if im.routing = im.previous; im.previous.Router != nil && xxh3.Hash128(data) == im.previous.digest {
		return
	}
	router, err := route.Decode(data)
	if err != nil {
		r.Failf("%w", err)
		return
	}
	im.routing = newRouting(router)
	im.routing.digest = xxh3.Hash128(data)
}

func (im *image) encodeDeliveries(w *wire.Writer) {
	var labels labelTable
	im.receipts.Encode(w, func(d *delivery.Receipt[Tags], w *wire.Writer) {
		delivery.EncodeKey(w, d.Key)
		labels.encodeTags(w, &d.Answer)
	})
}

func (im *image) decodeDeliveries(r *wire.Reader) {
	var labels labelTable
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		im.deliveries.Add(delivery.DecodeKey(r), labels.decodeTags(r))
	}
}
