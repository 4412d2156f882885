// Package sample makes seeded streams of invented text, for tests and benchmarks.
package sample

import (
	"math/rand/v2"
	"strings"
)

// A Stream draws messages that mix the words of one subject with common words, both by Zipf's law.
type Stream struct {
	Subjects int
	Words    int     // in a message, on average
	Novelty  float64 // the share of words that never come again

	random          *rand.Rand
	subject, common *rand.Zipf
	novel           uint64
}

const (
	subjectWords = 200
	commonWords  = 20_000
)

// New returns a stream of short messages on 50 subjects. The same seed gives the same stream.
func New(seed uint64) *Stream {
	random := rand.New(rand.NewPCG(seed, seed))
	return &Stream{
		Subjects: 50, Words: 10, random: random,
		subject: rand.NewZipf(random, 1.6, 3, subjectWords-1), common: rand.NewZipf(random, 1.1, 5, commonWords-1),
	}
}

// Next returns a message on any subject.
func (s *Stream) Next() (text string, subject int) {
	subject = s.random.IntN(s.Subjects)
	return s.On(subject), subject
}

// On returns a message on a subject.
func (s *Stream) On(subject int) string {
	words := make([]string, s.Words/2+s.random.IntN(s.Words+1))
	for i := range words {
		switch draw := s.random.Float64(); {
		case draw < s.Novelty:
			s.novel++
			words[i] = Word(1<<32 + s.novel)
		case i%2 == 0:
			words[i] = Word(commonWords + uint64(subject)*subjectWords + s.subject.Uint64())
		default:
			words[i] = Word(s.common.Uint64())
		}
	}
	return strings.Join(words, " ")
}

// Word returns the nth invented word, which is no stop word and which no stemmer shortens.
func Word(n uint64) string {
	const consonants, vowels = "bdfgjklmnprstvwz", "aiou"
	var word []byte
	for ; len(word) < 4 || n > 0; n /= 64 {
		word = append(word, consonants[n%16], vowels[n/16%4])
	}
	return string(append(word, 'k'))
}
