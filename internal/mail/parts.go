package mail

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/emersion/go-message/textproto"
)

// content is the text found under one MIME part.
type content struct {
	own      []string // the text parts, in order
	attached []string // the subjects and texts of attached messages
}

// walker goes once through the MIME tree of a message and enforces the limits.
type walker struct {
	attachments  []string
	charset      string // the first that a text part names
	parts        int
	textSize     int
	headerBudget int64
}

// walk adds the text of a part, and of the parts inside it, to out. With a nil
// out it only collects attachment names.
func (w *walker) walk(header textproto.Header, body io.Reader, out *content, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	if w.parts++; w.parts > MaxParts {
		return ErrTooManyParts
	}
	mediaType, params := parseParams(header.Get("Content-Type"))
	if strings.HasPrefix(mediaType, "multipart/") && params["boundary"] != "" {
		return w.walkMultipart(mediaType, params["boundary"], body, out, depth)
	}

	disposition, dispositionParams := parseParams(header.Get("Content-Disposition"))
	name := dispositionParams["filename"]
	if name == "" {
		name = params["name"]
	}
	// Some programs give the body itself a file name, so a name makes an
	// attachment only of text that follows the body.
	isBody := isText(mediaType) && disposition != "attachment" && (name == "" || out != nil && len(out.own) == 0)
	if !isBody && name != "" {
		w.attachments = append(w.attachments, decodeHeader(name))
	}
	switch {
	case out == nil:
		return nil
	case isBody:
		return w.readText(header, body, mediaType, params, out)
	case mediaType == "message/rfc822" || mediaType == "message/global":
		return w.walkAttached(transferDecoder(header, body), out, depth)
	}
	return nil
}

// isText reports whether a part of this type can be the body. A type that is
// missing or unusable means plain text (RFC 2045, section 5.2).
func isText(mediaType string) bool {
	return mediaType == "text/plain" || mediaType == "text/html" || mediaType == "text/enriched" ||
		!strings.Contains(mediaType, "/") || strings.HasPrefix(mediaType, "multipart/")
}

func (w *walker) walkMultipart(mediaType, boundary string, body io.Reader, out *content, depth int) error {
	source := &io.LimitedReader{R: body}
	parts := textproto.NewMultipartReader(source, boundary)
	var chosen content // of alternatives: the first that says something
	for count := 0; ; count++ {
		var part *textproto.Part
		err := w.withinHeaderBudget(source, func() (err error) {
			part, err = parts.NextPart()
			return err
		})
		switch {
		case errors.Is(err, ErrHeaderTooLarge):
			return err
		case err != nil && count == 0 && endsEarly(err):
			return fmt.Errorf("the message has no part that opens with its boundary %.80q", boundary)
		case err != nil && endsEarly(err):
			if out != nil {
				out.own = append(out.own, chosen.own...)
				out.attached = append(out.attached, chosen.attached...)
			}
			return nil
		case err != nil:
			return fmt.Errorf("reading a MIME part: %.200s", err.Error())
		}
		if mediaType == "multipart/digest" && !part.Header.Has("Content-Type") {
			part.Header.Set("Content-Type", "message/rfc822")
		}

		target := out
		var alternative content
		if mediaType == "multipart/alternative" && out != nil {
			target = nil
			if isPlaceholder(chosen.own) {
				target = &alternative
			}
		}
		if err := w.walk(part.Header, part, target, depth+1); err != nil {
			return err
		}
		if len(alternative.own)+len(alternative.attached) > 0 {
			chosen = alternative
		}
		// Skipped here, the rest of the part is not counted as header. A read
		// error comes back from NextPart.
		_, _ = io.Copy(io.Discard, part)
	}
}

// endsEarly reports whether err is the end of the input. A message that lacks
// its closing boundary is read as far as it goes, as mail programs do.
func endsEarly(err error) bool {
	// The library formats the cause into its message without wrapping it.
	return strings.HasSuffix(err.Error(), io.EOF.Error())
}

// isPlaceholder reports whether an alternative is empty or only points to the
// HTML one.
func isPlaceholder(texts []string) bool {
	const maxPlaceholder = 200
	return len(texts) == 0 ||
		len(texts[0]) < maxPlaceholder && containsAny(strings.ToLower(texts[0]), "html", "in your browser")
}

func (w *walker) walkAttached(r io.Reader, out *content, depth int) error {
	header, body, err := w.readHeader(r)
	if errors.Is(err, ErrHeaderTooLarge) {
		return err
	}
	if err != nil {
		return nil // not mail after all: an attachment like any other
	}
	var inner content
	if err := w.walk(header, body, &inner, depth+1); err != nil {
		return err
	}
	out.attached = append(out.attached, decodeHeader(header.Get("Subject")), joinParagraphs(inner.own))
	out.attached = append(out.attached, inner.attached...)
	return nil
}

// readHeader splits a message into its header and its body. After an error the
// header holds the fields before the fault.
func (w *walker) readHeader(r io.Reader) (header textproto.Header, body io.Reader, err error) {
	source := &io.LimitedReader{R: r}
	buffered := bufio.NewReaderSize(source, 512) // only the header goes through it in small reads
	err = w.withinHeaderBudget(source, func() (err error) {
		if header, err = textproto.ReadHeader(buffered); err != nil {
			return fmt.Errorf("reading the header: %.200q", err.Error())
		}
		return nil
	})
	return header, buffered, err
}

// withinHeaderBudget charges what read takes from source to the header budget.
// The library keeps a header in many times its size and has no limit for parts.
func (w *walker) withinHeaderBudget(source *io.LimitedReader, read func() error) error {
	const readAhead = 4096 // the library's buffer
	source.N = w.headerBudget + readAhead
	err := read()
	if source.N <= 0 {
		return ErrHeaderTooLarge
	}
	w.headerBudget = min(w.headerBudget, source.N)
	source.N = math.MaxInt64
	return err
}

func (w *walker) readText(header textproto.Header, body io.Reader, mediaType string, params map[string]string, out *content) error {
	w.charset = cmp.Or(w.charset, params["charset"])
	text, err := readDecoded(header, body, params["charset"])
	if err != nil {
		return err
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	switch {
	case mediaType == "text/html" || mediaType == "text/enriched":
		text = htmlToText(text)
	case strings.EqualFold(params["delsp"], "yes"):
		text = joinFlowed(text)
	}
	if w.textSize += len(text); w.textSize > MaxTextSize {
		return ErrTextTooLarge
	}
	if text = strings.TrimSpace(text); text != "" {
		out.own = append(out.own, text)
	}
	return nil
}
