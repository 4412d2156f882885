package nats

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"

	bt "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker/brokertest"
	"github.com/benthos-topics/benthos-topics/internal/natstest"
)

func openCache(t *testing.T, s *natstest.Server) service.Cache {
	conf, err := cacheSpec().ParseYAML(fmt.Sprintf("{urls: [%s], bucket: models, timeout: 1m}", s.URL()), nil)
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
