package text

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/french"
	"github.com/kljensen/snowball/hungarian"
	"github.com/kljensen/snowball/norwegian"
	"github.com/kljensen/snowball/russian"
	"github.com/kljensen/snowball/spanish"
	"github.com/kljensen/snowball/swedish"
)

// A language is a stemmer here and a stop list in stopwords/.
type language struct {
	stem func(word string) string
}

var languages = map[string]language{
	"none":       {func(word string) string { return word }},
	"dutch":      {generated(dutch.Stem)},
	"english":    {everyWord(english.Stem)},
	"french":     {everyWord(french.Stem)},
	"german":     {generated(german.Stem)},
	"hungarian":  {everyWord(hungarian.Stem)},
	"italian":    {generated(italian.Stem)},
	"norwegian":  {everyWord(norwegian.Stem)},
	"portuguese": {generated(portuguese.Stem)},
	"russian":    {everyWord(russian.Stem)},
	"spanish":    {everyWord(spanish.Stem)},
	"swedish":    {everyWord(swedish.Stem)},
}

// everyWord adapts a stemmer that would leave its own stop words unstemmed.
func everyWord(stem func(word string, stopWordsToo bool) string) func(string) string {
	return func(word string) string { return stem(word, true) }
}

// generated adapts a stemmer made by the Snowball compiler.
func generated(stem func(*snowballstem.Env) bool) func(string) string {
	return func(word string) string {
		env := snowballstem.NewEnv(word)
		stem(env)
		return env.Current()
	}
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
