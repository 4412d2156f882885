package kafka

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	bt "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker/brokertest"
)

// cluster has the topic tickets, which the group taggers reads.
type cluster struct {
	*kfake.Cluster
	t      testing.TB
	client *kgo.Client
}

func start(t testing.TB, partitions int32, options ...kfake.Opt) cluster {
	fake, err := kfake.NewCluster(append(options, kfake.SeedTopics(partitions, "tickets"))...)
	bt.Must(t, err)
	t.Cleanup(fake.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...))
	bt.Must(t, err)
	t.Cleanup(client.Close)
	return cluster{fake, t, client}
}

func serve(t *testing.T, partitions int32, options ...kfake.Opt) cluster {
	t.Parallel()
	return start(t, partitions, options...)
}

func (c cluster) component(fields ...string) string {
	return fmt.Sprintf("kafka: {addresses: [%q], %s}", c.ListenAddrs()[0], strings.Join(fields, ", "))
}

func (c cluster) reader(fields ...string) string {
	return c.component(append(fields, "topics: [tickets], consumer_group: taggers")...)
}

func (c cluster) writer(fields ...string) string {
	return c.component(append(fields, "topic: tickets")...)
}

// fill spreads numbered messages over the partitions.
func (c cluster) fill(n int) {
	bt.Must(c.t, bt.Write(c.t, c.writer("key: '${! content() }'")).Send(bt.Numbered(0, n)...))
}

func (c cluster) committed() (sum int64) {
	offsets, _ := kadm.NewClient(c.client).FetchOffsets(c.t.Context(), "taggers")
	offsets.Each(func(o kadm.OffsetResponse) { sum += max(o.At, 0) })
	return sum
}

func inBothModes(t *testing.T, test func(t *testing.T, c cluster, mode string)) {
	t.Parallel()
	for name, mode := range map[string]string{"group": "partitions: []", "fixed": "partitions: [0]"} {
		t.Run(name, func(t *testing.T) { test(t, serve(t, 1), mode) })
	}
}

