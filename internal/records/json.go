package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/tidwall/pretty"
	"github.com/valyala/fastjson"
)

var (
	errNotObject     = errors.New("the record is not a JSON object")
	errArrayNotEnded = errors.New("the JSON array has no closing bracket: the file may be cut off")
)

// spansLines matches the start of an array, or of an object whose second line holds a key.
var spansLines = regexp.MustCompile(`^\[\s*(\{|\]|"|$)|^\{[ \t]*\n|^\{.*[,\[{][ \t]*\n\s*"`)

func (p *parser) readJSON() {
	if spansLines.Match(p.opening()) {
		p.readValues()
	} else {
		p.readLines(true)
	}
}

// emitObject delivers text if it is a JSON object.
func (p *parser) emitObject(line int, text []byte) {
	if err := p.checkEncoding(text); err != nil {
		p.reject(line, text, err)
	} else if object, err := objectOnOneLine(text); err != nil {
		p.reject(line, text, err)
	} else {
		p.emit(Record{Data: object, Object: true, Line: line})
	}
}

// objectOnOneLine returns text itself where it can. Otherwise it takes out
// line breaks, comments, and commas after a last item.
func objectOnOneLine(text []byte) ([]byte, error) {
	if !bytes.HasPrefix(text, []byte{'{'}) {
		return nil, errNotObject
	}
	// fastjson is several times faster, but names no cause and has no limit on nesting.
	const maxDepth = 10000
	shallow := len(text) < maxDepth || bytes.Count(text, []byte{'['})+bytes.Count(text, []byte{'{'}) < maxDepth
	if shallow && bytes.IndexByte(text, '\n') < 0 && fastjson.ValidateBytes(text) == nil {
		return text, nil
	}
	var object bytes.Buffer
	err := json.Compact(&object, text)
	if err != nil && json.Compact(&object, pretty.Spec(text)) != nil {
		return nil, fmt.Errorf("broken JSON: %w", err)
	}
	return object.Bytes(), nil
}

// readValues reads objects that may span lines, inside arrays or not.
// encoding/json's Decoder cannot go on after a syntax error, so they are split here.
func (p *parser) readValues() {
	openArrays := 0
	for !p.stopped && (len(p.window) > 0 || p.fill()) {
		switch p.window[0] {
		case '\n':
			p.line++
		case '[':
			openArrays++
		case ']':
			openArrays = max(openArrays-1, 0)
		case ' ', '\t', ',':
		default:
			p.readValue()
			continue
		}
		p.window = p.window[1:]
	}
	if openArrays > 0 {
		p.reject(p.line, nil, errArrayNotEnded)
	}
}

// readValue consumes the value at the start of the window.
func (p *parser) readValue() {
	var (
		line      = p.line
		splitter  = valueSplitter{object: p.window[0] == '{'}
		size      int
		oversized []byte
	)
	for ended := false; !ended && (size < len(p.window) || p.fill()); {
		var n int
		n, ended = splitter.scan(p.window[size:])
		p.line += bytes.Count(p.window[size:size+n], []byte{'\n'})
		if size += n; size > MaxBytes {
			if oversized == nil {
				oversized = excerpt(p.window)
			}
			p.window, size = p.window[size:], 0
		}
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(p.window[:size], byteOrderMark))
	p.window = p.window[size:]

	switch {
	case oversized != nil:
		p.reject(line, oversized, errTooLong)
	case len(text) == 0, isAside(text):
	default:
		p.emitObject(line, text)
	}
}

// valueSplitter finds where a value ends, and finds the next record after a
// broken one: a string ends with its line, and a brace where a key belongs
// opens a new record.
type valueSplitter struct {
	object   bool // the value opens with a brace; anything else ends with its line at the latest
	depth    int
	inString bool
	escaped  bool
	first    byte // the first and the latest byte outside strings, white space apart
	last     byte
}

// scan returns how many bytes of text belong to the value, and whether it ends there.
func (s *valueSplitter) scan(text []byte) (n int, ended bool) {
	for i, c := range text {
		switch {
		case c == '\n':
			if !s.object {
				return i, true
			}
			s.inString, s.escaped = false, false
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString, s.escaped = c != '"', c == '\\'
		case c == ' ', c == '\t', s.first == '/': // a comment takes its whole line
		case !s.object && s.first != 0 && (c == ',' || c == '[' || c == ']' || c == '{'):
			return i, true
		case c == '{' && s.depth == 1 && s.last != ':':
			return i, true
		default:
			if s.take(c) {
				return i + 1, true
			}
		}
	}
	return len(text), false
}

// take notes a byte outside strings, and reports whether it closes the object.
func (s *valueSplitter) take(c byte) bool {
	if s.first == 0 {
		s.first = c
	}
	s.last = c
	switch c {
	case '"':
		s.inString = true
	case '{', '[':
		s.depth++
	case '}', ']':
		s.depth--
	}
	return s.object && s.depth == 0
}
