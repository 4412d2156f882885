//go:build unix

package imap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2/imapclient"
	_ "github.com/redpanda-data/benthos/v4/public/components/pure"
	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benthos-topics/benthos-topics/internal/mail"
)

// config returns the fields of an input for a user, over TLS unless more says otherwise.
func (d *dovecot) config(port int, username, stateDir, more string) string {
	return fmt.Sprintf(`{address: %q, username: %s, password: %s, state_dir: %q, tls: {root_cas_file: %q}, %s}`,
		loopback(port), username, testPassword, stateDir, filepath.Join(d.dir, "cert.pem"), more)
}

func build(t *testing.T, config string) (*input, error) {
	parsed, err := spec().ParseYAML(config, nil)
	require.NoError(t, err)
	in, err := newInput(parsed, service.MockResources())
	if err == nil {
		t.Cleanup(in.end)
	}
	return in, err
}

func connect(t *testing.T, config string) *input {
	in, err := build(t, config)
	require.NoError(t, err)
	require.NoError(t, in.Connect(t.Context()))
	return in
}

type delivery struct {
	subjects, ids []string
	ack           func()
}

func read(t *testing.T, in *input) delivery {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	batch, ack, err := in.ReadBatch(ctx)
	require.NoError(t, err)
	got := delivery{ack: func() { require.NoError(t, ack(t.Context(), nil)) }}
	for _, message := range batch {
		id, _ := message.MetaGet(metaDeliveryID)
		got.subjects, got.ids = append(got.subjects, subjectOf(message)), append(got.ids, id)
	}
	return got
}

func subjectOf(message *service.Message) string {
	raw, _ := message.AsBytes()
	parsed, err := mail.Parse(raw)
	if err != nil {
		return errors.Join(message.GetError(), err).Error()
	}
	return parsed.Subject
}

// run starts a real stream, and returns the subjects that reach its output.
func run(t *testing.T, config string, output func() error) func() string {
	builder := service.NewStreamBuilder()
	require.NoError(t, builder.SetLoggerYAML("level: off"))
	require.NoError(t, builder.AddInputYAML("imap: "+config))
	subjects := make(chan string, 100)
	require.NoError(t, builder.AddConsumerFunc(func(_ context.Context, message *service.Message) error {
		subjects <- subjectOf(message)
		return output()
	}))
	stream, err := builder.Build()
	require.NoError(t, err)
	go func() { assert.NoError(t, stream.Run(context.Background())) }()
	t.Cleanup(func() { assert.NoError(t, stream.StopWithin(time.Minute)) })
	return func() string {
		select {
		case subject := <-subjects:
			return subject
		case <-time.After(time.Minute):
			return "nothing came"
		}
	}
}

func accept() error { return nil }

