// Package kafka adds the kafka input and output.
//
// Delivery is at least once: a partition's committed offset never passes a
// record that the output has not acknowledged, and the output succeeds only
// once all in-sync replicas have a record.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

const (
	fieldTLS       = "tls"
	fieldSASL      = "sasl"
	fieldMechanism = "mechanism"
	fieldUser      = "user"
	fieldPassword  = "password"
)

var addressesField = broker.Pattern{
	Name: "addresses", Form: regexp.MustCompile(`^[^\s,/]+$`), Allowed: "one host and port, such as 127.0.0.1:9092",
}

func topicField(name string) broker.Pattern {
	return broker.Pattern{Name: name, Form: topicForm, Allowed: "1 to 249 letters, digits, dots, _ and -"}
}

var topicForm = regexp.MustCompile(`^[\w.-]{1,249}$`)

func clientFields() []*service.ConfigField {
	return []*service.ConfigField{
		addressesField.ListField("Brokers of one cluster. The others are discovered.").Example([]string{"127.0.0.1:9092"}),
		service.NewTLSToggledField(fieldTLS),
		service.NewObjectField(fieldSASL,
			service.NewStringEnumField(fieldMechanism, "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512").
				Description("`PLAIN` sends the password as it is, so use it with `tls`."),
			service.NewStringField(fieldUser).Description("A user name."),
			service.NewStringField(fieldPassword).Description("The user's password.").Secret(),
		).Description("How to log in. For a client certificate see `tls`.").Optional().Advanced(),
	}
}

func clientOptions(conf *service.ParsedConfig, log *service.Logger) ([]kgo.Opt, error) {
	addresses, addressesErr := addressesField.ReadList(conf)
	tlsConfig, secure, tlsErr := conf.FieldTLSToggled(fieldTLS)
	if err := errors.Join(addressesErr, tlsErr); err != nil {
		return nil, err
	}
	options := []kgo.Opt{kgo.SeedBrokers(addresses...), kgo.ClientID("benthos-topics"), kgo.WithLogger(clientLog{log})}
	if secure {
		options = append(options, kgo.DialTLSConfig(tlsConfig))
	}
	if conf.Contains(fieldSASL) {
		mechanism, err := saslMechanism(conf)
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, kgo.ValidateOpts(options...)
}

func saslMechanism(conf *service.ParsedConfig) (sasl.Mechanism, error) {
	login, err := conf.FieldStringMap(fieldSASL)
	if err != nil {
		return nil, err
	}
	user, password := login[fieldUser], login[fieldPassword]
	switch strings.ToUpper(login[fieldMechanism]) { // lint ignores the case of an option
	case "PLAIN":
		return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism(), nil
	}
	return nil, fmt.Errorf("sasl.mechanism is %q, but must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512", login[fieldMechanism])
}

// dial returns a client that has reached a broker and logged in.
func dial(ctx context.Context, options ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, err
	}
	if err := client.Ping(ctx); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

// clientLog shows the failures that the client retries by itself, which would
// otherwise look like a quiet topic.
type clientLog struct{ log *service.Logger }

func (clientLog) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (l clientLog) Log(_ kgo.LogLevel, text string, keysAndValues ...any) {
	l.log.Warnf("%s %v", text, keysAndValues)
}
