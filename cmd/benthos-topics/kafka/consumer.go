package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	commitPeriod = time.Second
	// With no broker, closing waits this long up to three times, and the host allows 15 s.
	commitTimeout = 3 * time.Second
	// How long a rebalance waits for batches in flight; the group allows a minute.
	handOverTimeout = 10 * time.Second
)

// source says what to read. With no fixed partitions the group assigns them.
type source struct {
	group  string
	topics []string
	fixed  []int32
}

// consumer is one client and the commits of what it has read.
type consumer struct {
	source
	log    *service.Logger
	client *kgo.Client
	ledger *ledger

	// committing keeps commits in order, and ahead of giving up a partition.
	committing sync.Mutex
	running    context.Context
	stop       context.CancelFunc
	committer  sync.WaitGroup
}

func newConsumer(ctx context.Context, from source, options []kgo.Opt, log *service.Logger) (*consumer, error) {
	c := &consumer{source: from, log: log, ledger: newLedger()}
	c.running, c.stop = context.WithCancel(context.Background())
	assignment, err := c.assignment(ctx, options)
	if err == nil {
		c.client, err = kgo.NewClient(slices.Concat(options, assignment, []kgo.Opt{
			kgo.FetchIsolationLevel(kgo.ReadCommitted()),
			kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
			kgo.KeepRetryableFetchErrors(), // or a topic that was created again is silent for a while
		})...)
	}
	if err != nil {
		c.stop()
		return nil, err
	}
	c.committer.Go(func() {
		for {
			select {
			case <-time.After(commitPeriod):
				c.commit(c.client)
			case <-c.running.Done():
				return
			}
		}
	})
	return c, nil
}

// assignment checks that the topics exist, and returns the options that read them.
func (c *consumer) assignment(ctx context.Context, options []kgo.Opt) ([]kgo.Opt, error) {
	client, err := dial(ctx, options...)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	topics, err := admin.ListTopics(ctx, c.topics...)
	if err != nil {
		return nil, err
	}
	for name, topic := range topics {
		if topic.Err != nil {
			return nil, fmt.Errorf("topic %s: %w", name, topic.Err)
		}
		if n := len(topic.Partitions); len(c.fixed) > 0 && int(slices.Max(c.fixed)) >= n {
			return nil, fmt.Errorf("partitions has %d, but topic %s has only 0 to %d", slices.Max(c.fixed), name, n-1)
		}
	}
	if len(c.fixed) == 0 {
		return []kgo.Opt{
			kgo.ConsumerGroup(c.group), kgo.ConsumeTopics(c.topics...), kgo.DisableAutoCommit(),
			kgo.BlockRebalanceOnPoll(), // until what was polled is in the ledger
			kgo.OnPartitionsRevoked(c.handOver), kgo.OnPartitionsLost(c.giveUp),
		}, nil
	}

	committed, err := admin.FetchOffsets(ctx, c.group)
	if err = errors.Join(err, committed.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("offsets of group %s: %w", c.group, err)
	}
	starts := map[string]map[int32]kgo.Offset{}
	for _, topic := range c.topics {
		starts[topic] = map[int32]kgo.Offset{}
		for _, number := range c.fixed {
			start := kgo.NewOffset().AtStart()
			if found, ok := committed.Lookup(topic, number); ok && found.At >= 0 {
				start = kgo.NewOffset().At(found.At).WithEpoch(found.LeaderEpoch)
			}
			starts[topic][number] = start
		}
	}
	return []kgo.Opt{kgo.ConsumePartitions(starts)}, nil
}

// handOver lets the next owner start where this one ends.
func (c *consumer) handOver(ctx context.Context, client *kgo.Client, revoked partitions) {
	patience, cancel := context.WithTimeout(c.running, handOverTimeout)
	defer cancel()
	c.ledger.await(patience, revoked)
	if c.running.Err() == nil { // else close has committed
		c.commit(client)
	}
	c.giveUp(ctx, client, revoked)
}

func (c *consumer) giveUp(_ context.Context, _ *kgo.Client, lost partitions) {
	c.committing.Lock()
	defer c.committing.Unlock()
	c.ledger.forget(func(id partitionID) bool { return slices.Contains(lost[id.topic], id.number) })
}

func (c *consumer) commit(client *kgo.Client) {
	c.committing.Lock()
	defer c.committing.Unlock()
	due := c.ledger.due()
	if len(due) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	send := commitAsMember
	if len(c.fixed) > 0 {
		send = c.commitFromOutside
	}
	if err := send(ctx, client, due); err != nil {
		c.log.Warnf("Failed to commit the offsets of group %s, so messages may be read again: %v", c.group, err)
		return
	}
	c.ledger.markCommitted(due)
}

func commitAsMember(ctx context.Context, client *kgo.Client, due offsets) (err error) {
	client.CommitOffsetsSync(ctx, due, func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, failure error) {
		if err = failure; err != nil {
			return
		}
		for _, topic := range response.Topics {
			for _, partition := range topic.Partitions {
				err = cmp.Or(err, kerr.ErrorForCode(partition.ErrorCode))
			}
		}
	})
	return err
}

// commitFromOutside stores offsets without joining, which Kafka allows while the group has no members.
func (c *consumer) commitFromOutside(ctx context.Context, client *kgo.Client, due offsets) error {
	var request kadm.Offsets
	for topic, numbers := range due {
		for number, offset := range numbers {
			request.AddOffset(topic, number, offset.Offset, offset.Epoch)
		}
	}
	return kadm.NewClient(client).CommitAllOffsets(ctx, c.group, request)
}

func (c *consumer) close() {
	c.stop()
	c.committer.Wait()
	c.commit(c.client)
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	_ = c.client.LeaveGroupContext(ctx) // else the group notices when the session ends
	c.client.Close()
}
