package model

import (
	"slices"
	"strings"

	"github.com/benthos-topics/benthos-topics/internal/graph"
)

// A Message is what a model is told of one. The model keeps none of its slices, but may keep its strings.
type Message struct {
	Title, Body []byte
	Vector      []float32 // a ready embedding, in place of word vectors
	Partition   string
	ID          []byte // if not empty, guards against learning a redelivery
	Fleeting    bool   // the id cannot come again after a restart, so it need not be stored
	Feedback    string // the message's right route
	Reporter    []byte
	Time        int64   // of the event, in Unix milliseconds; 0 means now
	Weight      float64 // how many messages this one stands for in volumes; 0 means 1
	Learn       bool
	// Alternatives is how many runner-up topics to report.
	Alternatives int
}

// A Status says how a message came by its topic.
type Status uint8

// The statuses. The last two come with no topic.
const (
	Joined Status = iota
	Started
	Empty
	Unmatched
)

// Statuses holds the name of each status.
var Statuses = [...]string{Joined: "joined", Started: "new", Empty: "empty", Unmatched: "unmatched"}

func (s Status) String() string { return Statuses[s] }

// Tags are what a model says of a message. What they point to is shared and must not be changed.
type Tags struct {
	Label      *Label // nil if the message has no topic
	Extras     *Extras
	Route      string // "" if the model has no routes
	Similarity float64
	Confidence float64
	Node       int32
	Status     Status
	Reset      bool
}

// A Result is a message's tags, or why it has none.
type Result struct {
	Tags
	Err         error
	Redelivered bool
	// Learned is how many messages the topic has been learned from. It is set for a message that is only matched.
	Learned int64
}

// A Label is how a topic read at one time. A topic gets a new Label whenever that changes.
type Label struct {
	ID, Theme graph.ID
	Keywords  []string
	Given     string // the name that a person gave, or ""
}

// Name returns the given name, or else the top keywords.
func (l *Label) Name() string {
	const words = 3
	if l.Given != "" {
		return l.Given
	}
	return strings.Join(l.Keywords[:min(words, len(l.Keywords))], ", ")
}

func (l *Label) lists(keywords []graph.Keyword) bool {
	return slices.EqualFunc(l.Keywords, keywords, func(word string, k graph.Keyword) bool { return word == k.Spelling })
}

func spellings(keywords []graph.Keyword) []string {
	words := make([]string, len(keywords))
	for i, k := range keywords {
		words[i] = k.Spelling
	}
	return words
}

// Extras are the tags that few messages have.
type Extras struct {
	Alternatives []Alternative
	Events       []Event
}

// An Alternative is a runner-up topic.
type Alternative struct {
	Label      *Label
	Node       int
	Similarity float64
}

// An EventType is what happened to a topic.
type EventType uint8

// The types of event.
const (
	NewTopic EventType = iota // it has reached a real size
	Spike
	Merged  // Other has become part of it
	Split   // Other has been made from a part of it
	Retired // it is gone, having once reached a real size
)

var eventTypes = [...]string{NewTopic: "new_topic", Spike: "spike", Merged: "merge", Split: "split", Retired: "retire"}

func (t EventType) String() string { return eventTypes[t] }

// An Event is something about a topic that is worth an alert.
type Event struct {
	ID     graph.ID // a redelivery or a replay repeats it
	Type   EventType
	Label  *Label
	Other  graph.ID
	Size   int64 // of the topic, in messages
	Time   int64 // in Unix milliseconds
	Stated bool  // Time comes from the message, not from its arrival
}
