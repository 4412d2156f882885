package route

import (
	"math"
	"unicode/utf8"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

// A message is four blocks of features, each scaled to a set squared length, so that a long text
// and a short one weigh the same: the runs of letters in its opening stems (which forgive typing
// errors and compounds), its opening pairs of words, its stems, and its vector. The stems take what
// the first two leave of 1, which is more the less of the text its opening is.
const (
	gramShare   = 0.45
	pairShare   = 0.2
	vectorShare = 0.3
)

// padding is how much of an unknown word each block of text is taken to hold besides. Without it a
// lone "please" would be scaled up until it said as much as a sentence.
const padding = 0.5

// stopWeight is what a stop word counts beside another. "Why" and "when" tell requests apart.
const stopWeight = 0.5

const (
	maxTokens     = 1000 // later words are not read
	openingTokens = 64

	minGram, maxGram = 3, 5
	maxGramLetters   = 24
	gramsPerWord     = 12 // about

	valueGrid = 1 << 12 // see "Exact sums" in the package comment
)

// A feature is a coordinate of a message. Keys are hashes, wide enough not to collide.
type feature struct {
	key   uint64
	value float64
}

// Each kind of key starts from its own seed.
const (
	stemSeed = 0x9e3779b97f4a7c15 + iota<<32
	gramSeed
	pairSeed
	vectorSeed
	textSeed
)

func mix(hash, next uint64) uint64 {
	hash = (hash ^ next) * 0xff51afd7ed558ccd
	return hash ^ hash>>32
}

func hashString(hash uint64, s string) uint64 {
	for i := range len(s) {
		hash = mix(hash, uint64(s[i]))
	}
	return hash
}

func stemKey(stem string) uint64 { return hashString(stemSeed, stem) }

// A reading is the features of one message. Its memory serves the next.
type reading struct {
	fingerprint uint64 // equal for texts with the same stems in the same order
	stems       tally
	words       []*text.Word // the first spelling of each of stems
	opening     []feature    // the stems of the opening, each with the value of all its runs of letters
	pairs       tally
	pairWords   [][2]int // the two words of each of pairs
	vector      []feature
}

func (r *reading) read(tokens []text.Token, vector []float32, rarity rarity) {
	tokens = tokens[:min(len(tokens), maxTokens)]
	openingWords := r.count(tokens)

	r.opening = r.opening[:0]
	var gramSquares float64
	for i, word := range r.words {
		stem := &r.stems.features[i]
		value := weightOf(word)
		if stem.value > 1 {
			value *= 1 + math.Log(stem.value)
		}
		stem.value = value * rarity.of(stem.key)
		if i < openingWords {
			r.opening = append(r.opening, feature{stem.key, value})
			gramSquares += value * value * float64(countGrams(word.Stem))
		}
	}
	r.vector = r.vector[:0]
	for i, value := range vector {
		r.vector = append(r.vector, feature{mix(mix(vectorSeed, uint64(len(vector))), uint64(i)), float64(value)})
	}

	part := openingTokens / float64(max(openingTokens, len(tokens)))
	scale(r.opening, gramSquares+padding*gramsPerWord, part*gramShare)
	scale(r.pairs.features, squares(r.pairs.features)+padding, part*pairShare)
	scale(r.stems.features, squares(r.stems.features)+padding*rarity.unseen*rarity.unseen, 1-part*(gramShare+pairShare))
	scale(r.vector, squares(r.vector), vectorShare)
}

// count tallies the stems and pairs, and returns how many of the words first occur in the opening.
func (r *reading) count(tokens []text.Token) (openingWords int) {
	r.stems.reset()
	r.pairs.reset()
	r.words, r.pairWords, r.fingerprint = r.words[:0], r.pairWords[:0], textSeed
	previous := 0
	for i, token := range tokens {
		key := stemKey(token.Stem)
		r.fingerprint = mix(r.fingerprint, key)
		word := r.stems.add(key, 1)
		if word == len(r.words) {
			r.words = append(r.words, token.Word)
		}
		if i >= openingTokens {
			continue
		}
		openingWords = len(r.words)
		if i > 0 {
			pair := mix(mix(pairSeed, r.stems.features[previous].key), key)
			if r.pairs.add(pair, math.Sqrt(weightOf(r.words[previous])*weightOf(token.Word))) == len(r.pairWords) {
				r.pairWords = append(r.pairWords, [2]int{previous, word})
			}
		}
		previous = word
	}
	return openingWords
}

// whole returns the blocks whose features are looked up as they stand.
func (r *reading) whole() [3][]feature {
	return [...][]feature{r.stems.features, r.pairs.features, r.vector}
}

// flatten lists every feature once, with the opening stems cut into their runs of letters.
func (r *reading) flatten(into *tally) []feature {
	into.reset()
	for i, stem := range r.opening {
		eachGram(r.words[i].Stem, func(key uint64) { into.add(key, stem.value) })
	}
	for _, block := range r.whole() {
		for _, f := range block {
			into.add(f.key, f.value)
		}
	}
	return into.features
}

func weightOf(word *text.Word) float64 {
	if word.Stop {
		return stopWeight
	}
	return 1
}

func squares(block []feature) (sum float64) {
	for _, f := range block {
		sum += f.value * f.value
	}
	return sum
}

// scale takes a block from the squared length have to want, and onto the grid.
func scale(block []feature, have, want float64) {
	if have == 0 {
		return
	}
	factor := math.Sqrt(want/have) * valueGrid
	for i := range block {
		block[i].value = math.RoundToEven(block[i].value*factor) / valueGrid
	}
}

// eachGram visits the key of each run of letters in a stem, whose two ends count as letters.
func eachGram(stem string, visit func(key uint64)) {
	letters := append(make([]rune, 0, maxGramLetters+2), ' ')
	for _, letter := range stem {
		if len(letters) <= maxGramLetters {
			letters = append(letters, letter)
		}
	}
	letters = append(letters, ' ')
	for start := range letters {
		key := uint64(gramSeed)
		for i, letter := range letters[start:min(start+maxGram, len(letters))] {
			if key = mix(key, uint64(letter)); i+1 >= minGram {
				visit(key)
			}
		}
	}
}

func countGrams(stem string) (count int) {
	letters := min(utf8.RuneCountInString(stem), maxGramLetters) + 2
	for size := minGram; size <= maxGram; size++ {
		count += max(0, letters-size+1)
	}
	return count
}

// rarity weighs a stem by the square root of its inverse frequency in the configured examples.
// The full inverse frequency trusts a few examples too far.
type rarity struct {
	byStem map[uint64]float64
	unseen float64
}

func newRarity(lessons []lesson) rarity {
	byStem := map[uint64]float64{}
	var r reading
	for _, l := range lessons {
		r.count(l.tokens)
		for _, stem := range r.stems.features {
			byStem[stem.key]++
		}
	}
	weigh := func(holders float64) float64 {
		return math.Sqrt(1 + math.Log(float64(len(lessons)+1)/(holders+1)))
	}
	for key, holders := range byStem {
		byStem[key] = weigh(holders)
	}
	return rarity{byStem, weigh(0)}
}

func (r rarity) of(stem uint64) float64 {
	if weight, ok := r.byStem[stem]; ok {
		return weight
	}
	return r.unseen
}
