// Package records reads text lines, JSON Lines, JSON arrays, CSV and TSV as
// people and their tools save them.
//
// It guarantees that:
//   - a good record is valid UTF-8, and is either a JSON object on one line or a line of text;
//   - a bad record is delivered too, with its file and line, and reading goes on after it;
//   - only blank lines, code fences, JSON comments, and a table's header and title rows are skipped;
//   - memory follows the longest record, which [MaxBytes] bounds, and not the size of the input.
//
// [Read] and [ReadFile] give one record at a time. A [Batcher] groups them for a pipeline.
package records

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"golang.org/x/text/encoding"
)

// MaxBytes is the size of the largest record, as UTF-8.
const MaxBytes = 16 << 20

// ErrIncomplete is in the error of the last record of a source that could not be read to its end.
var ErrIncomplete = errors.New("reading stopped")

var errTooLong = fmt.Errorf("the record is longer than the limit of %d MiB", MaxBytes>>20)

// Record is a line of text, a JSON object, or a table's row as a JSON object.
type Record struct {
	// Data is the caller's to keep. In a bad record it holds the text as it was found.
	Data []byte
	// Object tells a JSON object from a line of text.
	Object bool
	// Line is where the record starts, counted from 1.
	Line int
	// Err says why the record is bad. It starts with the file and line.
	Err error
}

// Options say how to read a source. The zero value works out the format and expects UTF-8.
type Options struct {
	// Name is the source's path, if it has one. Errors quote it, and its extension hints at the format.
	Name   string
	Format Format
	// Encoding applies when there is no byte-order mark. Nil is UTF-8.
	Encoding encoding.Encoding
	// Columns are names that mark a table's header, besides the usual ones such as "subject".
	Columns []string
}

// Read returns the records of r, which may be gzip-compressed.
func Read(r io.Reader, opts Options) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		p := &parser{source: newSource(r, opts.Encoding), opts: opts, yield: yield}
		p.readAll()
		if !errors.Is(p.err, io.EOF) && p.err != nil {
			p.reject(p.line, nil, fmt.Errorf("%w: %w", ErrIncomplete, p.err))
		}
	}
}

// ReadFile returns the records of the file at path. A file that cannot be
// opened gives one bad record.
func ReadFile(path string, opts Options) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		f, err := os.Open(path)
		if err != nil {
			yield(Record{Err: fmt.Errorf("%w: %w", ErrIncomplete, err)})
			return
		}
		defer f.Close()
		opts.Name = path
		Read(f, opts)(yield)
	}
}

// Position names a line of a source the way errors do.
func Position(name string, line int) string {
	if name == "" {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("%s:%d", name, line)
}

// parser turns a source into records. Each format adds its methods in its own file.
type parser struct {
	*source
	opts    Options
	yield   func(Record) bool
	stopped bool // the caller wants no more records
}

func (p *parser) emit(r Record) {
	r.Data = r.Data[:len(r.Data):len(r.Data)] // its neighbours share the array
	p.stopped = p.stopped || !p.yield(r)
}

func (p *parser) reject(line int, data []byte, cause error) {
	p.emit(Record{Data: data, Line: line, Err: fmt.Errorf("%s: %w", Position(p.opts.Name, line), cause)})
}

// rejectLongLine reports the current line by its first bytes, and skips it.
func (p *parser) rejectLongLine() {
	p.reject(p.line, excerpt(p.window), errTooLong)
	p.skipLine()
}

// excerpt copies the start of an oversized record, so that the rest can be freed.
func excerpt(data []byte) []byte {
	return append([]byte(nil), data[:min(len(data), 1024)]...)
}
