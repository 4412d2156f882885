// Package imap registers the imap input.
//
// Every message of the mailbox is delivered at least once: the place on disk
// passes a message only when it and all before it have been acknowledged. The
// mailbox is opened read-only, and changed only by mark_seen.
package imap

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/mail"
)

const (
	fieldAddress      = "address"
	fieldUsername     = "username"
	fieldPassword     = "password"
	fieldMailbox      = "mailbox"
	fieldSecurity     = "security"
	fieldTLS          = "tls"
	fieldMarkSeen     = "mark_seen"
	fieldPollInterval = "poll_interval"
	fieldStateDir     = "state_dir"

	metaDeliveryID = "delivery_id"
	metaMailbox    = "imap_mailbox"
	metaUID        = "imap_uid"

	addressRule = "it must be a host and a port, such as imap.example.com:993"
	pollRule    = "it must be a duration of 1s or more"
)

func spec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Categories("Network").
		Summary("Reads the raw messages of an IMAP mailbox, oldest first, and then each new one as it arrives.").
		Description(`The mailbox is left as it was found: nothing is marked, moved or deleted unless `+"`mark_seen`"+` is set. The input remembers its place on disk once a message is acknowledged, so a restart neither skips mail nor reads it all again. A rejected message is retried, and a lost connection is opened again after a pause that grows to five minutes.

If the server renumbers the mailbox (its UIDVALIDITY changes), the input logs a warning and reads it from the start.

Each message has the metadata `+"`imap_mailbox`, `imap_uid` and `delivery_id`"+`. The last is the same for every delivery of a message, so `+"`topic_graph`"+` learns it once. `+
			fmt.Sprintf("A message over %d MiB is not downloaded and arrives empty, with an error.", mail.MaxSize>>20)).
		Fields(
			service.NewStringField(fieldAddress).
				Description("The server's host and port.").
				Example("imap.example.com:993").
				LintRule(`root = if !this.re_match("^[^/ ]+:[0-9]+$") { [ "address is %q; `+addressRule+`".format(this) ] }`),
			service.NewStringField(fieldUsername).
				Description("The account to log in to."),
			service.NewStringField(fieldPassword).
				Description("The account's password, or an app password.").
				Example("${IMAP_PASSWORD}").
				Secret(),
			service.NewStringField(fieldMailbox).
				Description("The mailbox (folder) to read.").
				Default("INBOX"),
			service.NewStringAnnotatedEnumField(fieldSecurity, map[string]string{
				securityTLS:      "TLS from the start, usually on port 993.",
				securityStartTLS: "Upgrade to TLS before logging in, usually on port 143. A server that cannot is refused.",
				securityNone:     "No encryption, so the password and the mail travel in the clear.",
			}).
				Description("How the connection is encrypted.").
				Default(securityTLS),
			service.NewTLSField(fieldTLS),
			service.NewBoolField(fieldMarkSeen).
				Description("Mark each message as read once it is acknowledged.").
				Default(false),
			service.NewDurationField(fieldPollInterval).
				Description("How often to look for new mail, 1s or more. A server that has IDLE also announces it at once.").
				Default("1m").
				LintRule(`root = if this.parse_duration().catch(0) < 1000000000 { [ "poll_interval is %q; `+pollRule+`".format(this) ] }`),
			service.NewStringField(fieldStateDir).
				Description("The directory for the place, which is one small file for each account, mailbox and input label. With `\"\"` every start reads the whole mailbox.").
				Default("./topic-state"),
		).
		Example("Read a support mailbox", "The password comes from the environment.", `
input:
  imap:
    address: imap.example.com:993
    username: support@example.com
    password: ${IMAP_PASSWORD:}
pipeline:
  processors:
    - parse_mail: {}
`)
}

func init() {
	service.MustRegisterBatchInput("imap", spec(),
		func(conf *service.ParsedConfig, resources *service.Resources) (service.BatchInput, error) {
			in, err := newInput(conf, resources)
			if err != nil {
				return nil, err
			}
			return service.AutoRetryNacksBatched(in), nil
		})
}

// input reads one mailbox. Benthos calls Connect and ReadBatch one at a time,
// and acknowledgements and Close at any time.
type input struct {
	account      account
	markSeen     bool
	pollInterval time.Duration
	place        *place
	log          *service.Logger

	// Ending life closes every connection.
	life context.Context
	end  context.CancelFunc

	reader  *session
	waiting []listed      // found and not yet read, in UID order
	pause   time.Duration // before the next attempt to connect

	// Marks go through a connection of their own, since the reader's may be idling.
	markerMu sync.Mutex
	marker   *session
}