func TestTagsTravelAsHeaders(t *testing.T) {
	c := serve(t, 1)
	msg, want := bt.Tagged()
	msg.MetaSetMut("kafka_key", "customer 7")
	bt.Must(t, bt.Write(t, c.writer("metadata: {exclude_prefixes: [secret]}")).Send(msg))

	c.client.AddConsumeTopics("tickets")
	if headers := c.client.PollFetches(t.Context()).Records()[0].Headers; len(headers) != len(want) {
		t.Errorf("got headers %s, want %v", headers, want)
	}
	got := bt.Meta(bt.Read(t, c.reader(), nil).Await(1)[0])
	maps.Copy(want, map[string]string{
		"kafka_topic": "tickets", "kafka_partition": "0", "kafka_offset": "0", "kafka_key": "customer 7", "delivery_id": got["delivery_id"],
	})
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestACommitNeverPassesARejectedMessage(t *testing.T) {
	inBothModes(t, func(t *testing.T, c cluster, mode string) {
		c.fill(100)
		var healed atomic.Bool
		var ids sync.Map
		read := bt.Read(t, c.reader(mode, "batch_size: 10"), func(batch service.MessageBatch) error {
			if bt.Body(batch[0]) != "30" {
				return nil
			}
			id := bt.Meta(batch[0])["delivery_id"]
			if first, _ := ids.LoadOrStore("30", id); first != id {
				t.Errorf("%s came again as %s", first, id)
			}
			if healed.Load() {
				return nil
			}
			return errors.New("full")
		})
		read.Await(90)
		bt.Eventually(t, "the first batches are committed", func() bool { return c.committed() >= 30 })
		time.Sleep(commitPeriod)
		if got := c.committed(); got != 30 {
			t.Errorf("committed %d, want 30", got)
		}
		healed.Store(true)
		bt.ExactlyOnce(t, 100, read)
		if got := c.committed(); got != 100 {
			t.Errorf("committed %d, want 100", got)
		}
	})
}

func TestAShutdownHandsTheRestToTheNextReader(t *testing.T) {
	inBothModes(t, func(t *testing.T, c cluster, mode string) {
		c.fill(2000)
		config := c.reader(mode, "batch_size: 10")
		first := bt.Read(t, config, func(service.MessageBatch) error { time.Sleep(20 * time.Millisecond); return nil })
		first.Await(50)
		first.Stop()
		bt.ExactlyOnce(t, 2000, first, bt.Read(t, config, nil))
	})
}

func TestRebalancesInMidStreamLoseAndRepeatNothing(t *testing.T) {
	c := serve(t, 6)
	const total = 20000
	c.fill(total)
	var batches atomic.Int64
	var hurry atomic.Bool
	uneven := func(service.MessageBatch) error {
		if hurry.Load() {
			return nil
		}
		n := batches.Add(1)
		time.Sleep(time.Duration(n%5) * 40 * time.Millisecond) // so batches finish out of order
		if n%7 == 0 && n < 40 {
			return errors.New("full")
		}
		return nil
	}
	first := bt.Read(t, c.reader("batch_size: 10"), uneven)
	first.Await(100)
	second := bt.Read(t, c.reader("batch_size: 10"), uneven)
	second.Await(100)
	first.Stop()
	hurry.Store(true)
	bt.ExactlyOnce(t, total, first, second)
	if got := c.committed(); got != total {
		t.Errorf("committed %d, want %d", got, total)
	}
}

func TestFixedPartitionsSpreadOverReaders(t *testing.T) {
	c := serve(t, 3)
	c.fill(300)
	one, rest := bt.Read(t, c.reader("partitions: [1]"), nil), bt.Read(t, c.reader("partitions: [0, 2]"), nil)
	bt.ExactlyOnce(t, 300, one, rest)
	for _, msg := range one.Await(1) {
		if got := bt.Meta(msg)["kafka_partition"]; got != "1" {
			t.Fatalf("read partition %s", got)
		}
	}
	if got := c.committed(); got != 300 {
		t.Errorf("committed %d, want 300", got)
	}
	bt.Read(t, c.reader("partitions: [3]"), nil).AwaitLog("topic tickets has only 0 to 2")
	bt.Read(t, c.component("topics: [tikets], consumer_group: g"), nil).AwaitLog("topic tikets: UNKNOWN_TOPIC")
}

func TestATopicCreatedAgainGivesNewIDs(t *testing.T) {
	inBothModes(t, func(t *testing.T, c cluster, mode string) {
		stamp := time.Now()
		produce := func() {
			c.client.PurgeTopicsFromClient("tickets")
			bt.Must(t, c.client.ProduceSync(t.Context(), &kgo.Record{Topic: "tickets", Timestamp: stamp}).FirstErr())
		}
		write, read := bt.Write(t, c.writer()), bt.Read(t, c.reader(mode), nil)
		produce()
		bt.Must(t, write.Send(bt.Message("before")))
		bt.Eventually(t, "both are committed", func() bool { return c.committed() == 2 })
		bt.Must(t, errors.Join(c.DeleteTopic("tickets"), c.CreateTopic("tickets", 1, nil)))
		produce()
		bt.Eventually(t, "the output follows", func() bool { return write.Send(bt.Message("after")) == nil })
		ids := map[string]bool{}
		for _, msg := range read.Await(4) {
			ids[bt.Meta(msg)["delivery_id"]] = true
		}
		if len(ids) != 4 {
			t.Errorf("got ids %v, want 4", ids)
		}
	})
}

func TestBothEndsOutliveABroker(t *testing.T) {
	c := serve(t, 3)
	write, read := bt.Write(t, c.writer("key: '${! content() }'")), bt.Read(t, c.reader(), nil)
	bt.Must(t, write.Send(bt.Numbered(0, 100)...))
	read.Await(100)
	bt.Must(t, c.MoveTopicPartition("tickets", 0, 2))
	bt.Must(t, write.Send(bt.Numbered(100, 200)...))
	read.Await(200)
	bt.Must(t, c.RemoveNode(2))
	bt.Must(t, write.Send(bt.Numbered(200, 300)...))
	bt.Eventually(t, "all is read", func() bool { return len(bt.Count(read)) == 300 })
	c.Close() // and they stop without any
}

func TestAbortedRecordsAreSkipped(t *testing.T) {
	c := serve(t, 1)
	producer, err := kgo.NewClient(kgo.SeedBrokers(c.ListenAddrs()...), kgo.TransactionalID("desk"), kgo.DefaultProduceTopic("tickets"))
	bt.Must(t, err)
	defer producer.Close()
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		bt.Must(t, producer.BeginTransaction())
		bt.Must(t, producer.ProduceSync(t.Context(), kgo.StringRecord(fmt.Sprint("committed: ", end))).FirstErr())
		bt.Must(t, producer.EndTransaction(t.Context(), end))
	}
	if taken := bt.Read(t, c.reader(), nil).Await(1); len(taken) != 1 || bt.Body(taken[0]) != "committed: true" {
		t.Errorf("took %d messages, first %s", len(taken), bt.Body(taken[0]))
	}
}

