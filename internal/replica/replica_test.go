package replica

import (
	"context"
	"errors"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/sample"
)

type mapCache struct {
	values map[string][]byte
	down   error
}

func (c *mapCache) Get(_ context.Context, key string) ([]byte, error) {
	switch value, found := c.values[key]; {
	case c.down != nil:
		return nil, c.down
	case !found:
		return nil, ErrNone
	case value == nil:
		return nil, ErrDamaged
	default:
		return value, nil
	}
}

func (c *mapCache) Set(_ context.Context, key string, value []byte) error {
	if c.down == nil {
		c.values[key] = value
	}
	return c.down
}

func tag(m *model.Model, body string, learn bool) model.Result {
	results := make([]model.Result, 1)
	m.Tag([]model.Message{{Body: []byte(body), Learn: learn}}, results)
	return results[0]
}

func setUp(t testing.TB) (*mapCache, Channel, *model.Model, *Follower) {
	t.Helper()
	settings, _ := model.Defaults("default")
	follower := model.NewFollower(settings)
	settings.Routes = []model.Route{{Name: "post", Examples: []model.Example{{Body: []byte("parcel lost")}}}}
	learner, err := model.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	cache := &mapCache{values: map[string][]byte{}}
	channel := Channel{cache, "m"}
	return cache, channel, learner, &Follower{Channel: channel, Model: follower}
}

func TestAFollowerGivesTheLearnersTagsThroughFaults(t *testing.T) {
	cache, channel, learner, f := setUp(t)
	publisher, ctx := NewPublisher(channel, learner), t.Context()
	if err := f.Follow(ctx); !errors.Is(err, ErrNone) {
		t.Fatalf("an empty cache gives %v", err)
	}
	want := tag(learner, "parcel lost", true)
	if _, err := learner.Edit(model.Edit{Action: model.Rename, Topic: want.Label.ID, Text: "Lost"}); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(publisher.Publish(ctx), f.Follow(ctx)); err != nil {
		t.Fatal(err)
	}
	tag(learner, "card declined", true)
	for _, fault := range []func(){
		func() { cache.down = errors.New("down") },
		func() { cache.down = nil; _ = publisher.Publish(ctx); cache.values["m"][40] ^= 1 },
	} {
		fault()
		err, got := f.Follow(ctx), tag(f.Model, "parcel lost", false)
		if err == nil || got.Label == nil || got.Label.ID != want.Label.ID || got.Label.Name() != "Lost" || got.Route != "post" {
			t.Errorf("got %v and %+v", err, got)
		}
	}
	tag(learner, "card declined", true)
	if err := errors.Join(publisher.Publish(ctx), f.Follow(ctx)); err != nil || tag(f.Model, "card declined", false).Status != model.Joined {
		t.Errorf("the follower did not catch up: %v", err)
	}
	if err := tag(f.Model, "card stolen", true).Err; !errors.Is(err, model.ErrRefused) {
		t.Errorf("teaching a follower gives %v", err)
	}
}

func TestOnlyTheNewestLearnerPublishes(t *testing.T) {
	_, channel, first, _ := setUp(t)
	_, _, stale, _ := setUp(t)
	old, ctx := NewPublisher(channel, first), t.Context()
	tag(first, "parcel lost", true)
	if err := old.Publish(ctx); err != nil {
		t.Fatal(err)
	}
	if err := NewPublisher(channel, stale).Publish(ctx); !errors.Is(err, ErrSuperseded) {
		t.Errorf("a learner that is behind gets %v", err)
	}
	published, _ := channel.Fetch(ctx)
	successor, err := model.OpenFrom("", published, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := NewPublisher(channel, successor).Publish(ctx); err != nil || tag(successor, "parcel lost", true).Status != model.Joined {
		t.Fatalf("a successor gets %v", err)
	}
	tag(first, "card declined", true)
	if err := old.Publish(ctx); !errors.Is(err, ErrSuperseded) {
		t.Errorf("a replaced learner gets %v", err)
	}
}

func TestAnIdleLearnerRepairsItsSnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, channel, learner, f := setUp(t)
		publisher, ctx := NewPublisher(channel, learner), t.Context()
		tag(learner, "parcel lost", true)
		if err := publisher.Publish(ctx); err != nil {
			t.Fatal(err)
		}
		cache.values["m"][40] ^= 1
		time.Sleep(heartbeat)
		if err := errors.Join(publisher.Publish(ctx), f.Follow(ctx)); err != nil || tag(f.Model, "parcel lost", false).Status != model.Joined {
			t.Errorf("a new follower has no model: %v", err)
		}
	})
}

func TestALearnerReplacesAHeadThatTheCacheHasLost(t *testing.T) {
	cache, channel, learner, f := setUp(t)
	publisher, ctx := NewPublisher(channel, learner), t.Context()
	if err := publisher.Publish(ctx); err != nil {
		t.Fatal(err)
	}
	cache.values[channel.headKey()] = nil
	tag(learner, "parcel lost", true)
	if err := errors.Join(publisher.Publish(ctx), f.Follow(ctx)); err != nil || tag(f.Model, "parcel lost", false).Status != model.Joined {
		t.Errorf("the follower has no new model: %v", err)
	}
}

func TestALaggingReplicaOfTheCacheMisleadsNobody(t *testing.T) {
	cache, channel, learner, f := setUp(t)
	first, restarted, ctx := NewPublisher(channel, learner), NewPublisher(channel, learner), t.Context()
	if err := first.Publish(ctx); err != nil {
		t.Fatal(err)
	}
	lagging := maps.Clone(cache.values)
	tag(learner, "parcel lost", true)
	if err := errors.Join(first.Publish(ctx), f.Follow(ctx), restarted.Publish(ctx)); err != nil {
		t.Fatal(err)
	}
	cache.values = lagging
	if err := f.Follow(ctx); err != nil || tag(f.Model, "parcel lost", false).Status != model.Joined {
		t.Errorf("the follower went back to an older snapshot: %v", err)
	}
	if err := restarted.Publish(ctx); err != nil {
		t.Errorf("the learner took its own past for a rival: %v", err)
	}
}

// BenchmarkSnapshot times what one snapshot of a full model costs the learner and each follower.
func BenchmarkSnapshot(b *testing.B) {
	_, _, learner, f := setUp(b)
	stream := sample.New(1)
	stream.Subjects, stream.Novelty = 600, 0.05
	for range 200_000 {
		body, _ := stream.Next()
		tag(learner, body, true)
	}
	snapshot, _, _ := learner.Export()
	measure := func(name string, step func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := step(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(snapshot))/1e6, "MB")
		})
	}
	measure("export", func() error { _, _, err := learner.Export(); return err })
	measure("adopt", func() error { return f.Model.Adopt(snapshot) })
}
