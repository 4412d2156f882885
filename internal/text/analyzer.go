package text

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A Style says what counts as a word.
type Style uint8

// The styles.
const (
	Prose   Style = iota // runs of letters and digits, without stop words
	Letters              // runs of letters, with no stop list: the paper's rule
	Log                  // the constant words of a log line; see logs.go
)

// Options choose an analysis.
type Options struct {
	Style     Style
	Language  string   // one of [Languages]
	StopWords []string // dropped in every inflection, besides the language's own
	Mask      bool     // hide addresses, URL paths and long numbers
}

// maxCachedWords bounds an Analyzer's memory at about 12 MB.
const maxCachedWords = 80_000

// An Analyzer turns text into a [Document].
type Analyzer struct {
	style     Style
	mask      bool
	english   bool
	stem      func(string) string
	fold      cases.Caser
	stopWords map[string]bool
	stopStems map[string]bool

	words  map[string]*Word  // by the bytes written, with ASCII in lower case
	places map[string]*place // by stem

	// The message being read.
	doc     *Document
	serial  uint64
	inTitle bool
	broken  bool // the next token starts a phrase
	word    []byte
}

// A place says where a stem stands in the terms of the message with this serial number,
// so that counting needs no table for each message.
type place struct {
	serial uint64
	index  int
}

// NewAnalyzer returns an Analyzer, or an error if the language is unknown.
func NewAnalyzer(o Options) (*Analyzer, error) {
	lang, ok := languages[o.Language]
	if !ok {
		return nil, fmt.Errorf("language is %q; it must be one of %s", o.Language, strings.Join(Languages(), ", "))
	}
	a := &Analyzer{
		style: o.Style, mask: o.Mask, english: o.Language == "english", stem: lang.stem, fold: cases.Fold(),
		stopWords: map[string]bool{}, stopStems: map[string]bool{},
		words: map[string]*Word{}, places: map[string]*place{},
	}
	stems, err := a.Stems(strings.Join(o.StopWords, " "))
	if err != nil {
		return nil, fmt.Errorf("stop_words: %w", err)
	}
	for _, stem := range stems {
		a.stopStems[stem] = true
	}
	if o.Style == Prose {
		for _, word := range stopList(o.Language) {
			a.stopWords[a.fold.String(word)] = true
		}
	}
	a.forget()
	return a, nil
}

// Analyze fills doc from a message's title, which may be empty, and body.
// It fails only on text that is not UTF-8 or is past a limit.
func (a *Analyzer) Analyze(doc *Document, title, body []byte) error {
	doc.Tokens, doc.Terms = doc.Tokens[:0], doc.Terms[:0]
	if size := len(title) + len(body); size > MaxTextBytes {
		return fmt.Errorf("the text has %d bytes; the limit is %d", size, MaxTextBytes)
	}
	if a.style == Prose {
		title = TrimSubject(title)
	}
	a.doc = doc
	a.serial++
	err := a.read(title, true)
	if err == nil {
		err = a.read(body, false)
	}
	if len(a.words) > maxCachedWords {
		a.forget()
	}
	return err
}

// Stems returns the stem of each word of text, stop words too.
func (a *Analyzer) Stems(text string) ([]string, error) {
	var doc Document
	err := a.Analyze(&doc, nil, []byte(text))
	stems := make([]string, len(doc.Tokens))
	for i, token := range doc.Tokens {
		stems[i] = token.Stem
	}
	return stems, err
}

func (a *Analyzer) forget() {
	clear(a.words)
	clear(a.places)
}

var errNotUTF8 = errors.New("the text is not valid UTF-8; set the scanner's encoding")

func (a *Analyzer) read(text []byte, inTitle bool) error {
	if !utf8.Valid(text) {
		return errNotUTF8
	}
	if utf8.RuneCount(text) != len(text) {
		text = norm.NFKC.Bytes(text)
	}
	a.inTitle = inTitle
	for len(text) > 0 {
		start, end := len(text), len(text)
		if a.mask {
			start, end = findPrivate(text)
		}
		a.broken = true
		if err := a.cut(text[:start]); err != nil {
			return err
		}
		text = text[end:]
	}
	return nil
}

// emit records one use of a word.
func (a *Analyzer) emit(written []byte) error {
	word, known := a.words[string(written)]
	if !known {
		if len(written) > MaxWordBytes {
			return fmt.Errorf("the text has a word of %d bytes; the limit is %d", len(written), MaxWordBytes)
		}
		word = a.learn(string(written))
	}
	doc := a.doc
	doc.Tokens = append(doc.Tokens, Token{word, a.broken})
	a.broken = false
	switch {
	case word.Stop:
	case word.place.serial == a.serial:
		doc.Terms[word.place.index].Count++
	case len(doc.Terms) == MaxTerms:
		return fmt.Errorf("the text has more than %d distinct words, which is the limit", MaxTerms)
	default:
		*word.place = place{a.serial, len(doc.Terms)}
		doc.Terms = append(doc.Terms, Term{word, 1, a.inTitle})
	}
	return nil
}

func (a *Analyzer) learn(written string) *Word {
	word := &Word{Spelling: strings.ToLower(written)}
	word.Stem = a.fold.String(a.stem(word.Spelling))
	if word.Stem == word.Spelling || word.Stem == "" {
		word.Stem = word.Spelling // one copy serves both
	}
	word.Stop = a.stopStems[word.Stem] || a.stopWords[a.fold.String(word.Spelling)]
	if word.place = a.places[word.Stem]; word.place == nil {
		word.place = &place{}
		a.places[word.Stem] = word.place
	}
	a.words[written] = word
	return word
}
