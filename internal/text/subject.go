package text

import (
	"bytes"
	"slices"
)

// replyMarks are what mail programs put before a subject, in their languages.
var replyMarks = []string{
	"re", "fw", "fwd", "aw", "wg", "sv", "vs", "vb", "tr", "rv", "res", "enc", "r", "i", "rif",
	"antw", "doorst", "odp", "ynt", "отв", "回复", "答复", "转发", "回覆", "轉寄", "返信", "転送",
}

// TrimSubject drops the "Re:", "AW[2]:" and "[list]" marks that lead a subject.
// A subject that is only a bracketed phrase is kept.
func TrimSubject(subject []byte) []byte {
	const longestTag = 64
	for {
		subject = bytes.TrimSpace(subject)
		end := replyMarkEnd(subject)
		if tag, ok := bytes.CutPrefix(subject, []byte("[")); ok {
			if replyMarkEnd(tag) > 0 { // "[Fwd: the subject]"
				end = 1
			} else {
				end = bytes.IndexByte(subject[:min(len(tag), longestTag)], ']') + 1
			}
		}
		if end == 0 {
			return subject
		}
		subject = subject[end:]
	}
}

// replyMarkEnd returns the end of the reply mark that starts subject, or 0.
func replyMarkEnd(subject []byte) int {
	const longestMark = 16
	head := subject[:min(len(subject), longestMark)]
	for _, colon := range [...]string{":", "："} {
		before, _, found := bytes.Cut(head, []byte(colon))
		if !found {
			continue
		}
		word := bytes.TrimRight(before, " 0123456789[]()^")
		if slices.ContainsFunc(replyMarks, func(mark string) bool { return bytes.EqualFold(word, []byte(mark)) }) {
			return len(before) + len(colon)
		}
	}
	return 0
}
