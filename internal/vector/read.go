package vector

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

const (
	// MaxDimension is the most numbers that a vector may have.
	MaxDimension = 8192
	// maxNumbers holds a table to 4 GiB. fastText's largest files, of two
	// million words by 300, need 2.4 GB.
	maxNumbers = 1 << 30
	maxWords   = 1 << 23
	maxLine    = 1 << 20
	// maxMagnitude keeps sums of squares finite in a float32.
	maxMagnitude = 1e9
)

// Read parses word vectors in the text format of fastText, word2vec and GloVe:
// an optional line "WORDS DIMENSION", then a word and its numbers on each line,
// commonest word first. Words are lower-cased, and of two that then match the
// first is kept.
func Read(r io.Reader) (*Table, error) {
	p := parser{table: &Table{ranks: map[string]int32{}}}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, maxLine), maxLine)
	number := 1
	for ; lines.Scan(); number++ {
		line := lines.Bytes()
		if number == 1 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if err := p.line(bytes.TrimRight(line, " \t")); err != nil {
			// A failed read ends in half a line, which is not the cause.
			if lines.Err() != nil {
				break
			}
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, fmt.Errorf("line %d: %w", number, lines.Err())
	case p.entries == 0:
		return nil, errors.New("no word vectors found")
	}
	p.table.findCommonDirection()
	return p.table, nil
}

type parser struct {
	table   *Table
	entries int
	fields  [][]byte
}

func (p *parser) line(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	p.split(line)
	t := p.table
	if t.dimension == 0 {
		dimension, isHeader := p.header()
		if dimension < 2 || dimension > MaxDimension {
			return fmt.Errorf("vectors of %d numbers; 2 to %d are allowed, as text separated by spaces", dimension, MaxDimension)
		}
		t.dimension = dimension
		if isHeader {
			return nil
		}
	}
	if p.entries++; p.entries > min(maxWords, maxNumbers/t.dimension) {
		return fmt.Errorf("more than %d words; keep the first lines of the file, which hold the commonest", p.entries-1)
	}
	return p.entry()
}

// split cuts at spaces and tabs only: fastText has words that hold other white
// space. The first field is the word, even if it is empty.
func (p *parser) split(line []byte) {
	p.fields = p.fields[:0]
	start := 0
	for i, c := range line {
		if c == ' ' || c == '\t' {
			if i > start || i == 0 {
				p.fields = append(p.fields, line[start:i])
			}
			start = i + 1
		}
	}
	p.fields = append(p.fields, line[start:])
}

// header returns the dimension that the first line states or shows. The count
// of words is not held against the file, which people shorten with head.
func (p *parser) header() (dimension int, isHeader bool) {
	if len(p.fields) == 2 {
		_, countErr := strconv.Atoi(string(p.fields[0]))
		dimension, err := strconv.Atoi(string(p.fields[1]))
		if countErr == nil && err == nil {
			return dimension, true
		}
	}
	return len(p.fields) - 1, false
}

func (p *parser) entry() error {
	t := p.table
	word, numbers := p.fields[0], p.fields[1:]
	if len(numbers) > t.dimension {
		// GloVe's largest file has entries such as ". . .", which match no word.
		if _, err := parseNumber(numbers[0]); err != nil {
			return nil
		}
	}
	row := t.nextRow()
	for i, field := range numbers[:min(len(numbers), len(row))] {
		value, err := parseNumber(field)
		if err != nil {
			return fmt.Errorf("word %.40q: %w", word, err)
		}
		row[i] = value
	}
	if len(numbers) != t.dimension {
		return fmt.Errorf("word %.40q has %d numbers, but the file's dimension is %d", word, len(numbers), t.dimension)
	}
	key := strings.ToLower(string(word))
	if _, seen := t.ranks[key]; !seen {
		t.ranks[key] = int32(len(t.ranks))
	}
	return nil
}

func parseNumber(field []byte) (float32, error) {
	value, err := strconv.ParseFloat(string(field), 32)
	if err != nil {
		return 0, fmt.Errorf("%.20q is not a number (the file must be text, not a binary model)", field)
	}
	if !(math.Abs(value) <= maxMagnitude) {
		return 0, fmt.Errorf("%.20q is not a finite number between %g and %g", field, -maxMagnitude, maxMagnitude)
	}
	return float32(value), nil
}