func newInput(conf *service.ParsedConfig, resources *service.Resources) (*input, error) {
	in := &input{log: resources.Logger()}
	var stateDir string
	var err error
	for field, value := range map[string]*string{
		fieldAddress: &in.account.address, fieldUsername: &in.account.username, fieldPassword: &in.account.password,
		fieldMailbox: &in.account.mailbox, fieldSecurity: &in.account.security, fieldStateDir: &stateDir,
	} {
		if *value, err = conf.FieldString(field); err != nil {
			return nil, err
		}
	}
	if in.account.tls, err = conf.FieldTLS(fieldTLS); err != nil {
		return nil, err
	}
	if in.markSeen, err = conf.FieldBool(fieldMarkSeen); err != nil {
		return nil, err
	}
	if in.pollInterval, err = conf.FieldDuration(fieldPollInterval); err != nil {
		return nil, err
	}
	if in.pollInterval < time.Second {
		return nil, fmt.Errorf("%s is %v; %s", fieldPollInterval, in.pollInterval, pollRule)
	}
	if host, port, err := net.SplitHostPort(in.account.address); err != nil || host == "" || port == "" {
		return nil, fmt.Errorf("%s is %q; %s", fieldAddress, in.account.address, addressRule)
	}
	if security := in.account.security; security != securityTLS && security != securityStartTLS && security != securityNone {
		return nil, fmt.Errorf("%s is %q; it must be tls, starttls or none", fieldSecurity, security)
	}
	if strings.EqualFold(in.account.mailbox, "INBOX") { // the one name that IMAP takes in any case
		in.account.mailbox = "INBOX"
	}
	if in.place, err = loadPlace(stateDir, in.account.String(), resources.Label()); err != nil {
		return nil, fmt.Errorf("%s: %w", fieldStateDir, err)
	}
	in.life, in.end = context.WithCancel(context.Background())
	return in, nil
}

func (in *input) Connect(ctx context.Context) error {
	// Benthos alone would retry every second, and a wrong password would soon
	// lock the account.
	const firstPause, longestPause = time.Second, 5 * time.Minute
	select {
	case <-time.After(in.pause):
	case <-ctx.Done():
		return ctx.Err()
	}
	in.pause = min(max(2*in.pause, firstPause), longestPause)

	reader, err := in.account.open(ctx, in.life, readOnly)
	if err != nil {
		return err
	}
	renumbered, err := in.place.useValidity(reader.validity)
	if err != nil {
		reader.close()
		return err
	}
	if renumbered {
		in.log.Warnf("The server has renumbered %v (its UIDVALIDITY changed), so it is read from the start", in.account)
	}
	in.reader, in.waiting = reader, nil
	return nil
}

func (in *input) ReadBatch(ctx context.Context) (service.MessageBatch, service.AckFunc, error) {
	if in.reader == nil {
		return nil, nil, service.ErrNotConnected
	}
	messages, err := in.next(ctx)
	if err != nil {
		in.reader.close()
		in.reader = nil
		if ctx.Err() == nil && in.life.Err() == nil {
			in.log.Errorf("Reading %v: %v", in.account, err)
		}
		return nil, nil, service.ErrNotConnected
	}

	validity := in.reader.validity
	batch := make(service.MessageBatch, len(messages))
	var uids goimap.UIDSet
	for i, m := range messages {
		id := fmt.Sprintf("%v;UIDVALIDITY=%d/;UID=%d", in.account, validity, m.uid)
		batch[i] = service.NewMessage(m.data)
		batch[i].MetaSetMut(metaDeliveryID, id)
		batch[i].MetaSetMut(metaMailbox, in.account.mailbox)
		batch[i].MetaSetMut(metaUID, int64(m.uid))
		if m.tooLarge() {
			batch[i].SetError(fmt.Errorf("%s: %w", id, mail.ErrTooLarge))
		}
		uids.AddNum(m.uid)
	}
	done := in.place.handOut(messages[len(messages)-1].uid)
	return batch, func(ctx context.Context, rejected error) error {
		if rejected != nil {
			return nil // only at shutdown: the next start reads these again
		}
		var err error
		if in.markSeen {
			err = in.mark(ctx, validity, uids)
		}
		return errors.Join(err, done())
	}, nil
}

// next waits for mail and returns at least one message.
func (in *input) next(ctx context.Context) ([]fetched, error) {
	for {
		var err error
		if len(in.waiting) == 0 {
			if in.waiting, err = in.reader.list(ctx, in.place.lastHandedOut()); err != nil {
				return nil, err
			}
		}
		if len(in.waiting) == 0 {
			in.pause = 0
			if err := in.reader.wait(ctx, in.pollInterval); err != nil {
				return nil, err
			}
			continue
		}
		count := batchLength(in.waiting)
		messages, err := in.reader.fetch(ctx, in.waiting[:count])
		if err != nil {
			return nil, err
		}
		in.waiting, in.pause = in.waiting[count:], 0
		if len(messages) > 0 { // else they were deleted in the meantime
			return messages, nil
		}
	}
}

// batchLength returns how many of the waiting messages to fetch at once.
func batchLength(waiting []listed) int {
	const maxMessages, maxBytes = 32, 8 << 20
	count, size := 1, waiting[0].size
	for count < min(len(waiting), maxMessages) && size+waiting[count].size <= maxBytes {
		size += waiting[count].size
		count++
	}
	return count
}

func (in *input) mark(ctx context.Context, validity uint32, uids goimap.UIDSet) (err error) {
	in.markerMu.Lock()
	defer in.markerMu.Unlock()
	// The server may have dropped the connection since its last use.
	if in.marker != nil {
		if in.marker.markSeen(ctx, validity, uids) == nil {
			return nil
		}
		in.marker.close()
	}
	if in.marker, err = in.account.open(ctx, in.life, readWrite); err == nil {
		err = in.marker.markSeen(ctx, validity, uids)
	}
	if err != nil {
		return fmt.Errorf("marking UID %v as read: %w", uids, err)
	}
	return nil
}

func (in *input) Close(context.Context) error {
	in.end()
	return nil
}
