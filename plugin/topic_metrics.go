package plugin

import (
	"io"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

// topicCounters count what one processor does. No label grows with the data.
type topicCounters struct {
	messages, routes, events, resets, redeliveries *service.MetricCounter
}

func newTopicCounters(m *service.Metrics) topicCounters {
	return topicCounters{
		messages: m.NewCounter("topic_messages", "status"), routes: m.NewCounter("topic_routed", "route"), events: m.NewCounter("topic_events", "type"),
		resets: m.NewCounter("topic_resets"), redeliveries: m.NewCounter("topic_redeliveries"),
	}
}

func (c topicCounters) count(results []model.Result) {
	var statuses [len(model.Statuses)]int64
	for i := range results {
		r := &results[i]
		if r.Err != nil {
			continue
		}
		if statuses[r.Status]++; r.Route != "" {
			c.routes.Incr(1, r.Route)
		}
		if r.Redelivered {
			c.redeliveries.Incr(1)
			continue
		}
		if r.Reset {
			c.resets.Incr(1)
		}
		if r.Extras != nil {
			for _, e := range r.Extras.Events {
				c.events.Incr(1, e.Type.String())
			}
		}
	}
	for status, n := range statuses {
		if n > 0 {
			c.messages.Incr(n, model.Statuses[status])
		}
	}
}

// reportGauges sets a model's gauges every second, so that they move while no message does.
func reportGauges(m *model.Model, metrics *service.Metrics) io.Closer {
	nodes, words := metrics.NewGauge("topic_nodes"), metrics.NewGauge("topic_lexicon_words")
	partitions, age := metrics.NewGauge("topic_partitions"), metrics.NewGauge("topic_snapshot_age_seconds")
	revision := metrics.NewGauge("topic_revision")
	return every(time.Second, func() {
		stats := m.Stats()
		nodes.Set(int64(stats.Topics))
		words.Set(int64(stats.Words))
		partitions.Set(int64(stats.Partitions))
		revision.Set(int64(stats.Revision))
		if !stats.SavedAt.IsZero() {
			age.Set(int64(time.Since(stats.SavedAt).Seconds()))
		}
	})
}

// A ticker runs work at once, at every interval, and a last time when it is closed.
type ticker struct {
	stop, done chan struct{}
}

func every(interval time.Duration, work func()) ticker {
	t := ticker{make(chan struct{}), make(chan struct{})}
	go func() {
		defer close(t.done)
		for ticks := time.Tick(interval); ; {
			work()
			select {
			case <-ticks:
			case <-t.stop:
				work()
				return
			}
		}
	}()
	return t
}

func (t ticker) Close() error {
	close(t.stop)
	<-t.done
	return nil
}
