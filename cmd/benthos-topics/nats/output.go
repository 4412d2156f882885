package nats

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

const fieldSubject = "subject"

const publishTimeout = 5 * time.Second

func outputSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Categories("Services").
		Summary("Publishes batches to NATS JetStream, and waits until a stream has stored each message.").
		Description("Metadata travels as headers, and a message's error as the header `benthos_error`. A message that cannot be stored fails alone, with the cause in the log: the input sends it again, or a `fallback` output takes it.").
		Fields(connectionFields()...).
		Fields(
			service.NewInterpolatedStringField(fieldSubject).
				Description("The subject. An interpolation stays within its token: white space and `"+reservedInToken+"` are percent-encoded, and an empty token becomes `_`. If the subject is one interpolation, its dots separate tokens.").
				Example(`tagged.${! @topic_route.or("none") }`).
				LintRule(`root = if !this.contains("${!") && !this.re_match("""^[^\s.*>$%]+(\.[^\s.*>$%]+)*$""") {
  ["subject is %q, but its tokens must not be empty or hold white space or any of %s".format(this, "`+reservedInToken+`")]
}`),
			streamField.Field("The name for `create_stream`. The subject alone decides which stream stores a message.").Optional(),
			createStreamField(),
		).
		Fields(broker.OutputFields()...).
		LintRule(`root = if (this.create_stream.subjects.or([]).length() > 0) != this.exists("stream") { ["stream and create_stream must be set together"] }`).
		Example("A subject for each route", "A message that the server can never take goes to a file.", `
output:
  fallback:
    - nats_jetstream:
        urls: [nats://127.0.0.1:4222]
        subject: tagged.${! @topic_route.or("none") }
        stream: TAGGED
        create_stream: { subjects: [tagged.*] }
    - file: { path: unsent.jsonl }
`)
}

func init() {
	broker.MustRegisterOutput("nats_jetstream", outputSpec(), newOutput)
}

type output struct {
	log     *service.Logger
	conn    *connection
	create  *jetstream.StreamConfig
	subject subjectTemplate
	headers *service.MetadataExcludeFilter
}

func newOutput(conf *service.ParsedConfig, headers *service.MetadataExcludeFilter, log *service.Logger) (*output, error) {
	conn, connErr := newConnection(conf, log)
	create, createErr := streamToCreate(conf)
	template, templateErr := conf.FieldString(fieldSubject)
	subject, subjectErr := parseSubject(template)
	return &output{log: log, conn: conn, create: create, subject: subject, headers: headers},
		errors.Join(connErr, createErr, templateErr, subjectErr)
}

func (out *output) Connect(ctx context.Context) error {
	js, err := out.conn.jetStream()
	if err != nil {
		return err
	}
	return ensureStream(ctx, js, out.create)
}

func (out *output) WriteBatch(ctx context.Context, batch service.MessageBatch) error {
	js, err := out.conn.jetStream()
	if err != nil {
		return service.ErrNotConnected
	}
	outcomes := make([]error, len(batch))
	futures := make([]jetstream.PubAckFuture, len(batch))
	for i, msg := range batch {
		futures[i], outcomes[i] = out.publish(js, msg)
	}
	var streamMissing bool
	for i, future := range futures {
		if future == nil {
			continue
		}
		select {
		case <-future.Ok():
		case err := <-future.Err():
			if errors.Is(err, nats.ErrDisconnected) {
				return service.ErrNotConnected // the host holds the batch until Connect succeeds
			}
			streamMissing = streamMissing || errors.Is(err, jetstream.ErrNoStreamResponse)
			outcomes[i] = publishError(future.Msg(), err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if streamMissing {
		if err := ensureStream(ctx, js, out.create); err != nil {
			out.log.Warnf("Failed to check %v", err)
		}
	}
	return broker.BatchError(batch, outcomes)
}

func (out *output) publish(js jetstream.JetStream, msg *service.Message) (jetstream.PubAckFuture, error) {
	subject, subjectErr := out.subject.expand(msg)
	body, bodyErr := msg.AsBytes()
	if err := errors.Join(subjectErr, bodyErr); err != nil {
		return nil, err
	}
	outgoing := &nats.Msg{Subject: subject, Data: body, Header: nats.Header{}}
	broker.WriteHeaders(msg, out.headers, func(name, value string) {
		if name == "Status" && len(body) == 0 {
			name = "status" // readers would take the message for a server's notice
		}
		outgoing.Header.Add(headerName(name), value) // the client turns line breaks into spaces
	})
	future, err := js.PublishMsgAsync(outgoing)
	if err != nil {
		return nil, publishError(outgoing, err)
	}
	return future, nil
}

func publishError(msg *nats.Msg, err error) error {
	return fmt.Errorf("publishing %d bytes to %s: %w", msg.Size(), msg.Subject, err)
}

func (out *output) Close(context.Context) error {
	out.conn.close()
	return nil
}
