package nats

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
	"github.com/benthos-topics/benthos-topics/internal/replica"
)

var (
	bucketField  = broker.Pattern{Name: "bucket", Form: regexp.MustCompile(`^[\w-]+$`), Allowed: "letters, digits, _ and -"}
	timeoutField = broker.Duration{Name: "timeout", Min: 100 * time.Millisecond}
)

// A chunk is missing for a moment if the object has been replaced, or the server that answered lags.
// It is missing for good if the writer lost its server, for the client then purges what it has sent.
const missingChunkTries, missingChunkWait = 20, 25 * time.Millisecond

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
		for misses := map[string]int{}; ; time.Sleep(missingChunkWait) {
			object, err := store.GetInfo(ctx, key)
			if err != nil {
				return err
			}
			if value, err = c.download(ctx, object); !errors.Is(err, jetstream.ErrMsgNotFound) {
				return err
			}
			if misses[object.NUID]++; misses[object.NUID] == missingChunkTries {
				return fmt.Errorf("%w: a chunk is missing", replica.ErrDamaged)
			}
		}
	})
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil, service.ErrKeyNotFound
	}
	return value, err
}

// download asks for an object's chunks one by one, by the names that NATS's ADR-20 specifies. The
// client's own Get creates a consumer each time, which a cluster can place on a server that is down.
func (c *cache) download(ctx context.Context, object *jetstream.ObjectInfo) (value []byte, err error) {
	js, err := c.conn.jetStream()
	if err != nil {
		return nil, err
	}
	stream, err := js.Stream(ctx, "OBJ_"+object.Bucket)
	if err != nil {
		return nil, err
	}
	chunks, next := jetstream.WithGetMsgSubject("$O."+object.Bucket+".C."+object.NUID), uint64(1)
	digest := sha256.New()
	for range object.Chunks {
		chunk, err := stream.GetMsg(ctx, next, chunks)
		if err != nil {
			return nil, err
		}
		digest.Write(chunk.Data)
		value, next = append(value, chunk.Data...), chunk.Sequence+1
	}
	if jetstream.GetObjectDigestValue(digest) != object.Digest {
		return nil, fmt.Errorf("%w: %w", replica.ErrDamaged, jetstream.ErrDigestMismatch)
	}
	return value, nil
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
