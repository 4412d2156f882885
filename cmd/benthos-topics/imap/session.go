package imap

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/benthos-topics/benthos-topics/internal/mail"
)

const (
	securityTLS      = "tls"
	securityStartTLS = "starttls"
	securityNone     = "none"

	// The client library would wait for ever on a server that stops answering.
	commandTimeout  = time.Minute
	transferTimeout = 15 * time.Minute
)

// account says which mailbox to open, and how.
type account struct {
	address, username, password, mailbox string

	security string
	tls      *tls.Config // nil for the defaults
}

// String returns the mailbox's IMAP URL (RFC 5092), which has no password.
func (a account) String() string {
	return (&url.URL{Scheme: "imap", User: url.User(a.username), Host: a.address, Path: "/" + a.mailbox}).String()
}

type access bool

const (
	readOnly  access = true
	readWrite access = false
)

// session is a connection with the mailbox open, for one goroutine at a time.
// After an error it is good only for closing.
type session struct {
	conn     net.Conn
	client   *imapclient.Client
	validity uint32        // UIDs hold only as long as this stays the same
	arrived  chan struct{} // the server has announced mail
	close    context.CancelFunc
}

// open connects, logs in and selects the mailbox. The session ends with life.
func (a account) open(ctx, life context.Context, mode access) (*session, error) {
	conn, err := (&net.Dialer{Timeout: commandTimeout}).DialContext(ctx, "tcp", a.address)
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn, arrived: make(chan struct{}, 1)}
	life, s.close = context.WithCancel(life)
	context.AfterFunc(life, func() { conn.Close() })

	err = s.within(ctx, commandTimeout, func() error {
		if err := s.greet(a); err != nil {
			return fmt.Errorf("connecting to %s with %s: %s: %w", a.address, fieldSecurity, a.security, err)
		}
		if err := s.client.Login(a.username, a.password).Wait(); err != nil {
			return fmt.Errorf("logging in as %s: %w", a.username, err)
		}
		selected, err := s.client.Select(a.mailbox, &goimap.SelectOptions{ReadOnly: mode == readOnly}).Wait()
		if err != nil {
			return fmt.Errorf("opening the mailbox %q: %w", a.mailbox, err)
		}
		s.validity = selected.UIDValidity
		return nil
	})
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// greet starts the client, encrypted as the account says.
func (s *session) greet(a account) (err error) {
	config := &tls.Config{}
	if a.tls != nil {
		config = a.tls.Clone()
	}
	config.ServerName, _, _ = net.SplitHostPort(a.address)
	options := &imapclient.Options{TLSConfig: config, UnilateralDataHandler: &imapclient.UnilateralDataHandler{
		Mailbox: func(data *imapclient.UnilateralDataMailbox) {
			if data.NumMessages != nil {
				select {
				case s.arrived <- struct{}{}:
				default:
				}
			}
		},
	}}
	conn := s.conn
	switch a.security {
	case securityStartTLS:
		s.client, err = imapclient.NewStartTLS(conn, options)
		return err
	case securityTLS:
		encrypted := tls.Client(conn, config)
		if err := encrypted.Handshake(); err != nil {
			return err
		}
		conn = encrypted
	}
	s.client = imapclient.New(conn, options)
	return s.client.WaitGreeting()
}

// within runs commands, and breaks the connection to stop them if ctx ends or
// the timeout passes.
func (s *session) within(ctx context.Context, timeout time.Duration, commands func() error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer from the server within %v", timeout))
	defer cancel()
	stop := context.AfterFunc(ctx, s.close)
	err := commands()
	if !stop() {
		return context.Cause(ctx)
	}
	return err
}

type listed struct {
	uid  goimap.UID
	size int64
}

func (l listed) tooLarge() bool { return l.size > mail.MaxSize }

// list returns the messages with a UID above after, in order.
func (s *session) list(ctx context.Context, after goimap.UID) (found []listed, err error) {
	err = s.within(ctx, transferTimeout, func() error {
		// Some servers show new mail only once they have had a chance to announce it.
		if err := s.client.Noop().Wait(); err != nil {
			return err
		}
		if mailbox := s.client.Mailbox(); mailbox != nil && mailbox.NumMessages == 0 {
			return nil
		}
		command := s.client.Fetch(goimap.UIDSet{{Start: after + 1}}, &goimap.FetchOptions{UID: true, RFC822Size: true})
		for message := command.Next(); message != nil; message = command.Next() {
			// "n:*" holds the last message even when its UID is below n.
			if m, err := message.Collect(); err != nil {
				return errors.Join(err, command.Close())
			} else if m.UID > after {
				found = append(found, listed{m.UID, m.RFC822Size})
			}
		}
		return command.Close()
	})
	slices.SortFunc(found, func(a, b listed) int { return cmp.Compare(a.uid, b.uid) })
	return found, err
}

type fetched struct {
	listed
	data []byte // nil if it is too large
}

// fetch returns those of the wanted messages that still exist, in order.
func (s *session) fetch(ctx context.Context, wanted []listed) ([]fetched, error) {
	var uids goimap.UIDSet
	for _, m := range wanted {
		if !m.tooLarge() {
			uids.AddNum(m.uid)
		}
	}
	bodies := map[goimap.UID][]byte{}
	if len(uids) > 0 {
		err := s.within(ctx, transferTimeout, func() error {
			options := &goimap.FetchOptions{UID: true, BodySection: []*goimap.FetchItemBodySection{{Peek: true}}}
			messages, err := s.client.Fetch(uids, options).Collect()
			for _, m := range messages {
				if len(m.BodySection) > 0 {
					bodies[m.UID] = m.BodySection[0].Bytes
				}
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("fetching UID %v: %w", uids, err)
		}
	}
	var messages []fetched
	for _, m := range wanted {
		if data, exists := bodies[m.uid]; exists || m.tooLarge() {
			messages = append(messages, fetched{m, data})
		}
	}
	return messages, nil
}

// wait returns when the server announces mail, or after the interval.
func (s *session) wait(ctx context.Context, interval time.Duration) error {
	return s.within(ctx, interval+commandTimeout, func() (err error) {
		var idle *imapclient.IdleCommand
		if s.client.Caps().Has(goimap.CapIdle) {
			if idle, err = s.client.Idle(); err != nil {
				return err
			}
		}
		select {
		case <-s.arrived:
		case <-time.After(interval):
		case <-s.client.Closed():
			err = errors.New("the connection was closed")
		}
		if idle == nil {
			return err
		}
		if err = cmp.Or(err, idle.Close()); err != nil {
			return err
		}
		return idle.Wait()
	})
}

func (s *session) markSeen(ctx context.Context, validity uint32, uids goimap.UIDSet) error {
	if validity != s.validity {
		return errors.New("the server has renumbered the mailbox")
	}
	return s.within(ctx, commandTimeout, func() error {
		// The server ignores a UID that it has not yet announced on this connection.
		if err := s.client.Noop().Wait(); err != nil {
			return err
		}
		seen := &goimap.StoreFlags{Op: goimap.StoreFlagsAdd, Silent: true, Flags: []goimap.Flag{goimap.FlagSeen}}
		return s.client.Store(uids, seen, nil).Close()
	})
}