func TestAMessageThatIsRefusedFailsAlone(t *testing.T) {
	c := serve(t, 1, kfake.BrokerConfigs(map[string]string{"message.max.bytes": "2000"}))
	var noise strings.Builder
	for range 400 {
		noise.WriteString(rand.Text())
	}
	write := bt.WriteWithFallback(t, c.component(`topic: '${! @to.or("tickets") }'`))
	bt.Must(t, write.Send(
		bt.Message("first"),
		bt.Message(noise.String(), "why", "MESSAGE_TOO_LARGE"),
		bt.Message(strings.Repeat("x", 2<<20), "why", "MESSAGE_TOO_LARGE"),
		bt.Message("", "to", "lost cards", "why", `topic has "lost cards"`),
		bt.Message("", "to", "missing", "why", "UNKNOWN_TOPIC"),
		bt.Message("last"),
	))
	for _, msg := range write.Await(4) {
		if meta := bt.Meta(msg); meta["why"] == "" || !strings.Contains(meta["fallback_error"], meta["why"]) {
			t.Errorf("refused with %q, want %q", meta["fallback_error"], meta["why"])
		}
	}
	write.AwaitLog("MESSAGE_TOO_LARGE")
	bt.ExactlyOnce(t, 2, bt.Read(t, c.reader(), nil))
}

func TestTLSAndSASL(t *testing.T) {
	t.Parallel()
	certFile, keyFile := bt.Certificate(t)
	cert, err := tls.LoadX509KeyPair(certFile, keyFile)
	bt.Must(t, err)
	trusted := x509.NewCertPool()
	trusted.AddCert(cert.Leaf)
	secure := bt.MutualTLS(certFile, keyFile)
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			c := serve(t, 1, kfake.EnableSASL(), kfake.Superuser(mechanism, "ann", "right"),
				kfake.TLS(&tls.Config{Certificates: []tls.Certificate{cert}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}))
			login := "sasl: {mechanism: " + mechanism + ", user: ann, password: "
			bt.Must(t, bt.Write(t, c.writer(secure, login+"right}")).Send(bt.Message("hello")))
			bt.Read(t, c.reader(secure, login+"right}"), nil).Await(1)
			bt.Read(t, c.reader(secure, login+"wrong}"), nil).AwaitLog("Failed to connect")
			bt.Read(t, c.reader("tls: {enabled: true}", login+"right}"), nil).AwaitLog("unknown authority")
		})
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	c := serve(t, 1)
	const in, out = "output: {drop: {}}\ninput:\n  ", "input: {generate: {mapping: root = 1}}\noutput:\n  "
	for config, why := range map[string]string{
		in + c.component("topics: [], consumer_group: g"):             "topics is empty",
		in + c.component(`topics: ["a,b"], consumer_group: g`):        `topics has "a,b"`,
		in + c.component(`topics: [a], consumer_group: ""`):           `consumer_group has ""`,
		in + c.reader("partitions: [0, -1]"):                          "partitions has -1",
		in + c.reader("sasl: {mechanism: md5, user: a, password: b}"): "md5",
		out + c.component("topic: lost cards"):                        `"lost cards", but must be`,
		out + c.writer("max_message_bytes: 1"):                        "max_message_bytes is 1",
	} {
		bt.Refused(t, config, why)
	}
}

func BenchmarkPipeline(b *testing.B) {
	bt.Benchmark(b, func(b *testing.B) bt.Route {
		c := start(b, 4, kfake.SeedTopics(4, "tagged"))
		return bt.Route{Feed: c.writer(), Input: c.reader(), Output: c.component("topic: tagged"), Stored: func() (n int) {
			for _, partition := range c.PartitionInfos("tagged") {
				n += int(partition.HighWatermark)
			}
			return n
		}}
	})
}
