package mail

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
	"golang.org/x/net/html/charset"
)

// buffers spares each part the cost of growing one.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func release(buffer *bytes.Buffer) {
	const maxKept = 1 << 20
	if buffer.Cap() <= maxKept {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

// readDecoded reads a text part and undoes its transfer encoding and character set.
func readDecoded(header textproto.Header, body io.Reader, label string) (string, error) {
	sent := buffers.Get().(*bytes.Buffer)
	defer release(sent)
	if _, err := sent.ReadFrom(io.LimitReader(body, MaxTextPart+1)); err != nil && !endsEarly(err) {
		return "", fmt.Errorf("reading the text: %w", err)
	}
	if sent.Len() > MaxTextPart {
		return "", ErrPartTooLarge
	}
	var encoded io.Reader
	var footer []byte
	encoding := strings.ToLower(header.Get("Content-Transfer-Encoding"))
	switch encoding {
	case "base64":
		var data []byte
		data, footer = splitBase64(sent.Bytes())
		encoded = bytes.NewReader(data)
	case "quoted-printable":
		// The decoder fails on a line longer than its buffer.
		encoded = bufio.NewReaderSize(sent, sent.Len()+1)
	default:
		return decodeText(sent.Bytes(), label), nil
	}
	decoded := buffers.Get().(*bytes.Buffer)
	defer release(decoded)
	if _, err := decoded.ReadFrom(transferDecoder(header, encoded)); err != nil {
		return "", fmt.Errorf("the text is not valid %s: %w", encoding, err)
	}
	decoded.Write(footer)
	return decodeText(decoded.Bytes(), label), nil
}

// splitBase64 mends two faults of real mail. It parts the data from the plain
// footer that a mailing list appends under a rule, and adds missing padding.
func splitBase64(sent []byte) (data, footer []byte) {
	if rule := bytes.IndexAny(sent, "-_"); rule > 0 && sent[rule-1] == '\n' {
		sent, footer = sent[:rule-1], sent[rule-1:]
	}
	data = make([]byte, 0, len(sent)+3)
	for field := range bytes.FieldsSeq(sent) {
		data = append(data, field...)
	}
	return append(data, "==="[:-len(data)&3]...), footer
}

// transferDecoder undoes the transfer encoding and leaves the character set
// alone: the library takes those from a variable that the whole process shares.
func transferDecoder(header textproto.Header, body io.Reader) io.Reader {
	var transfer message.Header
	transfer.Set("Content-Transfer-Encoding", header.Get("Content-Transfer-Encoding"))
	entity, _ := message.New(transfer, body) // an unknown encoding leaves the body as it is
	return entity.Body
}

// decodeText turns bytes into text as a web browser does, which reads a label
// as the superset that senders mean by it: GBK for GB2312, Windows-1252 for
// ISO-8859-1, for ASCII and for no label. UTF-8 under one of those stays UTF-8.
func decodeText(data []byte, label string) string {
	if _, name := charset.Lookup(label); (name == "" || name == "utf-8" || name == "windows-1252") && utf8.Valid(data) {
		return string(bytes.TrimPrefix(data, []byte("\ufeff")))
	}
	encoding, _, _ := charset.DetermineEncoding(data, "text/plain; charset="+label)
	text, _ := encoding.NewDecoder().Bytes(data) // bytes that do not fit become U+FFFD
	return strings.ToValidUTF8(string(text), "\ufffd")
}

// joinFlowed undoes the soft line breaks of format=flowed with delsp=yes
// (RFC 3676), which may fall inside a word.
func joinFlowed(text string) string {
	var out strings.Builder
	openMarks, open := "", false
	for line := range strings.SplitSeq(text, "\n") {
		rest := strings.TrimLeft(line, ">")
		marks := line[:len(line)-len(rest)]
		if open && marks == openMarks {
			line = strings.TrimPrefix(rest, " ")
		} else {
			out.WriteByte('\n')
		}
		openMarks, open = marks, strings.HasSuffix(line, " ") && line != "-- " && strings.TrimSpace(rest) != ""
		if open {
			line = line[:len(line)-1]
		}
		out.WriteString(line)
	}
	return out.String()
}
