// Package vector holds word vectors and the arithmetic on them.
//
// A [Table] comes from a fastText, word2vec or GloVe text file, holds only
// finite numbers, never changes, and is safe for concurrent use. Apart from
// loading, nothing allocates, and equal inputs give equal results on one kind
// of processor.
package vector

import "github.com/benthos-topics/benthos-topics/internal/text"

const (
	// blockWords is how many vectors one allocation holds. Growing one slice
	// would copy gigabytes, and briefly need them twice.
	blockWords = 1024
	// halfWeightRank is the rank of a word that counts half in a mean.
	halfWeightRank = 100
)

// A Table maps lower-case words to vectors.
type Table struct {
	dimension int
	ranks     map[string]int32
	blocks    [][]float32
	common    []float32 // the unit direction that all text shares
}

// Dimension returns the length of each vector.
func (t *Table) Dimension() int { return t.dimension }

// Len returns the number of words.
func (t *Table) Len() int { return len(t.ranks) }

// Mean returns the unit vector of doc's terms, built in buffer's memory if that
// is large enough. It is empty if the table knows none of them.
//
// Plain means all point much the same way. So, after Arora, Liang and Ma (2017),
// common words count less and the direction of average text is removed; a
// word's place in the file stands in for its frequency.
func (t *Table) Mean(buffer []float32, doc *text.Document) []float32 {
	if cap(buffer) < t.dimension {
		buffer = make([]float32, t.dimension)
	}
	sum := buffer[:t.dimension]
	clear(sum)
	for _, term := range doc.Terms {
		rank, ok := t.ranks[term.Spelling]
		if !ok {
			rank, ok = t.ranks[term.Stem]
		}
		if ok {
			AddScaled(sum, float32(rank+1)/float32(rank+1+halfWeightRank), t.row(int(rank)))
		}
	}
	AddScaled(sum, -Dot(sum, t.common), t.common)
	if !Normalize(sum) {
		return sum[:0]
	}
	return sum
}

func (t *Table) row(rank int) []float32 {
	start := rank % blockWords * t.dimension
	return t.blocks[rank/blockWords][start : start+t.dimension : start+t.dimension]
}

// nextRow returns the room for the next new word's vector.
func (t *Table) nextRow() []float32 {
	if t.Len() == len(t.blocks)*blockWords {
		t.blocks = append(t.blocks, make([]float32, blockWords*t.dimension))
	}
	return t.row(t.Len())
}

// findCommonDirection averages the words at the frequencies of Zipf's law.
func (t *Table) findCommonDirection() {
	t.common = make([]float32, t.dimension)
	for rank := range t.Len() {
		AddScaled(t.common, 1/float32(rank+1+halfWeightRank), t.row(rank))
	}
	Normalize(t.common)
}
