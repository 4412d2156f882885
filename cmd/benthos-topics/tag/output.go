package tag

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/tidwall/gjson"

	"github.com/benthos-topics/benthos-topics/internal/records"
)

// output writes tagged records. Each batch is flushed: that is one system call
// for many records when input is plentiful, and no delay when it is not.
type output interface {
	write(service.MessageBatch) error
}

func newOutput(w io.Writer, asCSV bool) output {
	buffered := bufio.NewWriterSize(w, 256<<10)
	if asCSV {
		return &csvOutput{buffered: buffered, table: csv.NewWriter(buffered)}
	}
	return jsonOutput{buffered}
}

type jsonOutput struct{ w *bufio.Writer }

func (o jsonOutput) write(batch service.MessageBatch) error {
	for _, message := range batch {
		object, err := message.AsBytes()
		if err != nil {
			return err
		}
		_, _ = o.w.Write(object) // Flush returns the error
		_ = o.w.WriteByte('\n')
	}
	return o.w.Flush()
}

// tagColumns follow a record's own columns, whether or not the first records have these tags.
var tagColumns = []string{"id", "name", "keywords", "status", "similarity", "node", "reset", "theme", "route", "route_confidence", "events"}

// csvOutput writes a table. It streams, so its columns are the fields of the
// first batch; a field that turns up later goes into the last column, as JSON.
type csvOutput struct {
	buffered *bufio.Writer
	table    *csv.Writer
	columns  map[column]int
}

type column struct {
	name  string
	isTag bool
}

func (c column) title() string {
	if c.isTag {
		return "topic_" + c.name
	}
	return c.name
}

type field struct {
	column
	value gjson.Result
}

// fieldsOf lists a record's own fields and its tags.
func fieldsOf(object []byte) []field {
	fields := make([]field, 0, 2*len(tagColumns))
	gjson.ParseBytes(object).ForEach(func(key, value gjson.Result) bool {
		if key.Str != tagsField {
			fields = append(fields, field{column{name: key.Str}, value})
			return true
		}
		value.ForEach(func(key, value gjson.Result) bool {
			fields = append(fields, field{column{name: key.Str, isTag: true}, value})
			return true
		})
		return true
	})
	return fields
}

func (o *csvOutput) write(batch service.MessageBatch) error {
	rows := make([][]field, len(batch))
	for i, message := range batch {
		object, err := message.AsBytes()
		if err != nil {
			return err
		}
		rows[i] = fieldsOf(object)
	}
	if o.columns == nil && len(rows) > 0 {
		o.writeHeader(rows)
	}
	for _, row := range rows {
		_ = o.table.Write(o.cells(row)) // Error returns it
	}
	o.table.Flush()
	return o.table.Error()
}

func (o *csvOutput) writeHeader(rows [][]field) {
	const maxOwnColumns = 1000 // records may use their keys as data
	o.columns = map[column]int{}
	var titles []string
	add := func(c column) {
		if _, seen := o.columns[c]; !seen {
			o.columns[c] = len(titles)
			titles = append(titles, defuse(c.title()))
		}
	}
	for _, row := range rows {
		for _, f := range row {
			if !f.isTag && len(titles) < maxOwnColumns {
				add(f.column)
			}
		}
	}
	for _, name := range tagColumns {
		add(column{name: name, isTag: true})
	}
	_, _ = o.buffered.WriteString("\uFEFF") // or Excel garbles every letter outside ASCII
	_ = o.table.Write(append(titles, "other_fields"))
}

func (o *csvOutput) cells(row []field) []string {
	cells := make([]string, len(o.columns)+1)
	var others []string
	for _, f := range row {
		if at, ok := o.columns[f.column]; ok && cells[at] == "" {
			cells[at] = defuse(cellText(f.value))
		} else {
			others = append(others, string(records.AppendString(nil, []byte(f.title())))+":"+f.value.Raw)
		}
	}
	if len(others) > 0 {
		cells[len(o.columns)] = defuse("{" + strings.Join(others, ",") + "}")
	}
	return cells
}

// cellText gives a list of strings with commas between them, and any other structure as JSON.
func cellText(value gjson.Result) string {
	switch {
	case value.Type == gjson.String, value.Type == gjson.Null:
		return value.Str
	case !value.IsArray():
		return value.Raw
	}
	var items []string
	for _, item := range value.Array() {
		if item.Type != gjson.String {
			return value.Raw
		}
		items = append(items, item.Str)
	}
	return strings.Join(items, ", ")
}

var (
	formulaStart = regexp.MustCompile(`^(?:[\t\r\n]|[\s\p{Z}\p{C}]*[-+=@－＋＝＠])`)
	plainNumber  = regexp.MustCompile(`^-\d+(?:[.,]\d+)?$`)
	// A spreadsheet that splits on semicolons or tabs ignores our quotes, and
	// starts a cell at each of those and at each line break.
	innerFormula = regexp.MustCompile(`([;\t\r\n][ "]*)(=|[-+@][^;\t\r\n]*[(|!])`)
)

// defuse puts an apostrophe before whatever a spreadsheet could run as a formula.
func defuse(text string) string {
	if strings.ContainsAny(text, ";\t\r\n") {
		text = innerFormula.ReplaceAllString(text, "$1'$2")
	}
	if first, _ := utf8.DecodeRuneInString(text); text == "" || unicode.IsLetter(first) || unicode.IsDigit(first) {
		return text // nearly every cell, and far cheaper than the patterns
	}
	if formulaStart.MatchString(text) && !plainNumber.MatchString(text) {
		return "'" + text
	}
	return text
}
