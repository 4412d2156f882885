package records

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// layoutRows is how many rows are searched for the header.
const layoutRows = 30

// usualColumns are column names that a line of text or a row of data is unlikely to have as a cell.
var usualColumns = []string{
	"subject", "title", "summary", "text", "body", "description", "message", "content",
	"id", "ticket_id", "ticket id", "issue key",
	"betreff", "beschreibung", "objet", "sujet", "asunto", "descripción", "oggetto", "descrizione", "assunto", "descrição",
	"onderwerp", "omschrijving",
}

// separatorLine is how a file tells Excel its separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([[:punct:]\t])"?[,;\t ]*\n`)

// layout is how a table is written.
type layout struct {
	separator  byte
	headerLine int  // lines above it are titles
	known      bool // the header has a usual column name
	width      int
	rows       int  // how many rows this was judged by
	matching   int  // rows below the header that are as wide, if that is more than one cell
	certain    bool // this is a table even if nothing else says so
}

func (l layout) betterThan(other layout) bool {
	if l.known != other.known {
		return l.known
	}
	if l.matching != other.matching {
		return l.matching > other.matching
	}
	return l.width > other.width
}

// findLayout works out the layout of the table that starts with head.
func findLayout(head []byte, columns []string) layout {
	if m := separatorLine.FindSubmatch(head); m != nil {
		l := layoutWith(m[1][0], head[len(m[0]):], columns)
		l.headerLine++
		l.certain = true
		return l
	}
	best := layoutWith(',', head, columns)
	for _, separator := range []byte{';', '\t', '|'} {
		if l := layoutWith(separator, head, columns); l.betterThan(best) {
			best = l
		}
	}
	return best
}

// layoutWith finds the header, given the separator. It is the first row, unless
// a fuller row shows that what stands above it is a title or export details.
func layoutWith(separator byte, head []byte, columns []string) layout {
	rows := shapes(separator, head, columns)
	if len(rows) == 0 {
		return layout{separator: separator, headerLine: 1}
	}
	widths := map[int]int{}
	for _, r := range rows {
		widths[r.width]++
	}
	at, fullest := 0, rows[0].filled
	for i, r := range rows {
		above := rows[at]
		// Export details can be as wide as the table, but a blank row ends them.
		if r.afterBlank && r.known && r.filled == fullest && r.usualNames > above.usualNames {
			at = i
		}
		if r.filled <= fullest {
			continue
		}
		fullest = r.filled
		startsTable := i+1 < len(rows) && rows[i+1].width == r.width && widths[r.width] >= widths[above.width]
		switch {
		case r.known && (!above.known || startsTable):
			at = i
		case !above.known && startsTable && (r.named || above.filled == 1):
			at = i
		}
	}

	header := rows[at]
	l := layout{separator: separator, headerLine: header.line, known: header.known, width: header.width, rows: len(rows)}
	if header.width == 1 {
		l.separator = noSeparator
		return l
	}
	for _, r := range rows[at+1:] {
		if r.width == header.width {
			l.matching++
		}
	}
	// A plain header on the first row speaks for itself. Any other needs rows that bear it out.
	below := len(rows) - at - 1
	borneOut := 2*l.matching > below
	l.certain = header.known && !header.prose && (borneOut || at == 0 && !header.spaced)
	return l
}

// shape is what a row shows about being the header.
type shape struct {
	line, width, filled int
	usualNames          int
	afterBlank          bool
	named               bool // every cell is empty or could be a column name
	known               bool // named, and one name is a usual one
	spaced              bool // a space follows a separator, as in a sentence
	prose               bool // the first cell reads like the start of a sentence or a log line
}

// shapes describes the first rows of head that are not blank.
func shapes(separator byte, head []byte, columns []string) []shape {
	rows := rowReader{source: &source{window: head, line: 1, err: io.EOF}, separator: separator}
	var found []shape
	for afterBlank := false; len(found) < layoutRows; afterBlank = rows.row.filled() == 0 {
		// An open quote is most likely a long cell that goes on past the head.
		if rows.next() != nil {
			break
		}
		if r := &rows.row; r.filled() > 0 && !isFence(r.text) {
			s := shapeOf(r, columns)
			s.afterBlank = afterBlank
			found = append(found, s)
		}
	}
	return found
}

func shapeOf(r *row, columns []string) shape {
	s := shape{line: r.line, width: len(r.cells), filled: r.filled(), named: true}
	for i, name := range r.values() {
		isName := func(column string) bool { return strings.EqualFold(column, name) }
		if slices.ContainsFunc(usualColumns, isName) || slices.ContainsFunc(columns, isName) {
			s.usualNames++
		}
		s.named = s.named && (name == "" || name == "#" || strings.ContainsFunc(name, unicode.IsLetter))
		s.prose = s.prose || i == 0 && (strings.Count(name, " ") > 2 || strings.ContainsAny(name, ":=["))
	}
	s.known = s.usualNames > 0 && s.named
	s.spaced = s.width > 1 && r.text[r.cells[1].start-1] == ' '
	return s
}
