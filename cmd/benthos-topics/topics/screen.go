package topics

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// A screen collects output for people. Nothing written to it can steer a terminal.
type screen struct {
	text bytes.Buffer
}

// Bytes returns what has been written.
func (w *screen) Bytes() []byte { return w.text.Bytes() }

func (w *screen) line(format string, args ...any) {
	w.text.WriteString(strings.TrimRight(plain(fmt.Sprintf(format, args...)), " ") + "\n")
}

// table writes rows in columns, by the width that a terminal gives their characters. align has a
// letter for each column: l for left or r for right.
func (w *screen) table(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i := range row {
			row[i] = plain(row[i])
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)); align[i] == 'r' {
				row[i] = padding + cell
			} else {
				row[i] += padding
			}
		}
		w.line("%s", strings.Join(row, "  "))
	}
}

// steers reports whether r is a command to a terminal, or reorders the text around it.
func steers(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }

func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case steers(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// escapeControls keeps the meaning of JSON, whose encoder escapes only the controls below space.
func escapeControls(json []byte) []byte { return escapeControlsAs(`\u%04x`, json) }

func escapeControlsAs(format string, document []byte) []byte {
	var escaped bytes.Buffer
	for _, r := range string(document) {
		if r != '\n' && r != '\t' && steers(r) {
			fmt.Fprintf(&escaped, format, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.Bytes()
}
