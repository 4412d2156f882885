package nats

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

var (
	bucketField  = broker.Pattern{Name: "bucket", Form: regexp.MustCompile(`^[\w-]+$`), Allowed: "letters, digits, _ and -"}
	timeoutField = broker.Duration{Name: "timeout", Min: 100 * time.Millisecond}
)

// How long a download runs before, and between, checks that its object is still there.
const replacedCheck = 250 * time.Millisecond

func cacheSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Categories("Services").
		Summary("Keeps values of any size, such as a model's snapshot, in a NATS JetStream object store.").
		Description("A reader gets a whole value, checked against its SHA-256 digest, also while it is being replaced. The cache connects on first use, so a pipeline starts while the servers are down. Values do not expire: a TTL is ignored. `add` looks and then writes, so two that race can both succeed.").
		Fields(connectionFields()...).
		Fields(
			bucketField.Field("The bucket, which is created if it is missing.").Example("topic-models"),
			replicasField.Field("How many servers keep a copy of a bucket that this cache creates."),
			timeoutField.Field("The longest that one operation may take.").Default("10s").Advanced(),
		).
		Example("A replicated store", "It stays available while any two of three servers are up.", `
cache_resources:
  - label: models
    nats_object_store:
      urls: [nats://127.0.0.1:4222]
      bucket: topic-models
      replicas: 3
`)
}

func init() {
	service.MustRegisterCache("nats_object_store", cacheSpec(), newCache)
}

type cache struct {
	conn    *connection
	bucket  jetstream.ObjectStoreConfig
	timeout time.Duration
}

func newCache(conf *service.ParsedConfig, res *service.Resources) (service.Cache, error) {
	conn, connErr := newConnection(conf, res.Logger())
	bucket, bucketErr := bucketField.Read(conf)
	replicas, replicasErr := replicasField.Read(conf)
	timeout, timeoutErr := timeoutField.Read(conf)
	return &cache{conn: conn, bucket: jetstream.ObjectStoreConfig{Bucket: bucket, Replicas: replicas}, timeout: timeout},
		errors.Join(connErr, bucketErr, replicasErr, timeoutErr)
}

// with looks the bucket up for each operation. That costs a round trip, and
// leaves nothing to go stale when the bucket is deleted.
func (c *cache) with(ctx context.Context, operation func(context.Context, jetstream.ObjectStore) error) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	js, err := c.conn.jetStream()
	if err != nil {
		return err
	}
	store, err := js.ObjectStore(ctx, c.bucket.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		store, err = js.CreateObjectStore(ctx, c.bucket)
	}
	if err != nil {
		return fmt.Errorf("bucket %s: %w", c.bucket.Bucket, err)
	}
	return operation(ctx, store)
}

func (c *cache) Get(ctx context.Context, key string) (value []byte, err error) {
	err = c.with(ctx, func(ctx context.Context, store jetstream.ObjectStore) error {
		for {
			if value, err = download(ctx, store, key); !errors.Is(err, errReplaced) {
				return err
			}
		}
	})
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil, service.ErrKeyNotFound
	}
	return value, err
}

var errReplaced = errors.New("the object was replaced")

// download reads an object once. A writer purges the old chunks, and the
// client then fails the digest, or waits for them until its deadline.
func download(ctx context.Context, store jetstream.ObjectStore, key string) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	object, err := store.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	reading, _ := object.Info() // its error is the one that Read returns
	replaced := func() bool {
		current, err := store.GetInfo(ctx, key, jetstream.GetObjectInfoShowDeleted())
		return err == nil && (current.NUID != reading.NUID || current.Deleted)
	}

	var value []byte
	done := make(chan error, 1)
	go func() {
		defer object.Close()
		var err error
		value, err = io.ReadAll(object)
		done <- err
	}()
	for {
		select {
		case err := <-done:
			if err == nil {
				return value, nil
			}
			if replaced() {
				return nil, errReplaced
			}
			return nil, err
		case <-time.After(replacedCheck):
			if replaced() {
				return nil, errReplaced
			}
		}
	}
}

func (c *cache) Set(ctx context.Context, key string, value []byte, _ *time.Duration) error {
	return c.with(ctx, func(ctx context.Context, store jetstream.ObjectStore) error {
		_, err := store.PutBytes(ctx, key, value)
		return err
	})
}

func (c *cache) Add(ctx context.Context, key string, value []byte, _ *time.Duration) error {
	return c.with(ctx, func(ctx context.Context, store jetstream.ObjectStore) error {
		_, err := store.GetInfo(ctx, key)
		if err == nil {
			return service.ErrKeyAlreadyExists
		}
		if errors.Is(err, jetstream.ErrObjectNotFound) {
			_, err = store.PutBytes(ctx, key, value)
		}
		return err
	})
}

func (c *cache) Delete(ctx context.Context, key string) error {
	return c.with(ctx, func(ctx context.Context, store jetstream.ObjectStore) error {
		if err := store.Delete(ctx, key); !errors.Is(err, jetstream.ErrObjectNotFound) {
			return err
		}
		return nil
	})
}

func (c *cache) Close(context.Context) error {
	c.conn.close()
	return nil
}
