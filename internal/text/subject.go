package text

import "bytes"

// A Mark is what a program puts before a subject.
type Mark uint8

// The marks.
const (
	NoMark      Mark = iota // nothing, or only a tag such as "[list]" or "EXTERNAL:"
	ReplyMark               // "Re:"
	ForwardMark             // "Fwd:"
)

// markWords are the words that stand before a colon, in the languages of mail programs.
var markWords = [...][]string{
	NoMark: {"external", "extern", "externe", "ext"},
	ReplyMark: {
		"re", "aw", "antw", "antwort", "sv", "r", "rif", "res", "odp", "vá", "ynt", "отв", "ответ",
		"回复", "回覆", "答复", "返信", "회신",
	},
	ForwardMark: {
		"fw", "fwd", "wg", "tr", "rv", "i", "enc", "doorst", "vb", "vs", "vl", "pd", "továbbítás", "пересл",
		"转发", "轉寄", "転送", "전달",
	},
}

// TrimSubject drops the "Re:", "AW[2]:" and "[list]" marks that lead a subject.
// A subject that is only a bracketed phrase is kept.
func TrimSubject(subject []byte) []byte {
	for found := true; found; {
		_, subject, found = cutMark(subject)
	}
	return subject
}

// FirstMark returns the mark that the last sender's program gave a subject, looking past the
// tags that lists and gateways put before it.
func FirstMark(subject []byte) Mark {
	mark := NoMark
	for found := true; found && mark == NoMark; {
		mark, subject, found = cutMark(subject)
	}
	return mark
}

// cutMark takes one mark or tag off the start of subject.
func cutMark(subject []byte) (mark Mark, rest []byte, found bool) {
	const longestTag = 64
	subject = bytes.TrimSpace(subject)
	if mark, rest, found = cutMarkWord(bytes.TrimPrefix(subject, []byte("["))); found { // also "[Fwd: the subject]"
		return mark, rest, true
	}
	if bytes.HasPrefix(subject, []byte("[")) {
		end := bytes.IndexByte(subject[:min(len(subject)-1, longestTag)], ']') + 1
		return NoMark, subject[end:], end > 0
	}
	rest, found = bytes.CutPrefix(subject, []byte("***SPAM***"))
	return NoMark, rest, found
}

func cutMarkWord(subject []byte) (mark Mark, rest []byte, found bool) {
	const longestMark = 16
	head := subject[:min(len(subject), longestMark)]
	for _, colon := range [...]string{":", "："} {
		before, _, found := bytes.Cut(head, []byte(colon))
		if !found {
			continue
		}
		word := bytes.TrimRight(before, " 0123456789[]()^")
		for mark, words := range markWords {
			for _, known := range words {
				if len(word) == len(known) && bytes.EqualFold(word, []byte(known)) {
					return Mark(mark), subject[len(before)+len(colon):], true
				}
			}
		}
	}
	return NoMark, subject, false
}
