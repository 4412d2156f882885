// Package replica carries a model from its one learner to any number of followers, through a
// key-value cache that all can reach.
//
// The snapshot is one value. A small head beside it says who wrote it and when, so that polling
// is cheap. Caches have no compare-and-swap, so the guard against two learners is best effort:
// each reads the head before it writes.
package replica

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/benthos-topics/benthos-topics/internal/store"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// ErrNone says that nothing has been published.
var ErrNone = errors.New("no snapshot has been published")

// ErrDamaged says that a cache has a key, but will never be able to give its value.
var ErrDamaged = errors.New("the stored value is damaged")

// A Cache holds values by key. Get returns [ErrNone] for a key that it lacks, and may return [ErrDamaged].
type Cache interface {
	Get(ctx context.Context, key string) ([]byte, error)
	Set(ctx context.Context, key string, value []byte) error
}

// A Channel is the place in a cache of one model.
type Channel struct {
	Cache Cache
	Key   string
}

// A version tells one published snapshot from every other.
type version struct {
	learner  uint64 // random for each run
	revision uint64
}

// covers reports whether other is v, or an earlier snapshot of the same learner. A replicated cache
// can answer with one of those after it has answered with v.
func (v version) covers(other version) bool {
	return other.learner == v.learner && other.revision <= v.revision
}

// A value is the head if it has no model, and otherwise the snapshot.
type value struct {
	version
	time  time.Time
	model []byte
}

var sections = []store.Codec[*value]{{
	Name: "published", Version: 1,
	Encode: func(v *value, w *wire.Writer) {
		w.Fixed(v.learner)
		w.Uint(v.revision)
		w.Int(v.time.UnixMilli())
		w.Bytes(v.model)
	},
	Decode: func(v *value, r *wire.Reader) {
		*v = value{version{r.Fixed(), r.Uint()}, time.UnixMilli(r.Int()), r.Bytes()}
	},
}}

func (c Channel) headKey() string { return c.Key + ".head" }

func (c Channel) get(ctx context.Context, key string) (v value, err error) {
	data, err := c.Cache.Get(ctx, key)
	if err != nil {
		return v, fmt.Errorf("key %q: %w", key, err)
	}
	snapshot, err := store.Unmarshal(data)
	if err == nil {
		err = store.Decode(&v, sections, snapshot)
	}
	if err != nil {
		return v, fmt.Errorf("key %q: %w", key, err)
	}
	return v, nil
}

func (c Channel) set(ctx context.Context, key string, v value) error {
	return c.Cache.Set(ctx, key, store.Encode(&v, sections).Marshal())
}

// Fetch returns the published model.
func (c Channel) Fetch(ctx context.Context) ([]byte, error) {
	v, err := c.get(ctx, c.Key)
	return v.model, err
}
