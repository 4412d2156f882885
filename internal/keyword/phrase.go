package keyword

import (
	"iter"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

// maxPhraseWords keeps a list of nouns without punctuation from becoming one keyword.
// Where word classes are unknown, a shorter limit keeps a clause from doing so.
const (
	maxPhraseWords       = 5
	maxUnclassifiedWords = 3
)

// phrases yields each run of neighbouring nouns and adjectives, with the place of its first token.
func phrases(tokens []text.Token, english bool) iter.Seq2[int, []text.Token] {
	longest := maxUnclassifiedWords
	if english {
		longest = maxPhraseWords
	}
	return func(yield func(int, []text.Token) bool) {
		for next := 0; next < len(tokens); {
			start, end := next, next // the run's last noun is tokens[end-1]
			for next < len(tokens) && next-start < longest {
				if next > start && (tokens[next].Break || tokens[next].IsPair()) {
					break
				}
				c := classify(tokens, next, english)
				next++
				if c == excluded || c == gerund && end == start {
					break
				}
				if c != participle {
					end = next
				}
			}
			if end > start && !yield(start, tokens[start:end]) {
				return
			}
		}
	}
}
