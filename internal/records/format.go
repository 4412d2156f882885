package records

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Format is a way to split a source into records.
type Format string

// The formats. The empty Format is Auto.
const (
	// Auto goes by the file's extension and, failing that, by how the text starts.
	Auto Format = "auto"
	// Lines is a record a line: an object if it opens with `{"`, else text.
	Lines Format = "lines"
	// JSON is JSON Lines, an array of objects, or indented objects one after another.
	JSON Format = "json"
	// CSV is a table with a header, separated by commas, semicolons, tabs or bars.
	CSV Format = "csv"
)

// Formats are the names of the formats.
var Formats = []string{string(Auto), string(Lines), string(JSON), string(CSV)}

// ParseFormat returns the format with the given name.
func ParseFormat(name string) (Format, error) {
	if !slices.Contains(Formats, name) {
		return "", fmt.Errorf("format %q is unknown: use one of %s", name, strings.Join(Formats, ", "))
	}
	return Format(name), nil
}

// Extension returns the extension of path in lower case, looking past ".gz".
func Extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// FormatOf returns the format that the extension of path stands for, or Auto.
// ".txt" stands for none, because Excel saves tables under it.
func FormatOf(path string) Format {
	switch Extension(path) {
	case ".csv", ".tsv":
		return CSV
	case ".json", ".jsonl", ".ndjson":
		return JSON
	case ".log":
		return Lines
	}
	return Auto
}

func (p *parser) readAll() {
	format := p.opts.Format
	if format == "" || format == Auto {
		format = FormatOf(p.opts.Name)
	}
	if format == Auto {
		format = p.sniff()
	}
	switch format {
	case CSV:
		p.readTable()
	case JSON:
		p.readJSON()
	default:
		p.readLines(false)
	}
}

var (
	// jsonStart matches an object or an array of objects, and not "[INFO] ..." or "{main} ...".
	jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*"|^\[\s*\]\s*$`)
	// onlyBrackets matches a start that more text could still turn into jsonStart.
	onlyBrackets = regexp.MustCompile(`^(\[\s*)?(\{\s*)?$`)
)

// sniff picks a format from the text that has arrived. It waits for the first
// line and no more, so that a quiet pipe is not held up.
func (p *parser) sniff() Format {
	start := p.opening()
	if jsonStart.Match(start) {
		return JSON
	}
	if _, err := p.lineEnd(0); err == nil && findLayout(wholeLines(p.head()), p.opts.Columns).certain {
		return CSV
	}
	return Lines
}

// head returns the part of the window that the format is judged by.
func (p *parser) head() []byte {
	return p.window[:min(len(p.window), chunkBytes)]
}

func wholeLines(text []byte) []byte {
	return text[:bytes.LastIndexByte(text, '\n')+1]
}

// opening returns the head from its first content on, once there is enough of it to tell JSON by.
func (p *parser) opening() []byte {
	for {
		rest := bytes.TrimSpace(p.head())
		for isAside(rest) {
			_, rest, _ = bytes.Cut(rest, []byte{'\n'})
			rest = bytes.TrimSpace(rest)
		}
		undecided := onlyBrackets.Match(rest) || !bytes.Contains(p.window, []byte{'\n'})
		if !undecided || len(p.window) >= chunkBytes || !p.fill() {
			return rest
		}
	}
}

// isFence reports whether line opens or closes a Markdown code block, as around text copied from a chat.
func isFence(line []byte) bool {
	return bytes.HasPrefix(line, []byte("```"))
}

// isAside reports whether a line among JSON records is a code fence or a comment.
func isAside(line []byte) bool {
	return isFence(line) || bytes.HasPrefix(line, []byte("//"))
}
