package nats

import (
	"bytes"
	"errors"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/redpanda-data/benthos/v4/public/service"

	bt "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker/brokertest"
	"github.com/benthos-topics/benthos-topics/internal/natstest"
	"github.com/benthos-topics/benthos-topics/internal/replica"
)

func openCache(t *testing.T, s *natstest.Server) service.Cache {
	return openCacheWith(t, "urls: ["+s.URL()+"], timeout: 1m")
}

func openCacheWith(t *testing.T, fields string) service.Cache {
	conf, err := cacheSpec().ParseYAML("{bucket: models, "+fields+"}", nil)
	bt.Must(t, err)
	c, err := newCache(conf, service.MockResources())
	bt.Must(t, err)
	t.Cleanup(func() { _ = c.Close(t.Context()) })
	return c
}

func TestCacheOperations(t *testing.T) {
	c, ctx := openCache(t, serve(t)), t.Context()
	const key = "any key: with.dots/and > signs"
	holds := func(want string, wantErr error) {
		t.Helper()
		if got, err := c.Get(ctx, key); string(got) != want || !errors.Is(err, wantErr) {
			t.Fatalf("got %q, %v; want %q, %v", got, err, want, wantErr)
		}
	}
	holds("", service.ErrKeyNotFound)
	bt.Must(t, c.Delete(ctx, key))
	bt.Must(t, c.Add(ctx, key, []byte("one"), nil))
	if err := c.Add(ctx, key, []byte("two"), nil); !errors.Is(err, service.ErrKeyAlreadyExists) {
		t.Errorf("a second add gave %v", err)
	}
	holds("one", nil)
	bt.Must(t, c.Set(ctx, key, nil, nil))
	holds("", nil)
	bt.Must(t, c.Delete(ctx, key))
	holds("", service.ErrKeyNotFound)
	bt.Must(t, c.Add(ctx, key, []byte("three"), nil))
	holds("three", nil)
}

func TestAValueIsWholeWhileItIsReplaced(t *testing.T) {
	s := serve(t)
	learner, tagger := openCache(t, s), openCache(t, s)
	const versions = 40
	value := func(version byte) []byte { return bytes.Repeat([]byte{version}, 3<<19) } // past the server's largest message
	bt.Must(t, learner.Set(t.Context(), "model", value(0), nil))
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() {
		for version := range byte(versions) {
			if err := learner.Set(t.Context(), "model", value(version+1), nil); err != nil {
				t.Error(err)
			}
		}
	})
	for seen := byte(0); seen < versions && !t.Failed(); {
		got, err := tagger.Get(t.Context(), "model")
		bt.Must(t, err)
		if seen = got[0]; !bytes.Equal(got, value(seen)) {
			t.Fatalf("version %d is damaged", seen)
		}
	}
}

func TestAServerThatIsDownIsNotAMissingKey(t *testing.T) {
	s := serve(t)
	early := openCache(t, s)
	bt.Must(t, early.Set(t.Context(), "model", []byte("kept"), nil))
	s.Kill()
	late := openCache(t, s)
	if _, err := late.Get(t.Context(), "model"); err == nil || errors.Is(err, service.ErrKeyNotFound) {
		t.Errorf("got %v, want a failure to connect", err)
	}
	s.Restart()
	for _, c := range []service.Cache{early, late} {
		bt.Eventually(t, "the value is back", func() bool {
			got, _ := c.Get(t.Context(), "model")
			return string(got) == "kept"
		})
	}
}

func TestEveryReadWorksWithOneServerOfThreeLost(t *testing.T) {
	t.Parallel()
	cluster := natstest.StartCluster(t)
	c, want := openCacheWith(t, "urls: ["+cluster.URLs()+"], replicas: 3, timeout: 2s"), bytes.Repeat([]byte("model"), 1<<16)
	bt.Eventually(t, "the value is stored", func() bool { return c.Set(t.Context(), "model", want, nil) == nil })
	cluster.Leader(cluster[0].JetStream(), "OBJ_models").Kill()
	bt.Eventually(t, "there is a new leader", func() bool { return c.Set(t.Context(), "other", nil, nil) == nil })
	for i := range 20 {
		if got, err := c.Get(t.Context(), "model"); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("read %d gave %d bytes and %v", i, len(got), err)
		}
	}
}

// The client leaves such an object when it loses its server just after a write.
func TestAnObjectWithoutItsChunksIsDamaged(t *testing.T) {
	s := serve(t)
	c, ctx := openCacheWith(t, "urls: ["+s.URL()+"], timeout: 5s"), t.Context()
	bt.Must(t, c.Set(ctx, "model", []byte("one"), nil))
	stream, err := s.JetStream().Stream(ctx, "OBJ_models")
	bt.Must(t, err)
	bt.Must(t, stream.Purge(ctx, jetstream.WithPurgeSubject("$O.models.C.>")))
	if _, err := c.Get(ctx, "model"); !errors.Is(err, replica.ErrDamaged) {
		t.Errorf("got %v", err)
	}
	bt.Must(t, c.Set(ctx, "model", []byte("two"), nil))
	if got, err := c.Get(ctx, "model"); string(got) != "two" {
		t.Errorf("after a new write, got %q and %v", got, err)
	}
}
