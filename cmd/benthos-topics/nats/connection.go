// Package nats adds the nats_jetstream input and output and the
// nats_object_store cache.
//
// Delivery is at least once: the input acknowledges a message only after the
// output has, and the output succeeds only once a stream has stored it. Each
// component has one connection, which it keeps up until it is closed. Streams,
// consumers and buckets are created when missing and never changed.
package nats

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

const (
	fieldTLS             = "tls"
	fieldAuth            = "auth"
	fieldUser            = "user"
	fieldPassword        = "password"
	fieldToken           = "token"
	fieldCredentialsFile = "credentials_file"
)

const (
	reconnectWait = 250 * time.Millisecond
	// With the client's two missed pings, a server that vanished is noticed in 15 s.
	pingInterval = 5 * time.Second
	flushTimeout = 2 * time.Second
)

var urlsField = broker.Pattern{Name: "urls", Form: regexp.MustCompile(`\S`), Allowed: "a server's address, such as nats://127.0.0.1:4222"}

func connectionFields() []*service.ConfigField {
	return []*service.ConfigField{
		urlsField.ListField("Servers of one cluster. The others are discovered.").
			Example([]string{"nats://127.0.0.1:4222"}),
		service.NewTLSToggledField(fieldTLS),
		service.NewObjectField(fieldAuth,
			service.NewStringField(fieldUser).Description("A user name.").Default(""),
			service.NewStringField(fieldPassword).Description("The user's password.").Default("").Secret(),
			service.NewStringField(fieldToken).Description("A token.").Default("").Secret(),
			service.NewStringField(fieldCredentialsFile).Description("A `.creds` file with a user's JWT and seed.").Default(""),
		).Description("How to log in. For a client certificate see `tls`.").Advanced(),
	}
}

// connection is dialled on first use, so that a component starts while the
// servers are down. From then on the client reconnects by itself.
type connection struct {
	urls    string
	options []nats.Option

	mu sync.Mutex
	js jetstream.JetStream
}

func newConnection(conf *service.ParsedConfig, log *service.Logger) (*connection, error) {
	urls, urlsErr := urlsField.ReadList(conf)
	tlsConfig, secure, tlsErr := conf.FieldTLSToggled(fieldTLS)
	auth, authErr := conf.FieldStringMap(fieldAuth)
	if err := errors.Join(urlsErr, tlsErr, authErr); err != nil {
		return nil, err
	}
	options := []nats.Option{
		nats.Name("benthos-topics"),
		nats.UserInfo(auth[fieldUser], auth[fieldPassword]),
		nats.Token(auth[fieldToken]),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectWait),
		nats.PingInterval(pingInterval),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Errorf("%v", err) }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warnf("Lost the connection to NATS: %v", err)
			}
		}),
	}
	if secure {
		options = append(options, nats.Secure(tlsConfig))
	}
	if file := auth[fieldCredentialsFile]; file != "" {
		options = append(options, nats.UserCredentials(file))
	}
	return &connection{urls: strings.Join(urls, ","), options: options}, nil
}

// jetStream returns a client that is connected at this moment.
func (c *connection) jetStream() (jetstream.JetStream, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.js == nil || c.js.Conn().IsClosed() {
		conn, err := nats.Connect(c.urls, c.options...)
		if err != nil {
			return nil, err
		}
		// The batches in flight bound the pending publishes, so the client need not.
		js, err := jetstream.New(conn,
			jetstream.WithPublishAsyncTimeout(publishTimeout), jetstream.WithPublishAsyncMaxPending(math.MaxInt))
		if err != nil {
			conn.Close()
			return nil, err
		}
		c.js = js
	}
	if conn := c.js.Conn(); !conn.IsConnected() {
		return nil, errors.Join(nats.ErrConnectionReconnecting, conn.LastError())
	}
	return c.js, nil
}

// close waits for the server to take what was sent, the last acknowledgements above all.
func (c *connection) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.js == nil {
		return
	}
	if conn := c.js.Conn(); conn.IsConnected() {
		_ = conn.FlushTimeout(flushTimeout) // a lost acknowledgement only means a redelivery
	}
	c.js.CleanupPublisher()
	c.js.Conn().Close()
}
