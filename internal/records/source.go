package records

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"
)

const chunkBytes = 64 << 10

// source is a window on decoded text in which every line end is "\n".
//
// Bytes that entered the window are never written again: when a chunk is full
// the unread part moves to a new one. So records are slices of the window, and
// cost no copy and no allocation of their own.
type source struct {
	r       io.Reader
	window  []byte // read and not yet consumed; its spare capacity takes the next read
	line    int    // number of the line at the start of the window
	err     error  // why nothing more can be read
	afterCR bool   // the last byte read was "\r"
}

func newSource(r io.Reader, enc encoding.Encoding) *source {
	return &source{r: decode(Decompress(r), enc), line: 1}
}

// fill waits for more text and reports whether any came.
func (s *source) fill() bool {
	for held := len(s.window); s.err == nil; {
		if held == cap(s.window) {
			s.window = append(make([]byte, 0, max(chunkBytes, 2*held)), s.window...)
		}
		spare := s.window[held:cap(s.window)]
		var n int
		n, s.err = s.r.Read(spare)
		if n = s.unifyLineEnds(spare[:n]); n > 0 {
			s.window = s.window[:held+n]
			return true
		}
	}
	return false
}

// unifyLineEnds turns "\r\n" and "\r" into "\n" in place and returns the new length.
func (s *source) unifyLineEnds(text []byte) int {
	n := 0
	for rest := text; len(rest) > 0; {
		if s.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, s.afterCR = bytes.Cut(rest, []byte{'\r'})
		n += copy(text[n:], line)
		if s.afterCR {
			text[n] = '\n'
			n++
		}
	}
	return n
}

// lineEnd returns the offset in the window of the first line end at or after
// from, reading as far as needed. The end of the input ends a line too. It
// fails with io.EOF if no text is left there, and with errTooLong past MaxBytes.
func (s *source) lineEnd(from int) (int, error) {
	for searched := from; ; {
		if i := bytes.IndexByte(s.window[searched:], '\n'); i >= 0 && searched+i <= MaxBytes {
			return searched + i, nil
		}
		if searched = len(s.window); searched > MaxBytes {
			return 0, errTooLong
		}
		if s.fill() {
			continue
		}
		// A line that a failed read cut short is not a record.
		if searched == from || s.err != io.EOF { //nolint:errorlint // Read returns io.EOF itself
			return 0, io.EOF
		}
		return searched, nil
	}
}

// consumeLines drops the window through the line end at offset end, which
// is the given number of lines.
func (s *source) consumeLines(end, lines int) {
	s.window = s.window[min(end+1, len(s.window)):]
	s.line += lines
}

// skipLine drops the current line, however long it is.
func (s *source) skipLine() {
	for {
		if i := bytes.IndexByte(s.window, '\n'); i >= 0 {
			s.consumeLines(i, 1)
			return
		}
		s.window = s.window[len(s.window):]
		if !s.fill() {
			return
		}
	}
}
