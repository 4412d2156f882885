package records

import (
	"bytes"
	"errors"
	"unicode"
)

// byteOrderMark turns up inside a stream when files are concatenated.
var byteOrderMark = []byte("\uFEFF")

// readLines reads a record a line. With onlyObjects, a line of text is a bad record.
func (p *parser) readLines(onlyObjects bool) {
	for !p.stopped {
		end, err := p.lineEnd(0)
		if errors.Is(err, errTooLong) {
			p.rejectLongLine()
			continue
		} else if err != nil {
			return
		}
		number := p.line
		line := bytes.TrimRightFunc(bytes.TrimPrefix(p.window[:end], byteOrderMark), unicode.IsSpace)
		p.consumeLines(end, 1)

		switch content := bytes.TrimSpace(line); {
		case len(content) == 0, onlyObjects && isAside(content):
		case onlyObjects, opensObject(content):
			p.emitObject(number, bytes.TrimSuffix(content, []byte{','}))
		default:
			if err := p.checkEncoding(line); err != nil {
				p.reject(number, line, err)
			} else {
				p.emit(Record{Data: line, Line: number})
			}
		}
	}
}

// opensObject reports whether text starts with `{"`, white space allowed between the two.
func opensObject(text []byte) bool {
	return text[0] == '{' && bytes.HasPrefix(bytes.TrimSpace(text[1:]), []byte{'"'})
}
