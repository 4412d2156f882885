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

	words  wordCache
	stems  map[string]stem
	places []place // by the number of a stem

	// The message being read.
	doc     *Document
	text    []byte
	serial  uint32
	inTitle bool
	broken  bool // the next token starts a phrase
	word    []byte
	queue   []queued
	fetched int32 // keeps the compiler from dropping reads that only warm the cache
}

// A place says where a stem stands in the terms of the message with this serial number,
// so that counting needs no table for each message.
type place struct {
	serial, index uint32
}

type stem struct {
	text   string
	number int32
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
	}
	a.forget()
	stems, err := a.Stems(strings.Join(o.StopWords, " "))
	if err != nil {
		return nil, fmt.Errorf("stop_words: %w", err)
	}
	for _, stem := range stems {
		a.stopStems[stem] = true
	}
	for _, word := range map[Style][]string{Prose: stopList(o.Language), Log: calendarWords}[o.Style] {
		a.stopWords[a.fold.String(word)] = true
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
		title, body = TrimSubject(title), Plain(body)
	}
	a.doc, a.queue = doc, a.queue[:0]
	if a.serial++; a.serial == 0 {
		a.forget()
		a.serial++
	}
	err := a.read(title, true)
	if err == nil {
		err = a.read(body, false)
	}
	for _, term := range doc.Terms { // every caller reads these next
		a.fetched += int32(term.Spelling[0])
	}
	if err == nil && len(doc.Terms) > MaxTerms {
		err = errTooManyTerms
	}
	if a.words.len() > maxCachedWords {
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
	a.words, a.stems, a.places = newWordCache(), map[string]stem{}, a.places[:0]
}

var errNotUTF8 = errors.New("the text is not valid UTF-8; set the scanner's encoding")

func (a *Analyzer) read(text []byte, inTitle bool) error {
	if len(text) == 0 {
		return nil
	}
	if !isASCII(text) {
		if !utf8.Valid(text) {
			return errNotUTF8
		}
		text = norm.NFKC.Bytes(text)
	}
	// A zero ends a word and a phrase, so zeros both hide a span and pad the end for cut.
	a.text = append(append(a.text[:0], text...), make([]byte, keyBytes+1)...)
	for rest := a.text[:len(text)]; a.mask && len(rest) > 0; {
		start, end := findPrivate(rest)
		if clear(rest[start:end]); a.style == Log && start < end {
			rest[start], rest[end-1] = '0', '0' // so that a name it was part of stays a value
		}
		rest = rest[end:]
	}
	if a.style == Log {
		hideLogValues(a.text, len(text))
	}
	a.inTitle, a.broken = inTitle, true
	return a.cut(a.text, len(text))
}

// emit records one use of a word, given with its ASCII in lower case.
func (a *Analyzer) emit(written []byte) error {
	if len(written) > MaxWordBytes {
		return fmt.Errorf("the text has a word of %d bytes; the limit is %d", len(written), MaxWordBytes)
	}
	if len(a.doc.Terms) > MaxTerms { // before any more words are stemmed
		return errTooManyTerms
	}
	a.flush()
	a.count(a.slotOf(written), a.broken)
	a.broken = false
	return nil
}

func (a *Analyzer) slotOf(written []byte) *slot {
	s := a.words.find(written)
	if s.word == nil {
		s.word, s.stem = a.learn(string(written))
	}
	return s
}

// Plain words wait in a queue, so that their slots are fetched from memory together and not one by one.
type queued struct {
	key    key
	broken bool
}

const queueLength = 32

// flush records the uses of the queued words.
func (a *Analyzer) flush() {
	for _, q := range a.queue {
		a.fetched += a.words.slots[a.words.home(q.key)].stem
	}
	for _, q := range a.queue {
		if s := a.words.probe(q.key); s.word != nil {
			a.count(s, q.broken)
		} else if len(a.doc.Terms) <= MaxTerms {
			a.count(a.slotOf(q.key.bytes()), q.broken)
		}
	}
	a.queue = a.queue[:0]
}

var errTooManyTerms = fmt.Errorf("the text has more than %d distinct words, which is the limit", MaxTerms)

func (a *Analyzer) count(s *slot, broken bool) {
	doc := a.doc
	doc.Tokens = append(doc.Tokens, Token{s.word, broken})
	if s.stem < 0 {
		return
	}
	if p := &a.places[s.stem]; p.serial == a.serial {
		doc.Terms[p.index].Count++
	} else {
		*p = place{a.serial, uint32(len(doc.Terms))}
		doc.Terms = append(doc.Terms, Term{s.word, 1, a.inTitle})
	}
}

// learn returns a new word, and the number of its stem or -1.
func (a *Analyzer) learn(written string) (*Word, int32) {
	if written == "cannot" && a.english && a.style == Prose {
		written = string(not)
	}
	word := &Word{Spelling: strings.ToLower(written)}
	if word.Stem = a.folded(a.stem(word.Spelling)); word.Stem == "" {
		word.Stem = word.Spelling
	} else if strings.HasPrefix(word.Spelling, word.Stem) {
		word.Stem = word.Spelling[:len(word.Stem)] // one copy serves both
	}
	blank := a.style == Prose && strings.Trim(word.Spelling, "x0") == "" // "XXXX" for a removed detail, or the "00" of a price
	if word.Stop = blank || a.stopStems[word.Stem] || a.stopWords[a.folded(word.Spelling)]; word.Stop {
		return word, -1
	}
	known, found := a.stems[word.Stem]
	if !found {
		known = stem{word.Stem, int32(len(a.places))}
		a.stems[word.Stem], a.places = known, append(a.places, place{})
	}
	word.Stem = known.text // strings at one address compare without a look at their bytes
	return word, known.number
}

// folded folds the case of a word that is already in lower case.
func (a *Analyzer) folded(word string) string {
	if isASCII([]byte(word)) {
		return word
	}
	return a.fold.String(word)
}
