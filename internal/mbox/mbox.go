// Package mbox splits an mbox file into its messages, holding one at a time.
//
// A message starts at a "From " line that has a date, or only a sender, and is
// followed by a header. So a sentence that opens with "From", which many
// programs fail to escape, does not split a message. One ">" is taken from the
// lines that match ">+From ", as mboxrd asks. Nothing else is changed or lost:
// text before the first "From " line is returned as a message too.
package mbox

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
)

const bufferSize = 256 << 10

var (
	from = []byte("From ")

	// After the sender comes a date as in "Tue Mar 11 10:00:00 2025" or in a Date header.
	separator = regexp.MustCompile(`^From (.*\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(\w{3} +\d\d?|\d\d? \w{3} \d{4}) +\d\d?:\d\d.*|\S+@\S+|MAILER-DAEMON|-|)\s*$`)
	header    = regexp.MustCompile(`^>?[A-Za-z][\w.-]*:`)
)

// Message is one message of the file.
type Message struct {
	Data []byte // without the "From " line; the caller owns it
	Line int    // where it starts, counted from 1
	// TooLarge is set, and Data is nil, for a message over the reader's limit.
	TooLarge bool
}

// Reader reads messages. It is not safe for concurrent use.
type Reader struct {
	source  *bufio.Reader
	maxSize int
	line    int    // lines read so far
	start   int    // the line of the current message
	data    []byte // the current message, reused
}

// NewReader returns a Reader that skips over messages of more than maxSize bytes.
func NewReader(r io.Reader, maxSize int) *Reader {
	return &Reader{source: bufio.NewReaderSize(r, bufferSize), maxSize: maxSize, start: 1}
}

// Next returns the next message, or io.EOF after the last.
func (r *Reader) Next() (Message, error) {
	for {
		message := Message{Line: r.start}
		err := r.readToSeparator(&message)
		if err != nil && !errors.Is(err, io.EOF) {
			return message, err
		}
		if message.TooLarge {
			return message, nil
		}
		if len(bytes.TrimSpace(r.data)) > 0 {
			message.Data = bytes.Clone(trimSeparatingLine(r.data))
			return message, nil
		}
		if err != nil {
			return message, err
		}
	}
}

// Ready reports whether the end of the next message seems to have arrived, so
// that Next is unlikely to wait.
func (r *Reader) Ready() bool {
	buffered, _ := r.source.Peek(r.source.Buffered())
	return bytes.Contains(buffered, []byte("\nFrom "))
}

func (r *Reader) readToSeparator(message *Message) error {
	r.data = r.data[:0]
	for atLineStart := true; ; {
		chunk, err := r.source.ReadSlice('\n')
		if atLineStart && len(chunk) > 0 {
			if r.line++; r.line == 1 {
				chunk = bytes.TrimPrefix(chunk, []byte("\ufeff"))
			}
			if err == nil && bytes.HasPrefix(chunk, from) && separator.Match(chunk) {
				chunk = bytes.Clone(chunk) // looking ahead moves the buffer
				if r.headerFollows() {
					r.start = r.line
					return nil
				}
			} else if len(chunk) > 0 && chunk[0] == '>' && bytes.HasPrefix(bytes.TrimLeft(chunk, ">"), from) {
				chunk = chunk[1:]
			}
		}
		if message.TooLarge = message.TooLarge || len(r.data)+len(chunk) > r.maxSize; !message.TooLarge {
			r.data = append(r.data, chunk...)
		}
		if atLineStart = !errors.Is(err, bufio.ErrBufferFull); atLineStart && err != nil {
			return err
		}
	}
}

func (r *Reader) headerFollows() bool {
	const maxName = 78
	next, _ := r.source.Peek(maxName) // a read error comes back with the next read
	return header.Match(next)
}

// trimSeparatingLine drops the blank line that the format puts after a message.
func trimSeparatingLine(data []byte) []byte {
	for _, blank := range []string{"\n\r\n", "\n\n"} {
		if bytes.HasSuffix(data, []byte(blank)) {
			return data[:len(data)-len(blank)+1]
		}
	}
	return data
}
