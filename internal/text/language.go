package text

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// A language is a stemmer here and a stop list in stopwords/.
type language struct {
	stem func(word string) string
}

var languages = map[string]language{
	"none":    {func(word string) string { return word }},
	"english": {func(word string) string { return english.Stem(word, true) }},
}

// Languages returns the names that [Options.Language] takes, in order.
func Languages() []string {
	return slices.Sorted(maps.Keys(languages))
}

//go:embed stopwords
var stopLists embed.FS

// stopList returns a language's function words and filler; "none" has no file and no words.
func stopList(name string) []string {
	list, _ := stopLists.ReadFile("stopwords/" + name + ".txt")
	return strings.Fields(string(list))
}
