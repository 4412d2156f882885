package text

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A number is private from this many digits: in one word, or over a run of groups.
// Status codes and years are shorter.
const (
	longWordDigits  = 5
	longGroupDigits = 7
)

// Mask returns text with each address, URL path, query, long number and assigned secret replaced by "…".
func Mask(text []byte) string {
	if !isASCII(text) {
		text = norm.NFKC.Bytes(text)
	}
	var masked strings.Builder
	masked.Grow(len(text))
	for len(text) > 0 {
		start, end := findPrivate(text)
		masked.Write(text[:start])
		if start < end {
			masked.WriteString("…")
		}
		text = text[end:]
	}
	return masked.String()
}

// suspect marks the bytes that every private span holds one of.
var suspect = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= utf8.RuneSelf || strings.IndexByte("0123456789@/?#=", byte(c)) >= 0
	}
	return table
}()

func firstSuspect(text []byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		// The same bytes as in the table, eight at a time.
		if x := binary.LittleEndian.Uint64(text[i:]); x&highBits|between(x, '/', '9')|between(x, '?', '@')|between(x, '#', '#')|between(x, '=', '=') != 0 {
			break
		}
	}
	for i < len(text) && !suspect[text[i]] {
		i++
	}
	return i
}

// findPrivate returns the first private span of text, or an empty one at its end.
// It takes time in proportion to the end it returns.
func findPrivate(text []byte) (start, end int) {
	for i := 0; i < len(text); {
		if i += firstSuspect(text[i:]); i == len(text) {
			break
		}
		c, size := classAt(text, i)
		private := false
		switch {
		case i > 0 && text[i-1] == '%' && bytes.HasPrefix(text[i:], []byte("40")) && isHost(text[i:spanEnd(text, i, domainMarks)]):
			start, end, private = address(text, i-1, i+2) // an @ as a URL escapes it
		case c == digit:
			start, end, private = number(text, i)
		case text[i] == '@' && isSpacedAt(text, i):
			start, end, private = address(text, i-1, i+2)
		case text[i] == '@':
			start, end, private = address(text, i, i+1)
		case text[i] == '=':
			start, end, private = secret(text, i)
		case size == 1:
			start, end, private = urlTail(text, i)
		default:
			end = i + size
		}
		if private {
			return start, end
		}
		i = end
	}
	return len(text), len(text)
}

// number reads the run of words with digits around text[at].
func number(text []byte, at int) (start, end int, private bool) {
	start, end = spanStart(text, at, "", at), at
	for i, total := at, 0; ; {
		digits, others := 0, 0
		for c, size := classAt(text, i); c.inWord(); c, size = classAt(text, i) {
			if c == digit {
				digits++
			} else {
				others++
			}
			i += size
		}
		// A word such as "2fa" or "iphone12" is no group of a number that a space parts it from.
		isWord := others > digits
		if digits == 0 || isWord && total > 0 && text[end] == ' ' {
			break
		}
		end, total = i, total+digits
		private = private || digits >= longWordDigits || total >= longGroupDigits
		if i += groupGap(text[i:]); i == end || isWord && text[end] == ' ' {
			break
		}
	}
	if !private {
		// A slash between its groups may open a path, as in localhost:8080/v1.
		if slash := bytes.IndexByte(text[at:end], '/'); slash >= 0 {
			end = at + slash
		}
		return start, end, false
	}
	// The number may open an address or be the host of a URL, which must go whole.
	if i := spanEnd(text, end, localMarks); i < len(text) && text[i] == '@' {
		if from, to, ok := address(text, i, i+1); ok {
			return min(start, from), to, true
		}
	}
	if i := spanEnd(text, end, hostMarks); i+1 < len(text) && strings.IndexByte("/?#", text[i]) >= 0 {
		end = urlEnd(text, i)
	}
	return start, end, true
}

// groupGap returns the length of the separator between groups of digits that starts text.
func groupGap(text []byte) int {
	const longestGap = 5 // characters
	i := 0
	for n := 0; n < longestGap && i < len(text); n++ {
		r, size := utf8.DecodeRune(text[i:])
		// These join groups only when no space follows.
		if r == ',' || r == '.' || r == '\'' || r == '’' {
			return i + size
		}
		if !partsGroups(r) {
			break
		}
		i += size
	}
	return i
}

// partsGroups reports whether r can stand between groups of digits. Word processors put in
// dashes of every kind, and phones invisible marks of direction.
func partsGroups(r rune) bool {
	switch r {
	case ' ', '\t', '-', '/', '(', ')', '_', '−', '·', '•', '・', 'ー':
		return true
	}
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Dash, unicode.Cf)
}

// The characters, besides letters and digits, of the parts of addresses and URLs.
const (
	localMarks  = "._%+-'=!$&*~#"
	domainMarks = ".-_"
	hostMarks   = domainMarks + ":[]"
	maxPart     = 256 // above the standards' limits; keeps looking around linear
)

