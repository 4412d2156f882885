// Package textflags holds the flags that say how to read a file's text, which tag and eval share.
package textflags

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding"

	"github.com/benthos-topics/benthos-topics/internal/records"
)

// The first two are also fields of the processors.
const (
	flagFields   = "fields"
	flagLanguage = "language"
	flagEncoding = "encoding"
)

// Flags returns the flags that Read reads.
func Flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: flagFields, Usage: "the `FIELDS` that hold the text, separated by commas", DefaultText: "subject, body, description and the like"},
		&cli.StringFlag{Name: flagLanguage, Usage: "the `LANGUAGE` of the stemmer and stop list, or none", DefaultText: "english"},
		&cli.StringFlag{Name: flagEncoding, Usage: "the `ENCODING` of files without a byte-order mark, such as windows-1252", Value: "utf-8"},
	}
}

// Values are the flags, checked.
type Values struct {
	Fields    []string
	Encoding  encoding.Encoding
	Processor map[string]any // the config that they stand for; the processor checks the language
}

// Read returns the values of the flags.
func Read(c *cli.Context) (v Values, err error) {
	v.Processor = map[string]any{}
	if c.IsSet(flagLanguage) {
		v.Processor[flagLanguage] = c.String(flagLanguage)
	}
	if c.IsSet(flagFields) {
		for field := range strings.SplitSeq(c.String(flagFields), ",") {
			v.Fields = append(v.Fields, strings.TrimSpace(field))
		}
		if slices.Contains(v.Fields, "") {
			return v, fmt.Errorf("--%s is %q, and must be names separated by commas", flagFields, c.String(flagFields))
		}
		v.Processor[flagFields] = v.Fields
	}
	v.Encoding, err = records.ParseEncoding(c.String(flagEncoding))
	return v, err
}
