package tag

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/benthos-topics/benthos-topics/internal/records"
)

const stdinPath = "-"

// The input formats besides those of the records package.
const (
	formatEML  = "eml"
	formatMbox = "mbox"
)

var inputFormats = slices.Concat(records.Formats, []string{formatEML, formatMbox})

// unreadable says what to do with files that people may well try.
var unreadable = map[string]string{
	".xlsx": "save it as CSV UTF-8", ".xls": "save it as CSV UTF-8", ".ods": "save it as CSV UTF-8",
	".msg": "export it as .eml", ".pst": "export it as .mbox", ".ost": "export it as .mbox",
	".zip": "unpack it", ".tar": "unpack it", ".tgz": "unpack it", ".zst": "unpack it", ".bz2": "unpack it", ".xz": "unpack it",
	".pdf": "save it as text", ".docx": "save it as text",
}

// source is a file to read, or standard input.
type source struct {
	path   string
	format string // empty if the name does not tell
}

// plan is what the paths on the command line stand for.
type plan struct {
	sources []source
	bytes   int64    // their total size
	endless bool     // one is a pipe, so the size says nothing
	skipped []string // files in folders that are of no kind we read
	output  fs.FileInfo
}

// makePlan checks every path, and reports all that are wrong at once.
func makePlan(paths []string, out io.Writer) (*plan, error) {
	p := &plan{}
	if f, ok := out.(*os.File); ok {
		p.output, _ = f.Stat() // left nil, it matches no file
	}
	if len(paths) == 0 {
		paths = []string{stdinPath}
	}
	var problems []error
	for _, path := range paths {
		problems = append(problems, p.addPath(path))
	}
	return p, errors.Join(problems...)
}

func (p *plan) addPath(path string) error {
	if path == stdinPath {
		p.sources, p.endless = append(p.sources, source{path: path}), true
		return nil
	}
	info, err := os.Stat(path)
	switch advice := unreadable[records.Extension(path)]; {
	case err != nil:
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		before := len(p.sources)
		if err := p.addFolder(path); err != nil || len(p.sources) > before || isMaildir(path) {
			return err
		}
		return fmt.Errorf("%s holds no .jsonl, .json, .csv, .tsv, .txt, .log, .eml or .mbox file, and no Maildir", path)
	case advice != "":
		return fmt.Errorf("%s is not a kind of file that can be read: %s first", path, advice)
	case p.isOutput(info):
		return fmt.Errorf("%s is also the output", path)
	}
	return p.addFile(source{path: path, format: formatByName(path)}, info)
}

// isOutput guards against reading what we write, which would never end.
func (p *plan) isOutput(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && os.SameFile(info, p.output)
}

func (p *plan) addFile(s source, info fs.FileInfo) error {
	if info.Mode().IsRegular() {
		f, err := os.Open(s.path)
		if err != nil {
			return err
		}
		f.Close()
	} else {
		p.endless = true // and not opened on trial, which would use up a named pipe
	}
	p.sources, p.bytes = append(p.sources, s), p.bytes+info.Size()
	return nil
}

// addFolder adds the files under dir in name order. Hidden ones are left out,
// except for a Maildir's subfolders, whose names start with a dot.
func (p *plan) addFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	maildir := isMaildir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") && !isMaildir(path):
		case maildir && entry.Name() == "tmp": // unfinished deliveries
		case entry.IsDir():
			err = p.addFolder(path)
		default:
			err = p.addEntry(source{path: path, format: formatByName(path)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) addEntry(s source) error {
	info, err := os.Stat(s.path)
	switch {
	case err != nil || !info.Mode().IsRegular() || s.format == "" && records.Extension(s.path) != ".txt":
		p.skipped = append(p.skipped, s.path)
	case !p.isOutput(info):
		return p.addFile(s, info)
	}
	return nil
}

func formatByName(path string) string {
	switch extension := records.Extension(path); {
	case extension == ".eml":
		return formatEML
	case extension == ".mbox", filepath.Base(path) == "mbox": // Apple Mail exports NAME.mbox/mbox
		return formatMbox
	case records.FormatOf(path) != records.Auto:
		return string(records.FormatOf(path))
	case holdsMessages(filepath.Dir(path)):
		return formatEML
	}
	return ""
}

// isMaildir asks only for "cur", since archives drop empty folders.
func isMaildir(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, "cur"))
	return err == nil && info.IsDir()
}

// holdsMessages reports whether dir is where a Maildir keeps a file a message.
func holdsMessages(dir string) bool {
	name := filepath.Base(dir)
	return name == "cur" || name == "new" && isMaildir(filepath.Join(dir, ".."))
}

// share returns the part of the input that so many bytes are, or unknownShare.
func (p *plan) share(bytesRead int64) float64 {
	if p.endless || p.bytes == 0 {
		return unknownShare
	}
	return min(float64(bytesRead)/float64(p.bytes), 1)
}
