package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// readTable reads each row below the header as a JSON object.
func (p *parser) readTable() {
	layout := p.awaitLayout()
	for p.line < layout.headerLine {
		p.skipLine()
	}
	rows := rowReader{source: p.source, separator: layout.separator}
	var table *table
	for !p.stopped {
		err := rows.next()
		r := &rows.row
		switch {
		case errors.Is(err, io.EOF):
			return
		case errors.Is(err, errTooLong):
			p.rejectLongLine()
		case err != nil:
			p.reject(r.line, r.text, err)
		case r.filled() == 0, len(r.cells) == 1 && string(r.text) == "```":
		case table == nil:
			table = newTable(r, p.checkEncoding(r.text))
			if table.err != nil {
				p.reject(r.line, r.text, table.err)
			}
		case len(r.cells) > 1 && bytes.Equal(r.text, table.header): // exports were concatenated
		default:
			p.emitRow(table, r)
		}
	}
}

// awaitLayout reads until the header is plain, or enough has come to make the best of.
func (p *parser) awaitLayout() layout {
	for {
		head := p.head()
		whole := wholeLines(head)
		if l := findLayout(whole, p.opts.Columns); l.known || l.rows == layoutRows {
			return l
		}
		// Judge again only after another line, or a slow source would make this quadratic.
		if _, err := p.lineEnd(len(whole)); err != nil || len(p.head()) == len(head) {
			return findLayout(p.head(), p.opts.Columns)
		}
	}
}

func (p *parser) emitRow(t *table, r *row) {
	err := t.err
	if err == nil {
		err = p.checkEncoding(r.text)
	}
	// A separator that ends the header need not end each row.
	if len(r.cells) == t.width-1 && t.endsUnnamed {
		r.cells = append(r.cells, cell{})
	}
	if err == nil && len(r.cells) != t.width {
		err = fmt.Errorf("the row has %s, but the header on line %d has %d", countCells(len(r.cells)), t.line, t.width)
	}
	if err != nil {
		p.reject(r.line, r.text, err)
		return
	}
	p.emit(Record{Data: t.object(r), Object: true, Line: r.line})
}

func countCells(n int) string {
	if n == 1 {
		return "1 cell"
	}
	return strconv.Itoa(n) + " cells"
}

// table writes rows as JSON objects, with the keys in the header's order.
type table struct {
	header      []byte
	line, width int
	endsUnnamed bool
	err         error // the header is unreadable, and so is every row
	columns     []column
	keyBytes    int
	spare       []byte // objects are cut from one chunk, to save an allocation each
}

type column struct {
	key     []byte // `"name":`
	cells   []int  // several if the name is repeated
	unnamed bool   // left out where its cell is empty
}

func newTable(header *row, err error) *table {
	t := &table{header: header.text, line: header.line, width: len(header.cells), err: err}
	byName := map[string]int{}
	for i, name := range header.values() {
		unnamed := name == ""
		t.endsUnnamed = unnamed
		if unnamed {
			name = "column_" + strconv.Itoa(i+1)
		}
		if at, repeated := byName[name]; repeated {
			t.columns[at].cells = append(t.columns[at].cells, i)
			continue
		}
		byName[name] = len(t.columns)
		key := append(AppendString(nil, []byte(name)), ':')
		t.columns = append(t.columns, column{key: key, cells: []int{i}, unnamed: unnamed})
		t.keyBytes += len(key)
	}
	return t
}

func (t *table) object(r *row) []byte {
	if usual := t.keyBytes + len(r.text) + 4*t.width + 2; cap(t.spare) < usual {
		t.spare = make([]byte, 0, max(chunkBytes, usual))
	}
	out := append(t.spare, '{') //nolint:gocritic // the object is built in the spare room
	for i := range t.columns {
		column := &t.columns[i]
		first := r.cells[column.cells[0]]
		if column.unnamed && len(column.cells) == 1 && first.end == first.start {
			continue
		}
		out = append(out, column.key...)
		if len(column.cells) == 1 {
			out = appendString(out, r.text[first.start:first.end], first.quoted)
		} else {
			out = appendList(out, r, column.cells)
		}
		out = append(out, ',')
	}
	out = closeWith(out, '}')
	t.spare = out[len(out):]
	return out
}

// appendList appends those of the given cells that are not empty, as a JSON array.
func appendList(out []byte, r *row, cells []int) []byte {
	out = append(out, '[')
	for _, i := range cells {
		if c := r.cells[i]; c.end > c.start {
			out = append(appendString(out, r.text[c.start:c.end], c.quoted), ',')
		}
	}
	return closeWith(out, ']')
}

// closeWith ends an array or object each of whose items is followed by a comma.
func closeWith(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
