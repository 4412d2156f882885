package keyword

import (
	"embed"
	"strings"
	"unicode"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

// A class is what a word can be in a phrase. TextRank wants nouns and adjectives, and English
// marks the rest well enough, by a short list, an ending or the word before, to do without a
// tagger and its model. In other languages every word but stop words and numbers is a noun.
type class uint8

const (
	noun       class = iota // or an adjective
	excluded                // a verb, an adverb, a number, a function word or a vague one
	participle              // "expired": an adjective only before a noun
	gerund                  // "learning": a noun only after a noun
	nounOrVerb              // "charge", "billing": its neighbours decide
)

//go:embed english
var englishLists embed.FS

// listed holds the English words whose ending does not give their class.
var listed = func() map[string]class {
	classes := map[string]class{}
	each := func(list string, classify func(word string)) {
		words, _ := englishLists.ReadFile("english/" + list + ".txt")
		for word := range strings.FieldsSeq(string(words)) {
			classify(word)
		}
	}
	each("verbs", func(verb string) {
		classes[verb], classes[thirdPerson(verb)] = excluded, excluded
		// One of these is its real -ing form, and the other is no word.
		classes[strings.TrimSuffix(verb, "e")+"ing"], classes[verb+verb[len(verb)-1:]+"ing"] = gerund, gerund
	})
	each("either", func(word string) { classes[word], classes[thirdPerson(word)] = nounOrVerb, nounOrVerb })
	each("neither", func(word string) { classes[word] = excluded })
	each("ly", func(word string) { classes[word] = noun })
	return classes
}()

func thirdPerson(verb string) string {
	switch last := verb[len(verb)-2:]; {
	case last[1] == 'y' && !strings.ContainsRune("aeo", rune(last[0])):
		return verb[:len(verb)-1] + "ies"
	case last == "ch", last == "sh", strings.ContainsRune("osxz", rune(last[1])):
		return verb + "es"
	}
	return verb + "s"
}

// englishClass judges a word by itself.
func englishClass(word *text.Word) class {
	if c, ok := listed[word.Spelling]; ok {
		return c
	}
	inflected := word.Stem != word.Spelling // "string" and "speed" are not
	switch {
	case strings.HasSuffix(word.Spelling, "ly"):
		return excluded
	case inflected && strings.HasSuffix(word.Spelling, "ed"):
		return participle
	case inflected && strings.HasSuffix(word.Spelling, "ing"):
		return nounOrVerb
	}
	return noun
}

// classify returns any class but nounOrVerb for tokens[i].
func classify(tokens []text.Token, i int, english bool) class {
	if tokens[i].Stop || strings.TrimFunc(tokens[i].Spelling, unicode.IsDigit) == "" {
		return excluded
	}
	if !english {
		return noun
	}
	var before, after string
	if i > 0 && !tokens[i].Break {
		before = tokens[i-1].Spelling
	}
	if i+1 < len(tokens) && !tokens[i+1].Break {
		after = tokens[i+1].Spelling
	}
	c := englishClass(tokens[i].Word)
	switch {
	case leadsVerb(before):
		return excluded
	case c != nounOrVerb:
		return c
	case mayLeadVerb(before), leadsObject(after):
		return excluded
	}
	return noun
}

func leadsVerb(word string) bool {
	switch word {
	case "we", "you", "they", "he", "she", "it", "who", "please", "ll", "ve",
		"can", "could", "may", "might", "must", "shall", "should", "will", "would":
		return true
	}
	return false
}

func mayLeadVerb(word string) bool {
	switch word {
	case "to", "not", "that", "which", "by", "also", "am", "is", "are", "was", "were", "be", "been", "keep", "keeps":
		return true
	}
	return false
}

func leadsObject(word string) bool {
	switch word {
	case "the", "an", "this", "these", "those", "my", "your", "his", "her", "its", "our", "their", "me", "it", "us", "them", "how":
		return true
	}
	return false
}
