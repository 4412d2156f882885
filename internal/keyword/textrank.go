package keyword

import (
	"slices"
	"strings"

	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/topk"
)

// reach is how many tokens apart two words may stand and still be linked.
const reach = 2

// A TextRank ranks the phrases of one document, which may grow (Mihalcea and Tarau, 2004).
// Nouns and adjectives are nodes, nearness in the text makes edges, and a phrase scores the sum
// of its words' PageRanks. That sum, and its weighting by [prominence], are our departures.
type TextRank struct {
	english bool
	graph   wordGraph
	words   map[string]int32 // by stem
	phrases []phrase
	known   map[phraseKey]bool
	tokens  int // read so far
}

// A phraseKey lists a phrase's words, each plus one, so that zero marks the end.
type phraseKey [maxPhraseWords]int32

func (k *phraseKey) words() []int32 {
	if end := slices.Index(k[:], 0); end >= 0 {
		return k[:end]
	}
	return k[:]
}

type phrase struct {
	key        phraseKey
	spelling   string // as first written
	prominence float64
}

// NewTextRank returns the TextRank of an empty document in one of [text.Languages].
func NewTextRank(language string) *TextRank {
	return &TextRank{
		english: language == "english",
		graph:   wordGraph{edgeAt: map[[2]int32]int32{}},
		words:   map[string]int32{},
		known:   map[phraseKey]bool{},
	}
}

// Extend adds a message to the document. The ranks are updated from the change alone.
func (t *TextRank) Extend(tokens []text.Token) {
	t.add(tokens)
	t.graph.settle()
}

func (t *TextRank) add(tokens []text.Token) {
	type use struct {
		word  int32
		place int
	}
	var near []use
	for start, run := range phrases(tokens, t.english) {
		var key phraseKey
		for i, token := range run {
			word, place := t.word(token.Stem), start+i
			for len(near) > 0 && place-near[0].place > reach {
				near = near[1:]
			}
			for _, earlier := range near {
				if earlier.word != word {
					t.graph.link(earlier.word, word)
				}
			}
			near = append(near, use{word, place})
			key[i] = word + 1
		}
		if !t.known[key] {
			t.known[key] = true
			t.phrases = append(t.phrases, phrase{key, spell(run), prominence(t.tokens + start)})
		}
	}
	t.tokens += len(tokens)
}

// prominence weighs a phrase by where it first stands, from 3 down to 1, since people state
// their subject in the title or the opening lines.
func prominence(place int) float64 {
	const openingTokens = 60
	return 1 + 2*openingTokens/float64(openingTokens+place)
}

func (t *TextRank) word(stem string) int32 {
	word, known := t.words[stem]
	if !known {
		word = t.graph.addWord()
		t.words[stem] = word
	}
	return word
}

func spell(run []text.Token) string {
	words := make([]string, 0, maxPhraseWords)
	for _, token := range run {
		words = append(words, token.Spelling)
	}
	return strings.Join(words, " ")
}

// Top returns the k best phrases. So that they do not all say one thing, it passes over a lone
// word that a better phrase holds, and any phrase with a word that three better ones hold.
func (t *TextRank) Top(k int) topk.List[string] {
	const candidatesPerKeyword, mostRepeats = 12, 3
	candidates := topk.NewList[int](k * candidatesPerKeyword)
	for i, p := range t.phrases {
		var score float64
		for _, word := range p.key.words() {
			score += t.graph.rank(word - 1)
		}
		candidates.Offer(i, score*p.prominence)
	}
	top, shown := topk.NewList[string](k), map[int32]int{}
	for _, c := range candidates {
		p := &t.phrases[c.Item]
		words, limit := p.key.words(), mostRepeats
		if len(words) == 1 {
			limit = 1
		}
		if top.Admits(c.Score) && !slices.ContainsFunc(words, func(word int32) bool { return shown[word] >= limit }) {
			top.Offer(p.spelling, c.Score)
			for _, word := range words {
				shown[word]++
			}
		}
	}
	return top
}

// Len returns the number of distinct words, links and phrases, which memory follows.
func (t *TextRank) Len() int { return len(t.words) + len(t.graph.edgeAt)/2 + len(t.phrases) }
