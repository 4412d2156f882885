package tag

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync/atomic"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/mail"
	"github.com/benthos-topics/benthos-topics/internal/mbox"
	"github.com/benthos-topics/benthos-topics/internal/records"
)

// batch is some records of one source, in order. A bad one has an error that starts with its position.
type batch struct {
	name     string
	messages service.MessageBatch
	lines    []int
	rawMail  bool // the messages still need parse_mail
}

func (b *batch) add(data []byte, line int, err error) {
	message := service.NewMessage(data)
	if err != nil {
		message.SetError(positioned{err})
	}
	b.messages, b.lines = append(b.messages, message), append(b.lines, line)
}

// positioned marks an error that already says where it happened.
type positioned struct{ error }

// problem returns the error of message i, if any, with its position.
func (b *batch) problem(i int) error {
	err := b.messages[i].GetError()
	if err == nil || errors.As(err, new(positioned)) {
		return err
	}
	return fmt.Errorf("%s: %w", records.Position(b.name, b.lines[i]), err)
}

// reader turns sources into batches. It uses the packages behind the records
// and mbox scanners, because a scanner's messages do not carry their line.
type reader struct {
	*settings
	stdin     io.Reader
	batches   chan *batch
	bytesRead atomic.Int64
}

// readAll sends the batches of each source in turn, then closes the channel.
func (r *reader) readAll(ctx context.Context, sources []source) {
	defer close(r.batches)
	for _, s := range sources {
		if ctx.Err() != nil {
			return
		}
		name := s.path
		if name == stdinPath {
			name = "stdin"
		}
		if err := r.read(ctx, s, name); err != nil {
			failed := &batch{name: name}
			failed.add(nil, 0, fmt.Errorf("%s: %w", name, err))
			r.send(ctx, failed)
		}
	}
}

func (r *reader) send(ctx context.Context, b *batch) {
	select {
	case r.batches <- b:
	case <-ctx.Done():
	}
}

func (r *reader) read(ctx context.Context, s source, name string) error {
	raw := r.stdin
	if s.path != stdinPath {
		f, err := os.Open(s.path)
		if err != nil {
			return errors.Unwrap(err)
		}
		defer f.Close()
		raw = f
	}
	content := bufio.NewReaderSize(records.Decompress(countingReader{raw, &r.bytesRead}), 64<<10)
	switch format := r.formatOf(s, content); format {
	case formatEML:
		return r.readMail(ctx, name, content)
	case formatMbox:
		r.readMbox(ctx, name, content)
	default:
		r.readRecords(ctx, name, content, records.Format(format))
	}
	return nil
}

var (
	mboxStart   = regexp.MustCompile(`^From \S.*\n[A-Za-z][\w-]*:`)
	headerBlock = regexp.MustCompile(`^(?:[A-Za-z][\w-]*:.*\n(?:[ \t].*\n)*)+`)
	fromHeader  = regexp.MustCompile(`(?im)^from:`)
	otherHeader = regexp.MustCompile(`(?im)^(?:subject|date|message-id):`)
)

func startsLikeMail(head []byte) bool {
	headers := headerBlock.Find(head)
	return fromHeader.Match(headers) && otherHeader.Match(headers)
}

// formatOf goes by the flag, then the name, then the bytes that have arrived.
func (r *reader) formatOf(s source, content *bufio.Reader) string {
	if r.inputFormat != string(records.Auto) {
		return r.inputFormat
	}
	if s.format != "" {
		return s.format
	}
	_, _ = content.Peek(1) // a failure comes up again in the next read
	head, _ := content.Peek(content.Buffered())
	switch {
	case r.logs: // a service may mix JSON and plain lines
		return string(records.Lines)
	case mboxStart.Match(head):
		return formatMbox
	case startsLikeMail(head):
		return formatEML
	}
	return string(records.Auto)
}

func (r *reader) readRecords(ctx context.Context, name string, content io.Reader, format records.Format) {
	batcher := records.NewBatcher(content, records.Options{Name: name, Format: format, Encoding: r.encoding, Columns: r.fields})
	defer batcher.Close()
	for {
		found, err := batcher.Next(ctx)
		if err != nil {
			return
		}
		b := &batch{name: name, messages: make(service.MessageBatch, 0, len(found)), lines: make([]int, 0, len(found))}
		for _, record := range found {
			b.add(record.Data, record.Line, record.Err)
		}
		r.send(ctx, b)
	}
}

func (r *reader) readMail(ctx context.Context, name string, content io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(content, mail.MaxSize+1)) // enough for parse_mail to refuse it
	if err != nil {
		return err
	}
	b := &batch{name: name, rawMail: true}
	b.add(data, 1, nil)
	r.send(ctx, b)
	return nil
}

func (r *reader) readMbox(ctx context.Context, name string, content io.Reader) {
	box := mbox.NewReader(content, mail.MaxSize)
	b := &batch{name: name, rawMail: true}
	for ended := false; !ended && ctx.Err() == nil; {
		message, err := box.Next()
		ended = err != nil
		if message.TooLarge {
			err = cmp.Or(err, mail.ErrTooLarge)
		}
		if err == nil {
			b.add(message.Data, message.Line, nil)
		} else if !errors.Is(err, io.EOF) {
			b.add(nil, message.Line, fmt.Errorf("%s: %w", records.Position(name, message.Line), err))
		}
		if ended || !box.Ready() || len(b.messages) == records.BatchSize {
			r.send(ctx, b)
			b = &batch{name: name, rawMail: true}
		}
	}
}

type countingReader struct {
	r     io.Reader
	count *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.count.Add(int64(n))
	return n, err
}
