// Package text turns bytes into terms.
//
// An [Analyzer] runs fixed steps: dropping of markup (html.go), Unicode normalisation (NFKC), hiding of private spans
// (private.go), cutting into words (words.go), then case folding, the stop list and the stemmer
// of a language (language.go). The result is a [Document], and the same text and [Options]
// always give the same one.
//
// An Analyzer remembers the words it has met, so known words cost one look-up and no
// allocation. It is therefore not safe for concurrent use: keep one for each goroutine.
package text

import "strings"

// Limits on one message, set far above real use.
const (
	MaxTextBytes = 4 << 20
	MaxTerms     = 50_000
	MaxWordBytes = 1024
)

// A Word is one spelling and what it counts as. Words are shared between an Analyzer's
// documents, and only its goroutine may set the hint.
type Word struct {
	Spelling string // as written, in lower case
	Stem     string
	Stop     bool // on the stop list, and so never a term

	// Hint is where a lexicon last found the stem, which spares it a look-up. It may be wrong.
	Hint int32
}

// A Token is one use of a word.
type Token struct {
	*Word
	// Break is true when more than spaces or a hyphen parts the word from the one before,
	// so that no phrase runs across.
	Break bool
}

// A Term is a stem of a message, under the spelling it first had there.
type Term struct {
	*Word
	Count   int32
	InTitle bool
}

// A Document is an analysed message. Its slices are reused by the next [Analyzer.Analyze] into it.
type Document struct {
	Tokens []Token // every word in reading order, stop words too
	Terms  []Term  // distinct stems in order of first use, without stop words
}

// Clone returns a copy that later analysis leaves alone.
func (d *Document) Clone() *Document {
	return &Document{Tokens: append([]Token(nil), d.Tokens...), Terms: append([]Term(nil), d.Terms...)}
}

// IsTitleField reports whether a field of this name, or at this dot path, heads a message.
func IsTitleField(path string) bool {
	switch strings.ToLower(path[strings.LastIndexByte(path, '.')+1:]) {
	case "subject", "title", "summary":
		return true
	}
	return false
}
