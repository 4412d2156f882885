package records

import (
	"bytes"
	"errors"
)

var errOpenQuote = errors.New("a cell opens with a quote that is never properly closed")

// noSeparator makes each row one cell.
const noSeparator = '\n'

// cell is a stretch of a row's text, without its quotes or the spaces around it.
type cell struct {
	start, end int
	quoted     bool // each quote inside is doubled
}

// row is valid until the next one is read.
type row struct {
	text  []byte
	cells []cell
	line  int
}

// filled returns the number of cells that are not empty.
func (r *row) filled() int {
	n := 0
	for _, c := range r.cells {
		if c.end > c.start {
			n++
		}
	}
	return n
}

func (r *row) values() []string {
	values := make([]string, len(r.cells))
	for i, c := range r.cells {
		text := r.text[c.start:c.end]
		if c.quoted {
			text = bytes.ReplaceAll(text, []byte(`""`), []byte(`"`))
		}
		values[i] = string(bytes.TrimSpace(text))
	}
	return values
}

// rowReader splits a source into rows and cells, by RFC 4180.
//
// encoding/csv does not serve: one stray quote makes it swallow the rows that
// follow, without bound, and they cannot be had back. Here the window still
// holds them, so only the line with the stray quote is bad. A quote inside a
// cell, as in `5" disk` or `"Save" is grey`, is text.
type rowReader struct {
	*source
	separator byte
	row       row
	// openUntil is the line on which the last search for a closing quote failed.
	// A later search from above it would fail there too, so none is made, which keeps reading linear.
	openUntil int
}

// next reads r.row. It fails with io.EOF; with errTooLong, having consumed
// nothing; or with errOpenQuote, having consumed one line.
func (r *rowReader) next() error {
	firstEnd, err := r.lineEnd(0)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(r.window, byteOrderMark) {
		r.window, firstEnd = r.window[len(byteOrderMark):], firstEnd-len(byteOrderMark)
	}
	r.row.line, r.row.cells = r.line, r.row.cells[:0]
	end, lines := firstEnd, 1
	for pos := 0; pos <= end; pos++ {
		pos = r.skipSpaces(pos, end)
		if pos < end && r.window[pos] == '"' {
			startLine := lines
			var closing int
			closing, end, lines = r.closingQuote(pos+1, end, lines)
			after := r.skipSpaces(closing+1, end)
			if closing >= 0 && (after == end || r.window[after] == r.separator) {
				r.row.cells = append(r.row.cells, cell{start: pos + 1, end: closing, quoted: true})
				pos = after
				continue
			}
			if closing < 0 || lines > startLine {
				r.openUntil = max(r.openUntil, r.line+lines-1)
				end, lines, err = firstEnd, 1, errOpenQuote
				break
			}
		}
		pos = r.addPlainCell(pos, end)
	}
	r.row.text = r.window[:end]
	r.consumeLines(end, lines)
	return err
}

func (r *rowReader) skipSpaces(pos, end int) int {
	for pos < end && r.window[pos] == ' ' {
		pos++
	}
	return pos
}

// addPlainCell adds the cell that starts at pos and returns the offset of the separator after it.
func (r *rowReader) addPlainCell(pos, end int) int {
	if i := bytes.IndexByte(r.window[pos:end], r.separator); i >= 0 {
		end = pos + i
	}
	last := end
	for last > pos && (r.window[last-1] == ' ' || r.window[last-1] == '\t') {
		last--
	}
	r.row.cells = append(r.row.cells, cell{start: pos, end: last})
	return end
}

// closingQuote returns the offset of the first quote from pos on that is not
// doubled, or -1. The row, given by its end and number of lines, grows to reach it.
func (r *rowReader) closingQuote(pos, end, lines int) (closing, newEnd, newLines int) {
	for {
		if i := bytes.IndexByte(r.window[pos:end], '"'); i >= 0 {
			if pos += i + 1; pos == end || r.window[pos] != '"' {
				return pos - 1, end, lines
			}
			pos++
			continue
		}
		if end == len(r.window) || r.line < r.openUntil {
			return -1, end, lines
		}
		nextEnd, err := r.lineEnd(end + 1)
		if err != nil {
			return -1, end, lines
		}
		pos, end, lines = end+1, nextEnd, lines+1
	}
}
