package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

const (
	fieldTopic = "topic"
	fieldKey   = "key"
)

// The default is that of the client, just under a broker's message.max.bytes.
var maxMessageBytesField = broker.IntRange{Name: "max_message_bytes", Min: 1024, Max: 64 << 20, Default: 1000012}

func outputSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Categories("Services").
		Summary("Writes batches to Kafka, and waits until all in-sync replicas have each message.").
		Description("Metadata travels as headers, and a message's error as the header `benthos_error`. While the brokers are down the output waits. A message that they refuse fails alone, with the cause in the log: the input sends it again, or a `fallback` output takes it.").
		Fields(clientFields()...).
		Fields(
			service.NewInterpolatedStringField(fieldTopic).
				Description("The topic, which must exist.").
				Example("tagged").Example(`tagged-${! @topic_route.or("none") }`).
				LintRule(fmt.Sprintf(`root = if !this.contains("${!") && !this.re_match(%q) { ["topic is %%q, but must be %s".format(this)] }`,
					topicForm, topicField(fieldTopic).Allowed)),
			service.NewInterpolatedStringField(fieldKey).
				Description("The key, which chooses the partition as Java clients do. By default a record read from Kafka keeps its key. Empty means none.").
				Example(`${! @topic_id.or("") }`).Default(`${! @kafka_key.or("") }`),
			maxMessageBytesField.Field("The most bytes in a record, or in records sent together, before compression. Raise it with the topic's `max.message.bytes`.").Advanced(),
		).
		Fields(broker.OutputFields()...).
		Example("A partition for each topic found", "Messages about one subject stay together and in order.", `
output:
  kafka:
    addresses: [127.0.0.1:9092]
    topic: tagged
    key: ${! @topic_id.or("") }
`)
}

func init() {
	broker.MustRegisterOutput("kafka", outputSpec(), newOutput)
}

type output struct {
	options    []kgo.Opt
	topic, key *service.InterpolatedString
	headers    *service.MetadataExcludeFilter

	client *kgo.Client // set once, before the first write; it reconnects by itself
}

func newOutput(conf *service.ParsedConfig, headers *service.MetadataExcludeFilter, log *service.Logger) (*output, error) {
	options, optionsErr := clientOptions(conf, log)
	topic, topicErr := conf.FieldInterpolatedString(fieldTopic)
	key, keyErr := conf.FieldInterpolatedString(fieldKey)
	maxBytes, maxBytesErr := maxMessageBytesField.Read(conf)
	if err := errors.Join(optionsErr, topicErr, keyErr, maxBytesErr); err != nil {
		return nil, err
	}
	if name, static := topic.Static(); static {
		if err := topicField(fieldTopic).Check(name); err != nil {
			return nil, err
		}
	}
	// Without the cancellation, a shutdown would wait for brokers that are down.
	options = append(options, kgo.ProducerBatchMaxBytes(int32(maxBytes)), kgo.AllowIdempotentProduceCancellation())
	return &output{options: options, topic: topic, key: key, headers: headers}, nil
}

func (out *output) Connect(ctx context.Context) (err error) {
	out.client, err = dial(ctx, out.options...)
	return err
}

func (out *output) WriteBatch(ctx context.Context, batch service.MessageBatch) error {
	outcomes := out.produce(ctx, batch)
	for i, err := range outcomes {
		// A broker refuses all the records that travelled with the one at fault.
		if len(batch) > 1 && isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.CorruptMessage) {
			outcomes[i] = out.produce(ctx, batch[i:i+1])[0]
		}
	}
	return broker.BatchError(batch, outcomes)
}

// produce returns the outcome of each message.
func (out *output) produce(ctx context.Context, batch service.MessageBatch) []error {
	outcomes := make([]error, len(batch))
	records := make([]*kgo.Record, 0, len(batch))
	position := make(map[*kgo.Record]int, len(batch)) // results come in the order of completion
	var checked string
	for i, msg := range batch {
		record, err := out.toRecord(msg)
		if err == nil && (record.Topic != checked || checked == "") {
			err = topicField(fieldTopic).Check(record.Topic)
		}
		if outcomes[i] = err; err == nil {
			records, position[record], checked = append(records, record), i, record.Topic
		}
	}
	unknown := map[string]bool{}
	for _, result := range out.client.ProduceSync(ctx, records...) {
		if result.Err == nil {
			continue
		}
		record := result.Record
		outcomes[position[record]] = fmt.Errorf("writing %d bytes to topic %s: %w", len(record.Value), record.Topic, result.Err)
		if isAny(result.Err, kerr.UnknownTopicID, kerr.UnknownTopicOrPartition) {
			unknown[record.Topic] = true
		}
	}
	// The client would remember them for ever, and refuse one that was created again.
	out.client.PurgeTopicsFromProducing(slices.Collect(maps.Keys(unknown))...)
	return outcomes
}

func (out *output) toRecord(msg *service.Message) (*kgo.Record, error) {
	topic, topicErr := out.topic.TryString(msg)
	key, keyErr := out.key.TryBytes(msg)
	body, bodyErr := msg.AsBytes()
	record := &kgo.Record{Topic: topic, Value: body}
	if len(key) > 0 {
		record.Key = key
	}
	broker.WriteHeaders(msg, out.headers, func(name, value string) {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
	})
	return record, errors.Join(topicErr, keyErr, bodyErr)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func (out *output) Close(context.Context) error {
	if out.client != nil {
		out.client.Close()
	}
	return nil
}
