package replica

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/store"
)

// ErrSuperseded says that another learner has published a newer snapshot. It is final.
var ErrSuperseded = errors.New("another learner has published a newer snapshot, so this one has stopped publishing; " +
	"to take over from that snapshot, stop the other and restart this one with an empty state_dir")

// An idle learner renews the head this often, which shows that it is alive and its snapshot
// current, and replaces a snapshot that is lost or damaged.
const heartbeat = 10 * time.Second

// A Publisher publishes one model. It is not safe for concurrent use.
type Publisher struct {
	channel    Channel
	model      *model.Model
	id         uint64
	previous   *version // what the head said before our first write
	superseded bool
}

// NewPublisher returns a Publisher that has published nothing yet.
func NewPublisher(c Channel, m *model.Model) *Publisher {
	return &Publisher{channel: c, model: m, id: rand.Uint64()}
}

// Publish brings the channel up to date with the model.
func (p *Publisher) Publish(ctx context.Context) error {
	if p.superseded {
		return ErrSuperseded
	}
	revision := p.model.Stats().Revision
	head, err := p.channel.get(ctx, p.channel.headKey())
	switch {
	case errors.Is(err, ErrNone), errors.Is(err, ErrDamaged), errors.Is(err, store.ErrMagic), errors.Is(err, store.ErrChecksum):
	case err != nil:
		return err
	case head.learner != p.id:
		if p.superseded = head.revision > revision || p.previous != nil && !p.previous.covers(head.version); p.superseded {
			return ErrSuperseded
		}
	case head.revision == revision && time.Since(head.time) < heartbeat:
		return nil
	}
	if p.previous == nil {
		p.previous = new(head.version)
	}

	next := value{version: version{p.id, revision}, time: time.Now()}
	if head.version != next.version || !p.intact(ctx, next.version) {
		if next.model, next.revision, err = p.model.Export(); err != nil {
			return err
		}
		if err := p.channel.set(ctx, p.channel.Key, next); err != nil {
			return err
		}
	}
	next.model = nil
	return p.channel.set(ctx, p.channel.headKey(), next)
}

func (p *Publisher) intact(ctx context.Context, published version) bool {
	snapshot, err := p.channel.get(ctx, p.channel.Key)
	return err == nil && snapshot.version == published
}
