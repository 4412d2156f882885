package text

import "unicode/utf8"

// IsPair reports whether the word was cut from a script without spaces. Such words overlap
// their neighbours, so joining them does not give back the text.
func (w *Word) IsPair() bool {
	r, _ := utf8.DecodeRuneInString(w.Spelling)
	return r >= utf8.RuneSelf && classOf(r) == unspaced
}
