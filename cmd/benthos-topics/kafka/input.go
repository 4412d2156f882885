package kafka

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"sync"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

const fieldPartitions = "partitions"

var (
	topicsField = topicField("topics")
	groupField  = broker.Pattern{Name: "consumer_group", Form: regexp.MustCompile(`\S`), Allowed: "a name"}
)

func inputSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Categories("Services").
		Summary("Reads batches from Kafka, as a member of a consumer group or from fixed partitions.").
		Description(`A partition is committed, every second and at a rebalance or shutdown, up to the oldest message that the output has not taken. A rejected message is sent again without limit. A partition with no committed offset starts at its oldest record. Records of aborted transactions are skipped.

Headers become metadata. The input adds `+"`delivery_id`"+`, which is the same on every redelivery of a stored record and differs for any other, `+"`kafka_topic`, `kafka_partition`, `kafka_offset` and, if the record has one, `kafka_key`.").
		Fields(clientFields()...).
		Fields(
			topicsField.ListField("The topics to read, which must exist.").Example([]string{"tickets"}),
			groupField.Field("The group that holds the offsets. Its members share the partitions.").Example("taggers"),
			service.NewIntListField(fieldPartitions).
				Description("Read just these partitions of each topic, so that a learner always sees the same ones. The input then keeps its offsets in `consumer_group` without joining it. Inputs that share such a group must all have fixed partitions, and different ones.").
				Example([]int{0, 1}).Default([]int{}).
				LintRule(`root = if this.type() == "number" && this < 0 { ["partitions has %v, but they count from 0".format(this)] }`),
			broker.BatchSizeField(),
		).
		Example("One of two learners", "The other reads partitions 2 and 3.", `
input:
  kafka:
    addresses: [127.0.0.1:9092]
    topics: [tickets]
    consumer_group: learners
    partitions: [0, 1]
`)
}

func init() {
	service.MustRegisterBatchInput("kafka", inputSpec(), newInput)
}

type input struct {
	log       *service.Logger
	options   []kgo.Opt
	source    source
	batchSize int

	mu       sync.Mutex // the retry wrapper reads ahead, so a read may still be ending at Close
	consumer *consumer
}

func newInput(conf *service.ParsedConfig, res *service.Resources) (service.BatchInput, error) {
	options, optionsErr := clientOptions(conf, res.Logger())
	topics, topicsErr := topicsField.ReadList(conf)
	group, groupErr := groupField.Read(conf)
	numbers, numbersErr := conf.FieldIntList(fieldPartitions)
	batchSize, batchSizeErr := broker.BatchSize.Read(conf)
	if err := errors.Join(optionsErr, topicsErr, groupErr, numbersErr, batchSizeErr); err != nil {
		return nil, err
	}
	from := source{group: group, topics: topics}
	for _, n := range numbers {
		if n < 0 || n > math.MaxInt32 {
			return nil, fmt.Errorf("partitions has %d, but they count from 0 to %d", n, math.MaxInt32)
		}
		from.fixed = append(from.fixed, int32(n))
	}
	// Kafka cannot redeliver one record, so rejected ones are retried from memory.
	return service.AutoRetryNacksBatched(&input{log: res.Logger(), options: options, source: from, batchSize: batchSize}), nil
}

func (in *input) Connect(ctx context.Context) (err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.disconnect()
	in.consumer, err = newConsumer(ctx, in.source, in.options, in.log)
	return err
}

func (in *input) ReadBatch(ctx context.Context) (service.MessageBatch, service.AckFunc, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.consumer != nil && ctx.Err() == nil {
		batch, runs, err := in.poll(ctx)
		if err != nil {
			return nil, nil, err
		}
		if ledger := in.consumer.ledger; len(batch) > 0 {
			return batch, func(_ context.Context, err error) error {
				if err == nil {
					ledger.finish(runs)
				}
				return nil
			}, nil
		}
	}
	return nil, nil, context.Canceled
}

func (in *input) poll(ctx context.Context) (batch service.MessageBatch, runs []*run, err error) {
	c := in.consumer
	fetches := c.client.PollRecords(ctx, in.batchSize)
	defer c.client.AllowRebalance()
	fetches.EachError(func(topic string, partition int32, failure error) {
		switch {
		case ctx.Err() != nil:
		case errors.Is(failure, kerr.UnknownTopicID):
			// A client never follows a topic that was created again, and the old offsets mean nothing in it.
			in.log.Warnf("Topic %s was deleted", topic)
			c.ledger.forget(func(id partitionID) bool { return id.topic == topic })
			err = service.ErrNotConnected
		default:
			in.log.Warnf("Failed to read partition %d of topic %q: %v", partition, topic, failure)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	batch = make(service.MessageBatch, 0, fetches.NumRecords())
	for _, fetch := range fetches {
		for _, topic := range fetch.Topics {
			idPrefix := "kafka:" + topic.Topic + ":" + base64.RawURLEncoding.EncodeToString(topic.TopicID[:])
			for _, partition := range topic.Partitions {
				if len(partition.Records) > 0 {
					runs = append(runs, c.ledger.begin(partition.Records))
				}
				for _, record := range partition.Records {
					batch = append(batch, toMessage(record, idPrefix))
				}
			}
		}
	}
	return batch, runs, nil
}

func toMessage(record *kgo.Record, idPrefix string) *service.Message {
	msg := service.NewMessage(record.Value)
	for _, header := range record.Headers {
		broker.ReadHeader(msg, header.Key, string(header.Value))
	}
	// A topic that is created again repeats its offsets. It has a new id, but
	// before Kafka 3.1 a fetch does not say so, and the timestamp has to do.
	id := append(make([]byte, 0, 128), idPrefix...)
	for _, n := range [...]int64{int64(record.Partition), record.Offset, record.Timestamp.UnixMilli()} {
		id = strconv.AppendInt(append(id, ':'), n, 10)
	}
	msg.MetaSetMut(broker.MetaDeliveryID, string(id))
	msg.MetaSetMut(broker.MetaKafkaTopic, record.Topic)
	msg.MetaSetMut(broker.MetaKafkaPartition, int64(record.Partition))
	msg.MetaSetMut(broker.MetaKafkaOffset, record.Offset)
	if record.Key != nil {
		msg.MetaSetMut(broker.MetaKafkaKey, string(record.Key))
	}
	return msg
}

func (in *input) Close(context.Context) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.disconnect()
	return nil
}

func (in *input) disconnect() {
	if in.consumer != nil {
		in.consumer.close()
		in.consumer = nil
	}
}
