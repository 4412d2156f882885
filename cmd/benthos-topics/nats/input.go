package nats

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

var (
	durableField = nameField("durable")
	subjectField = filterField("subject")
	ackWaitField = broker.Duration{Name: "ack_wait", Min: 100 * time.Millisecond}
)

const (
	// The server's default of 1,000 is shared by all readers, and one reader fills it.
	maxAckPending = 1 << 16
	// Missed heartbeats are the only sign of a pull that was lost with its server.
	pullWait      = 5 * time.Second
	pullHeartbeat = time.Second
	// A rejected message waits one step longer each time, up to the limit.
	retryStep, maxRetrySteps = 250 * time.Millisecond, 120
)

func inputSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Categories("Services").
		Summary("Reads batches from a NATS JetStream stream through a durable pull consumer.").
		Description(`Inputs with the same `+"`durable`"+` share the messages. A message is acknowledged once the output has taken it, and kept from redelivery until then. One that the output rejects comes again after a growing delay, without limit.

Headers become metadata. The input adds `+"`delivery_id`"+`, which is the same on every redelivery of a stored message and differs for any other, `+"`nats_subject`, `nats_sequence` and `nats_deliveries`.").
		Fields(connectionFields()...).
		Fields(
			streamField.Field("The stream to read.").Example("TICKETS"),
			durableField.Field("The consumer, which holds the position in the stream. If it is missing it is created, and starts at the oldest message.").Example("taggers"),
			subjectField.Field("Read only the subjects that match. A consumer that exists must have the same filter.").Example("tickets.eu.>").Optional(),
			createStreamField(),
			broker.BatchSizeField(),
			ackWaitField.Field("How soon the messages of a reader that died go to another. It applies when the consumer is created, and does not limit how long a batch may take.").Default("30s").Advanced(),
		).
		Example("Start from an empty server", "The stream and the consumer are created on first use.", `
input:
  nats_jetstream:
    urls: [nats://127.0.0.1:4222]
    stream: TICKETS
    durable: taggers
    create_stream: { subjects: [tickets.>] }
`)
}

func init() {
	service.MustRegisterBatchInput("nats_jetstream", inputSpec(), newInput)
}

type input struct {
	log       *service.Logger
	conn      *connection
	stream    string
	create    *jetstream.StreamConfig
	wanted    jetstream.ConsumerConfig
	batchSize int

	consumer jetstream.Consumer // the host never calls Connect, ReadBatch and Close at once
	closing  chan struct{}
	held     sync.WaitGroup
}

func newInput(conf *service.ParsedConfig, res *service.Resources) (service.BatchInput, error) {
	conn, connErr := newConnection(conf, res.Logger())
	stream, streamErr := streamField.Read(conf)
	create, createErr := streamToCreate(conf)
	durable, durableErr := durableField.Read(conf)
	ackWait, ackWaitErr := ackWaitField.Read(conf)
	batchSize, batchSizeErr := broker.BatchSize.Read(conf)
	wanted := jetstream.ConsumerConfig{
		Durable: durable, AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait, MaxAckPending: maxAckPending,
	}
	var subjectErr error
	if conf.Contains(subjectField.Name) {
		wanted.FilterSubject, subjectErr = subjectField.Read(conf)
	}
	return &input{
		log: res.Logger(), conn: conn, stream: stream, create: create, wanted: wanted, batchSize: batchSize,
		closing: make(chan struct{}),
	}, errors.Join(connErr, streamErr, createErr, durableErr, ackWaitErr, batchSizeErr, subjectErr)
}

func (in *input) Connect(ctx context.Context) error {
	js, err := in.conn.jetStream()
	if err != nil {
		return err
	}
	if err := ensureStream(ctx, js, in.create); err != nil {
		return err
	}
	consumer, err := js.Consumer(ctx, in.stream, in.wanted.Durable)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = js.CreateConsumer(ctx, in.stream, in.wanted)
	}
	if err == nil {
		err = in.vet(consumer.CachedInfo().Config)
	}
	if err != nil {
		return fmt.Errorf("consumer %s of stream %s: %w", in.wanted.Durable, in.stream, err)
	}
	in.consumer = consumer
	return nil
}

// vet refuses a consumer that would lose messages or deliver the wrong ones.
func (in *input) vet(found jetstream.ConsumerConfig) error {
	switch {
	case found.AckPolicy != jetstream.AckExplicitPolicy:
		return fmt.Errorf("its policy is %v, but must be AckExplicit", found.AckPolicy)
	case found.HeadersOnly:
		return errors.New("it delivers headers only")
	case in.wanted.FilterSubject != "" && found.FilterSubject != in.wanted.FilterSubject:
		return fmt.Errorf("its filter is %q, but subject is %q: use another durable", found.FilterSubject, in.wanted.FilterSubject)
	case found.MaxDeliver > 0:
		in.log.Warnf("Consumer %s gives up on a message after %d deliveries", found.Durable, found.MaxDeliver)
	}
	return nil
}

