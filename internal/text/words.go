package text

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// A class is a character's part in making words.
type class uint8

const (
	other    class = iota // ends a word and a phrase
	space                 // ends a word
	digit                 // part of a word
	letter                // part of a word
	mark                  // belongs to the character before
	unspaced              // a letter of a script that puts no space between words
	ignored               // invisible: a soft hyphen, a joiner
)

var asciiClass = func() (classes [utf8.RuneSelf]class) {
	for c := range classes {
		classes[c] = classOf(rune(c))
	}
	return classes
}()

// endsWord marks the bytes that end a word whatever follows them.
var endsWord = func() (table [256]bool) {
	for c, class := range asciiClass {
		table[c] = class <= space && c != '\''
	}
	return table
}()

func classOf(r rune) class {
	switch {
	case unicode.IsLetter(r):
		if r == 'ー' || r >= 'ก' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
			return unspaced
		}
		return letter
	case unicode.IsDigit(r):
		return digit
	case r == '-' || unicode.IsSpace(r):
		return space
	case r == '\u200b': // a zero-width space does part words
		return space
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return ignored
	case unicode.IsMark(r):
		return mark
	}
	return other
}

// classAt returns the class and size of the character at text[i], or other past the end.
func classAt(text []byte, i int) (class, int) {
	if i >= len(text) {
		return other, 0
	}
	if text[i] < utf8.RuneSelf {
		return asciiClass[text[i]], 1
	}
	r, size := utf8.DecodeRune(text[i:])
	return classOf(r), size
}

// cut emits the words of text[:end], after which come more than keyBytes zeros.
func (a *Analyzer) cut(text []byte, end int) error {
	for i := 0; i < end; {
		if text[i] == ' ' {
			i++
			continue
		}
		// Most words are all ASCII letters, and plainly ended.
		if k, n := asciiLetters(text[i:]); n >= 2 && endsWord[text[i+n]] {
			a.queue, a.broken = append(a.queue, queued{k, a.broken}), false
			if i += n; len(a.queue) == queueLength {
				a.flush()
			}
			continue
		}
		var err error
		switch c, size := classAt(text, i); {
		case c == letter, c == digit && a.style != Letters:
			i, err = a.cutWord(text, i)
		case c == unspaced:
			i, err = a.cutPairs(text, i)
		case text[i] == escape:
			i = colourCodeEnd(text, i)
		default:
			a.broken = a.broken || c != space
			i += size
		}
		if err != nil {
			return err
		}
	}
	a.flush()
	return nil
}

const escape = 0x1b

// colourCodeEnd returns the end of the terminal control sequence at text[i], whose last letter
// would otherwise open the next word.
func colourCodeEnd(text []byte, i int) int {
	if i++; text[i] != '[' {
		return i
	}
	for i++; text[i] >= ' ' && text[i] < '@'; {
		i++
	}
	return i + 1
}

// cutWord emits the word that starts at text[i] and returns its end.
func (a *Analyzer) cutWord(text []byte, i int) (int, error) {
	word, extraBytes := a.word[:0], 0
scan:
	for i < len(text) {
		if lower := text[i] | 0x20; lower-'a' < 26 {
			word = append(word, lower)
			i++
			continue
		}
		c, size := classAt(text, i)
		switch {
		case c == letter, c == mark, c == digit && a.style != Letters:
			word = append(word, text[i:i+size]...)
			extraBytes += size - 1
		case c != ignored:
			break scan
		}
		i += size
	}
	a.word = word
	if a.english && a.style == Prose {
		if n := negationSuffix(word, text[i:]); n >= 0 {
			return i + n, a.emit(not)
		}
	}
	// One Hangul syllable is a word; one letter is not.
	if len(word)-extraBytes < 2 && !isHangul(word) {
		a.broken = true
		return i, nil
	}
	return i, a.emit(word)
}

var not = []byte("not")

// negationSuffix returns how many bytes of rest complete word into a form of "not", such as
// "isn't", or -1 if it is none.
func negationSuffix(word, rest []byte) int {
	if len(rest) < 2 || rest[0] == ' ' || word[len(word)-1] != 'n' {
		return -1
	}
	for _, suffix := range [...]string{"'t", "’t", "'T", "’T"} {
		if bytes.HasPrefix(rest, []byte(suffix)) {
			if next, _ := classAt(rest, len(suffix)); next != letter {
				return len(suffix)
			}
		}
	}
	return -1
}

func isHangul(word []byte) bool {
	r, _ := utf8.DecodeRune(word)
	return r >= utf8.RuneSelf && unicode.Is(unicode.Hangul, r)
}

// cutPairs emits each pair of neighbours in the run of unspaced script at text[i], or a lone
// character, and returns the run's end. Pairs stand in for words without a dictionary.
func (a *Analyzer) cutPairs(text []byte, i int) (int, error) {
	second := characterEnd(text, i)
	if c, _ := classAt(text, second); c != unspaced {
		return second, a.emit(text[i:second])
	}
	for {
		end := characterEnd(text, second)
		if err := a.emit(text[i:end]); err != nil {
			return end, err
		}
		if c, _ := classAt(text, end); c != unspaced {
			return end, nil
		}
		i, second = second, end
	}
}

// characterEnd returns the end of the character at text[i], with its combining marks.
func characterEnd(text []byte, i int) int {
	_, size := classAt(text, i)
	for c := mark; c == mark; c, size = classAt(text, i) {
		i += size
	}
	return i
}