func TestAgainstDovecot(t *testing.T) {
	t.Parallel()
	d := startDovecot(t, "")

	t.Run("a restart resumes at the first message not acknowledged", func(t *testing.T) {
		config := d.config(d.tlsPort, "resume", t.TempDir(), "")
		in := connect(t, config)
		var deliveries []delivery
		for _, subject := range []string{"a", "b", "c"} {
			d.deliver("resume", "INBOX", subject)
			deliveries = append(deliveries, read(t, in))
		}
		deliveries[2].ack()
		deliveries[0].ack()
		in.end()

		in = connect(t, config)
		again := read(t, in)
		assert.Equal(t, []string{"b", "c"}, again.subjects)
		assert.Equal(t, []string{deliveries[1].ids[0], deliveries[2].ids[0]}, again.ids)
		assert.NotEqual(t, again.ids[0], again.ids[1])
		assert.NotContains(t, again.ids[0], testPassword)
		again.ack()
		in.end()

		in = connect(t, config)
		d.deliver("resume", "INBOX", "d")
		assert.Equal(t, []string{"d"}, read(t, in).subjects)
		assert.Equal(t, 4, d.unseen("resume"), "the mailbox is left as it was")
	})

	t.Run("a backlog comes in order, in batches", func(t *testing.T) {
		var want, got []string
		for i := range 40 {
			want = append(want, strconv.Itoa(i))
		}
		d.deliver("backlog", "INBOX", want...)
		in := connect(t, d.config(d.plainPort, "backlog", "", "security: starttls"))
		for range 2 {
			got = append(got, read(t, in).subjects...)
		}
		assert.Equal(t, want, got)
	})

	t.Run("mark_seen waits for the acknowledgement", func(t *testing.T) {
		in := connect(t, d.config(d.plainPort, "marks", "", "security: none, mark_seen: true"))
		for range 2 {
			d.deliver("marks", "INBOX", "a")
			got := read(t, in)
			assert.Equal(t, 1, d.unseen("marks"))
			got.ack()
			assert.Equal(t, 0, d.unseen("marks"))
		}
	})

	t.Run("a renumbered mailbox is read from the start", func(t *testing.T) {
		const mailbox = "Rückfragen"
		config := d.config(d.tlsPort, "renumber", t.TempDir(), "mailbox: "+mailbox)
		d.as("renumber", func(c *imapclient.Client) { require.NoError(t, c.Create(mailbox, nil).Wait()) })
		d.deliver("renumber", mailbox, "old 1", "old 2")
		in := connect(t, config)
		old := read(t, in)
		old.ack()
		in.end()

		d.as("renumber", func(c *imapclient.Client) {
			require.NoError(t, c.Delete(mailbox).Wait())
			require.NoError(t, c.Create(mailbox, nil).Wait())
		})
		d.deliver("renumber", mailbox, "new")
		got := read(t, connect(t, config))
		assert.Equal(t, []string{"new"}, got.subjects)
		assert.NotContains(t, old.ids, got.ids[0])
	})

	t.Run("oversized mail is an error and reading goes on", func(t *testing.T) {
		d.deliver("large", "INBOX", "before")
		// In a Maildir, W= in the name gives the size that the server reports.
		name := fmt.Sprintf("mail/large/Maildir/new/1.test,W=%d", mail.MaxSize+1)
		d.write(name, []byte("Subject: large\n\n"))
		in := connect(t, d.config(d.tlsPort, "large", "", ""))
		assert.Equal(t, []string{"before"}, read(t, in).subjects)
		assert.Contains(t, read(t, in).subjects[0], "UID=2: "+mail.ErrTooLarge.Error())
		d.deliver("large", "INBOX", "after")
		assert.Equal(t, []string{"after"}, read(t, in).subjects)
	})

	t.Run("IDLE announces mail, and a rejected message comes again", func(t *testing.T) {
		var calls atomic.Int32
		next := run(t, d.config(d.tlsPort, "idle", "", "poll_interval: 1h"), func() error {
			if calls.Add(1) == 1 {
				return errors.New("the output is down")
			}
			return nil
		})
		d.deliver("idle", "INBOX", "a")
		assert.Equal(t, "a", next())
		assert.Equal(t, "a", next())
		d.deliver("idle", "INBOX", "b")
		assert.Equal(t, "b", next())
	})

	t.Run("a failure to connect names its cause", func(t *testing.T) {
		const login = `{address: %q, username: ann, state_dir: "", %s}`
		for cause, config := range map[string]string{
			"certificate":                fmt.Sprintf(login, loopback(d.tlsPort), "password: secret"),
			"security: tls":              fmt.Sprintf(login, loopback(d.plainPort), "password: secret"),
			"logging in as ann":          fmt.Sprintf(login, loopback(d.plainPort), "password: wrong, security: none"),
			`opening the mailbox "Nope"`: d.config(d.tlsPort, "ann", "", "mailbox: Nope"),
		} {
			in, err := build(t, config)
			require.NoError(t, err)
			assert.ErrorContains(t, in.Connect(t.Context()), cause)
		}
	})
}

func TestPollsAndReconnects(t *testing.T) {
	t.Parallel()
	d := startDovecot(t, "imap_capability = IMAP4rev1") // no IDLE
	next := run(t, d.config(d.tlsPort, "ann", "", "poll_interval: 1s"), accept)
	for _, subject := range []string{"a", "b"} {
		d.deliver("ann", "INBOX", subject)
		assert.Equal(t, subject, next())
	}
	d.stop()
	d.start()
	d.deliver("ann", "INBOX", "c")
	assert.Equal(t, "c", next())
}

func TestBadSettingsFailLintAndStartUp(t *testing.T) {
	for want, fields := range map[string]string{
		"a host and a port": `address: localhost`,
		"1s or more":        `address: "localhost:993", poll_interval: 10ms`,
		"ssl":               `address: "localhost:993", security: ssl`,
	} {
		config := fmt.Sprintf(`{username: a, password: b, state_dir: "", %s}`, fields)
		assert.ErrorContains(t, service.NewStreamBuilder().AddInputYAML("imap: "+config), want)
		_, err := build(t, config)
		assert.ErrorContains(t, err, want)
	}
}

func TestDamagedPlaceStopsStartUp(t *testing.T) {
	config := fmt.Sprintf(`{address: "localhost:993", username: a, password: b, state_dir: %q}`, t.TempDir())
	in, err := build(t, config)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(in.place.path, []byte("{"), 0o600))
	_, err = build(t, config)
	assert.ErrorContains(t, err, in.place.path+" is damaged")
}
