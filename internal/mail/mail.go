// Package mail turns a raw e-mail into its headers and the text that its
// sender wrote.
//
// Every string in a Message is valid UTF-8. Attachments are named and never
// decoded. Time and memory grow linearly with the message, and one that passes
// a limit below is refused with an error that names the limit.
//
// Cleaning is a set of rules about how mail programs lay out a reply. Where
// they are in doubt the text stays, and FullBody always has all of it.
//
// Parse is safe for concurrent use.
package mail

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// Limits on one message, each above what mail servers accept or people send.
const (
	MaxSize       = 150 << 20 // bytes as sent; Microsoft 365 allows no more
	MaxTextSize   = 8 << 20   // bytes of decoded text, markup not counted
	MaxTextPart   = 32 << 20  // bytes of one text part as sent, with its markup and encoding
	MaxHeaderSize = 1 << 20   // bytes in the headers of all parts together
	MaxDepth      = 32        // multiparts and attached messages inside each other
	MaxParts      = 1000
)

// The errors for a message that passes a limit.
var (
	ErrTooLarge       = fmt.Errorf("the message is larger than the limit of %d MiB", MaxSize>>20)
	ErrTextTooLarge   = fmt.Errorf("the message has more text than the limit of %d MiB", MaxTextSize>>20)
	ErrPartTooLarge   = fmt.Errorf("a text part of the message is larger than the limit of %d MiB", MaxTextPart>>20)
	ErrHeaderTooLarge = fmt.Errorf("the message's headers are larger than the limit of %d MiB", MaxHeaderSize>>20)
	ErrTooDeep        = fmt.Errorf("the message's parts are nested deeper than the limit of %d", MaxDepth)
	ErrTooManyParts   = fmt.Errorf("the message has more parts than the limit of %d", MaxParts)
)

// ErrNotMail is the error for input that has none of the usual mail headers.
var ErrNotMail = errors.New("not a mail message: it does not open with headers such as From, Subject or Date")

// Message is a parsed e-mail. A missing header leaves its field zero.
type Message struct {
	Subject   string
	From      string // the bare address
	FromName  string
	To        []string // bare addresses
	Date      time.Time
	MessageID string // without angle brackets
	InReplyTo string // without angle brackets

	// Body is what the sender wrote or forwarded, without quoted history,
	// signatures and footers.
	Body string
	// FullBody is all the text, with HTML turned into plain text.
	FullBody string

	Attachments []string // file names, as the sender gave them
	Automatic   bool     // an auto-reply, a bounce or a receipt
}

// Parse reads one message in Internet Message Format, with LF or CRLF line ends.
func Parse(raw []byte) (*Message, error) {
	if len(raw) > MaxSize {
		return nil, ErrTooLarge
	}
	w := walker{headerBudget: MaxHeaderSize}
	header, body, err := w.readHeader(skipEnvelope(raw))
	isMail := header.Has("From") || header.Has("Subject") || header.Has("Date") || header.Has("To")
	if !isMail && !errors.Is(err, ErrHeaderTooLarge) {
		return nil, ErrNotMail
	}
	if err != nil {
		return nil, err
	}
	var text content
	if err := w.walk(header, body, &text, 0); err != nil {
		return nil, err
	}

	m := &Message{
		Subject:     decodeHeader(decodeRaw(header.Get("Subject"), w.charset)),
		Date:        parseDate(header.Get("Date")),
		MessageID:   firstID(header.Get("Message-Id")),
		InReplyTo:   firstID(header.Get("In-Reply-To")),
		Attachments: w.attachments,
	}
	if from := addresses(header.Get("From"), w.charset); len(from) > 0 {
		m.From, m.FromName = from[0].Address, from[0].Name
	}
	for _, to := range addresses(strings.Join(header.Values("To"), ", "), w.charset) {
		m.To = append(m.To, to.Address)
	}
	m.Automatic = isAutomatic(header, m)

	own := joinParagraphs(text.own)
	m.FullBody = joinParagraphs(append([]string{own}, text.attached...))
	kept := []string{clean(own, purposeOf(header, m))}
	if !m.Automatic { // what a bounce carries is our own mail, come back
		for _, attached := range text.attached {
			kept = append(kept, clean(attached, forward))
		}
	}
	m.Body = joinParagraphs(kept)
	return m, nil
}

// skipEnvelope skips what programs put before the header when they save a
// message: a byte order mark, blank lines, an mbox "From " line.
func skipEnvelope(raw []byte) io.Reader {
	raw = bytes.TrimLeft(raw, "\ufeff\r\n")
	if bytes.HasPrefix(raw, []byte("From ")) && !bytes.HasPrefix(raw, []byte("From :")) {
		_, raw, _ = bytes.Cut(raw, []byte("\n"))
	}
	return bytes.NewReader(raw)
}

// joinParagraphs puts a blank line between the texts that are not empty.
func joinParagraphs(texts []string) string {
	kept := make([]string, 0, len(texts))
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}