func (in *input) ReadBatch(ctx context.Context) (service.MessageBatch, service.AckFunc, error) {
	received, err := in.pull(ctx)
	if err != nil {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		in.log.Warnf("Failed to pull from stream %s: %v", in.stream, err)
		// The host reconnects at once. That would spin on an error that lasts, and would race
		// with a server that is still deleting the stream.
		time.Sleep(reconnectWait)
		return nil, nil, service.ErrNotConnected
	}
	batch := make(service.MessageBatch, len(received))
	for i, msg := range received {
		if batch[i], err = toMessage(msg); err != nil {
			return nil, nil, err
		}
	}
	index, ackWait := batch.Index(), in.consumer.CachedInfo().Config.AckWait
	result := make(chan error, 1)
	in.held.Go(func() { in.hold(received, index, ackWait, result) })
	return batch, func(_ context.Context, err error) error {
		result <- err
		return nil
	}, nil
}

// pull takes what is waiting, or else the next message to arrive. It reads
// nothing ahead, because a message in the client's buffer cannot be kept alive.
func (in *input) pull(ctx context.Context) ([]jetstream.Msg, error) {
	size := in.batchSize
	if limit := in.consumer.CachedInfo().Config.MaxRequestBatch; limit > 0 {
		size = min(size, limit)
	}
	for ctx.Err() == nil {
		received, err := collect(in.consumer.FetchNoWait(size))
		if len(received) == 0 && err == nil {
			received, err = in.awaitOne(ctx)
		}
		if len(received) > 0 {
			return received, nil // an error that lasts ends the next pull
		}
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func (in *input) awaitOne(ctx context.Context) ([]jetstream.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	return collect(in.consumer.Fetch(1, jetstream.FetchContext(ctx), jetstream.FetchHeartbeat(pullHeartbeat)))
}

func collect(fetch jetstream.MessageBatch, err error) ([]jetstream.Msg, error) {
	if err != nil {
		return nil, err
	}
	var received []jetstream.Msg
	for msg := range fetch.Messages() {
		received = append(received, msg)
	}
	return received, fetch.Error()
}

func toMessage(received jetstream.Msg) (*service.Message, error) {
	stored, err := received.Metadata()
	if err != nil {
		return nil, err
	}
	msg := service.NewMessage(received.Data())
	for name, values := range received.Headers() {
		for _, value := range values {
			broker.ReadHeader(msg, name, value)
		}
	}
	// A stream that is created again repeats its sequence numbers, but not the times of storing.
	msg.MetaSetMut(broker.MetaDeliveryID, "nats:"+stored.Stream+
		":"+strconv.FormatUint(stored.Sequence.Stream, 10)+":"+strconv.FormatInt(stored.Timestamp.UnixNano(), 10))
	msg.MetaSetMut(broker.MetaNATSSubject, received.Subject())
	msg.MetaSetMut(broker.MetaNATSSequence, stored.Sequence.Stream)
	msg.MetaSetMut(broker.MetaNATSDeliveries, stored.NumDelivered)
	return msg, nil
}

// hold keeps a batch from being redelivered until its result is in. If the
// input closes first, the batch goes back at once for another reader.
func (in *input) hold(received []jetstream.Msg, index *service.Indexer, ackWait time.Duration, result chan error) {
	keepAlive := time.NewTicker(ackWait / 3)
	defer keepAlive.Stop()
	for {
		select {
		case <-keepAlive.C:
			in.tell(received, func(_ int, msg jetstream.Msg) error { return msg.InProgress() })
		case <-in.closing:
			if len(result) == 0 {
				in.tell(received, func(_ int, msg jetstream.Msg) error { return msg.Nak() })
				return
			}
		case err := <-result:
			rejected := broker.Rejected(index, err)
			in.tell(received, func(i int, msg jetstream.Msg) error {
				if rejected(i) {
					return retryLater(msg)
				}
				return msg.Ack()
			})
			return
		}
	}
}

func (in *input) tell(received []jetstream.Msg, reply func(int, jetstream.Msg) error) {
	for i, msg := range received {
		if err := reply(i, msg); err != nil {
			in.log.Warnf("Failed to answer for %d messages, which may be redelivered: %v", len(received)-i, err)
			return
		}
	}
}

func retryLater(msg jetstream.Msg) error {
	stored, err := msg.Metadata()
	if err != nil {
		return err
	}
	return msg.NakWithDelay(retryStep * time.Duration(min(stored.NumDelivered, maxRetrySteps)))
}

func (in *input) Close(context.Context) error {
	close(in.closing)
	in.held.Wait()
	in.conn.close()
	return nil
}
