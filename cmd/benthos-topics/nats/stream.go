package nats

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

const fieldCreateStream = "create_stream"

var (
	streamField   = nameField("stream")
	subjectsField = filterField("subjects")
	replicasField = broker.IntRange{Name: "replicas", Min: 1, Max: 5, Default: 1}
	maxAgeField   = broker.Duration{Name: "max_age"}
)

func nameField(name string) broker.Pattern {
	return broker.Pattern{
		Name:    name,
		Form:    regexp.MustCompile(`^[^\s.*>/\\]{1,255}$`),
		Allowed: "1 to 255 characters without white space, slashes, ., * or >",
	}
}

func filterField(name string) broker.Pattern {
	return broker.Pattern{
		Name:    name,
		Form:    regexp.MustCompile(`^([^\s.>]+\.)*([^\s.>]+|>)$`),
		Allowed: "a subject such as tickets.* or tickets.>, without white space or empty tokens",
	}
}

func createStreamField() *service.ConfigField {
	return service.NewObjectField(fieldCreateStream,
		subjectsField.ListField("The subjects that the stream stores.").Example([]string{"tickets.>"}),
		replicasField.Field("How many servers keep a copy."),
		maxAgeField.Field("How long a message is kept, read or not. `0s` is for ever.").Default("0s").Example("168h"),
	).Description("Create `stream`, on disk, if it is missing. A stream that exists is left as it is.").Optional()
}

// streamToCreate returns nil if the config defines no stream.
func streamToCreate(conf *service.ParsedConfig) (*jetstream.StreamConfig, error) {
	// The host fills an absent object with defaults, so only its subjects show that it is there.
	if subjects, _ := conf.FieldStringList(fieldCreateStream, subjectsField.Name); len(subjects) == 0 {
		return nil, nil
	}
	name, nameErr := streamField.Read(conf)
	conf = conf.Namespace(fieldCreateStream)
	subjects, subjectsErr := subjectsField.ReadList(conf)
	replicas, replicasErr := replicasField.Read(conf)
	maxAge, maxAgeErr := maxAgeField.Read(conf)
	return &jetstream.StreamConfig{Name: name, Subjects: subjects, Replicas: replicas, MaxAge: maxAge},
		errors.Join(nameErr, subjectsErr, replicasErr, maxAgeErr)
}

func ensureStream(ctx context.Context, js jetstream.JetStream, stream *jetstream.StreamConfig) error {
	if stream == nil {
		return nil
	}
	_, err := js.Stream(ctx, stream.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = js.CreateStream(ctx, *stream)
	}
	if err != nil {
		return fmt.Errorf("stream %s: %w", stream.Name, err)
	}
	return nil
}
