// Package graph holds topics as nodes over an inverted index, after Hohman and Marchette,
// "A Dynamic Graph Model for Analyzing Streaming News Documents" (2007).
//
// Deciding is apart from applying, so that a journal of decisions rebuilds a graph bit for bit
// without deciding again:
//
//	g.Observe(message)         applies: updates frequencies, and compares with the nodes
//	choice := g.Choose()       decides
//	g.Learn(choice)            applies
//	change, ok := g.Upkeep()   decides
//	g.Apply(change)            applies
//
// compare.go finds cosines and score.go the node to join; edges.go, merge.go, split.go and
// themes.go are the upkeep, which looks only at a node that has just grown by a share.
//
// The only clock is the count of messages. Cosines are exact, a message costs the postings of its
// own words, and a message of known words allocates nothing.
//
// A Graph is not safe for concurrent use, except that any number of readers, such as
// [Graph.Match], may share it.
package graph

import (
	"encoding/binary"
	"encoding/hex"
	"iter"
	"strconv"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/text"
)

// An ID names a topic or a theme for good. 0 names none.
type ID uint64

// String returns 16 hexadecimal digits, or "" for none.
func (id ID) String() string {
	if id == 0 {
		return ""
	}
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(id)))
}

// MarshalText makes an ID a string in JSON, which cannot hold it as a number.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (id *ID) UnmarshalText(text []byte) error {
	if *id = 0; len(text) == 0 {
		return nil
	}
	n, err := strconv.ParseUint(string(text), 16, 64)
	*id = ID(n)
	return err
}

// A Message is what the graph sees of one. It has at least one term, and no stem twice.
type Message struct {
	Terms  []text.Term
	Vector []float32 // of length 1, or nil
}

// A Topic is what a node stands for at present.
type Topic struct {
	ID     ID
	Parent ID // the topic it was split from
	Theme  ID
	Size   int64 // messages learned
	Born   int64 // on the graph's clock
	Last   int64
	Pinned bool
	// Keywords is never changed in place, so a caller may keep it, and can tell a new list by its address.
	Keywords []Keyword
}

// A Keyword is one of a topic's top words, with its share of the node's unit vector.
type Keyword struct {
	Spelling string  `json:"word"`
	Stem     string  `json:"-"`
	Weight   float32 `json:"weight"`
}

// A Theme is a community of topics.
type Theme struct {
	ID       ID
	Keywords []Keyword
}

// An Edge joins two nodes, with From < To.
type Edge struct {
	From       int     `json:"from"`
	To         int     `json:"to"`
	Similarity float64 `json:"similarity"`
}

// A Graph is a lexicon and the nodes over it.
type Graph struct {
	tuning Tuning
	rules  rules
	salt   uint64 // keeps the ids of different partitions apart
	clock  int64

	lexicon   *lexicon.Lexicon
	postings  [][]posting // by lexicon.ID
	nodes     []node
	summaries []summary // by node
	usedBelow int       // no node before this one is free
	byID      map[ID]int
	stream    stream
	regroupAt int64 // when themes are next found

	// The message between Observe and Learn.
	message Message
	scratch Scratch

	reviewed ID // the topic that upkeep looks at after this message

	// Room that is reused, so that learning allocates nothing.
	reviewScratch Scratch
	entries       []int32
	ranks         []uint64
}

// New returns an empty graph. The tuning must pass [Tuning.Check].
func New(t Tuning, salt uint64) *Graph {
	return &Graph{tuning: t, rules: presets[t.Preset].rules, salt: salt, lexicon: lexicon.New(t.weighting()), byID: map[ID]int{}}
}

// Clock returns the number of messages observed.
func (g *Graph) Clock() int64 { return g.clock }

// Len returns the number of topics.
func (g *Graph) Len() int { return len(g.byID) }

// Words returns the size of the lexicon.
func (g *Graph) Words() int { return g.lexicon.Len() }

// Find returns the node that holds a topic.
func (g *Graph) Find(id ID) (node int, found bool) {
	node, found = g.byID[id]
	return node, found
}

// Topic returns the topic of a node in use. It is good until the graph next changes.
func (g *Graph) Topic(node int) *Topic { return &g.nodes[node].Topic }

// Topics yields each node in use, in order.
func (g *Graph) Topics() iter.Seq2[int, *Topic] {
	return func(yield func(int, *Topic) bool) {
		for i := range g.nodes {
			if g.nodes[i].ID != 0 && !yield(i, &g.nodes[i].Topic) {
				return
			}
		}
	}
}