// isSpacedAt reports whether the @ at text[at] stands as in "ann @ example.com".
func isSpacedAt(text []byte, at int) bool {
	return at > 0 && text[at-1] == ' ' && bytes.HasPrefix(text[at:], []byte("@ ")) &&
		isHost(bytes.TrimRight(text[at+2:spanEnd(text, at+2, domainMarks)], "."))
}

// address reads the mail address whose @ is written as text[at:domain].
func address(text []byte, at, domain int) (start, end int, private bool) {
	start, end = spanStart(text, at, localMarks, maxPart), spanEnd(text, domain, domainMarks)
	if start == at || end == domain {
		return at, domain, false
	}
	for text[end-1] == '.' {
		end--
	}
	return start, end, true
}

var secretNames = []string{"password", "passwd", "pwd", "secret", "token", "apikey", "api_key", "api-key", "access_key", "secret_key"}

// secret reads the value after the = at text[at], if the name before it ends as that of a secret.
func secret(text []byte, at int) (start, end int, private bool) {
	start = at + 1
	named := slices.ContainsFunc(secretNames, func(name string) bool {
		return at >= len(name) && bytes.EqualFold(text[at-len(name):at], []byte(name))
	})
	if !named || start == len(text) {
		return start, start, false
	}
	value, ends := text[start+1:], " \t\r\n"
	if text[start] == '"' || text[start] == '\'' {
		ends = string(text[start]) + "\n"
	} else if text[start] <= ' ' {
		return start, start, false
	}
	if length := bytes.IndexAny(value, ends); length >= 0 {
		return start, start + 1 + length, true
	}
	return start, len(text), true
}

// urlTail reads what follows a URL's host, from the slash, question mark or hash at text[at].
func urlTail(text []byte, at int) (start, end int, private bool) {
	rest := text[at+1:]
	if len(rest) == 0 || rest[0] <= ' ' {
		return at, at + 1, false
	}
	if text[at] == '/' && rest[0] == '/' && at > 0 && text[at-1] == ':' {
		host := at + 2
		hostEnd := spanEnd(text, host, hostMarks+localMarks)
		if hostEnd < len(text) && text[hostEnd] == '@' { // a user name, perhaps a password
			return host, urlEnd(text, host), true
		}
		return at, host, false
	}
	before := spanStart(text, at, hostMarks, maxPart)
	switch {
	case bytes.HasSuffix(text[:before], []byte("//")), isHost(text[before:at]):
	case text[at] == '?' && bytes.HasPrefix(text[spanEnd(text, at+1, "_-.[]"):], []byte("=")):
	case text[at] == '/' && (at == 0 || strings.IndexByte(" \t\n\"'`(=[]:\\", text[at-1]) >= 0): // a path alone
	default:
		return at, at + 1, false
	}
	return at, urlEnd(text, at), true
}

// isHost reports whether name reads as a host, such as example.com, 10.0.0.1 or localhost:8080.
func isHost(name []byte) bool {
	if colon := bytes.LastIndexByte(name, ':'); colon > 0 && colon+2 < len(name) && asciiDigits(name[colon+1:]) {
		return true
	}
	dot := bytes.LastIndexByte(name, '.')
	if last := name[dot+1:]; asciiDigits(last) {
		return bytes.Count(name, []byte(".")) == 3
	}
	return dot > 0 && len(name)-dot > 2
}

func asciiDigits(text []byte) bool {
	return len(bytes.TrimLeft(text, "0123456789")) == 0
}

func urlEnd(text []byte, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRune(text[i:])
		switch r {
		case ' ', '\t', '\r', '\n', '"', '<', '>', '。', '、':
			return i
		case ',': // as NFKC writes the comma of Chinese, which no space follows
			if c, _ := classAt(text, i+1); c == unspaced {
				return i
			}
		}
		i += size
	}
	return len(text)
}

// inWord must hold for the same characters when looking back as when looking ahead, or a long
// word is read again for each of its digits.
func (c class) inWord() bool { return c >= digit && c != unspaced }

func inSpan(r rune, marks string) bool {
	if r < utf8.RuneSelf {
		return asciiClass[r].inWord() || strings.IndexByte(marks, byte(r)) >= 0
	}
	return classOf(r).inWord()
}

// spanStart moves back from i, by at most limit bytes, over letters, digits and marks.
func spanStart(text []byte, i int, marks string, limit int) int {
	for stop := max(0, i-limit); i > stop; {
		r, size := utf8.DecodeLastRune(text[:i])
		if !inSpan(r, marks) {
			break
		}
		i -= size
	}
	return i
}

// spanEnd moves on from i, by at most maxPart bytes, over letters, digits and marks.
func spanEnd(text []byte, i int, marks string) int {
	for stop := min(len(text), i+maxPart); i < stop; {
		r, size := utf8.DecodeRune(text[i:])
		if !inSpan(r, marks) {
			break
		}
		i += size
	}
	return i
}
