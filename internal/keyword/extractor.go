// Package keyword says what a message, its thread and the whole stream are about, after Sarmento,
// Cardoso, Brazdil and Gama, "Contextualization for the Organization of Text Documents Streams" (2022).
//
// An [Extractor] ranks a message's words by streaming TF-IDF, or its phrases by [TextRank], and
// passes the best to Space-Saving summaries of the thread and the stream. It is safe for
// concurrent use, keeps its state in bounded memory, answers a redelivery as it did the first
// time, and lets no word cross between partitions. A message with a usable word gets a keyword.
package keyword

import (
	"fmt"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/topk"
)

// A Method is a way to rank.
type Method string

// The methods.
const (
	// WindowTextRank ranks each message alone.
	WindowTextRank Method = "textrank"
	// IncrementalTextRank ranks a message's whole thread so far.
	IncrementalTextRank Method = "incremental_textrank"
	// TFIDF ranks a message's words against those of the recent stream.
	TFIDF Method = "tfidf"
)

// DefaultCount is how many keywords the paper takes from a document.
const DefaultCount = 8

const (
	// maxReceipts is how many messages are known again, or fewer if their lists are longer than the default.
	maxReceipts = 100_000
	// Space-Saving needs many more counters than the keywords that it is asked for.
	threadCountersPerKeyword = 8
	streamCountersPerKeyword = 128
	// maxThreadSize bounds the time that one message takes; a thread past it starts afresh.
	maxThreadSize = 50_000
)

// Settings say what an Extractor finds and how much it keeps.
type Settings struct {
	Method        Method
	Language      string
	Count         int
	Stream        bool // also summarise each partition's whole stream
	ThreadMemory  int  // words, links and phrases in all threads; the longest idle make room
	MaxPartitions int
}

// A Message is an analysed text and where it belongs.
type Message struct {
	Partition string
	Thread    string // "" for none
	Delivery  delivery.Key
	Document  *text.Document
}

// Keywords are those of a message, of its thread and of its stream, each best first.
// They must not be changed.
type Keywords struct {
	Message, Thread, Stream []string
}

// An Extractor finds keywords in a stream of messages.
type Extractor struct {
	settings Settings

	mu         sync.Mutex
	partitions map[string]*partition
	threads    *simplelru.LRU[threadKey, *thread]
	threadSize int // of all threads
	receipts   *delivery.Log[Keywords]
}

type partition struct {
	frequencies *frequencies      // under TFIDF
	summary     *topk.SpaceSaving // with Settings.Stream
}

type threadKey struct{ partition, thread string }

type thread struct {
	rank    *TextRank // under IncrementalTextRank
	summary *topk.SpaceSaving
	size    int
}

// NewExtractor returns an Extractor that has seen nothing.
func NewExtractor(s Settings) *Extractor {
	e := &Extractor{settings: s, partitions: map[string]*partition{}}
	e.receipts = delivery.NewLog[Keywords](maxReceipts * DefaultCount / max(s.Count, DefaultCount))
	// Threads are bounded by their size and not by their number, and only a number under 1 is an error.
	e.threads, _ = simplelru.NewLRU(math.MaxInt, func(_ threadKey, t *thread) { e.threadSize -= t.size })
	return e
}

// Extract learns from a message and returns its keywords. It keeps none of the message's slices.
func (e *Extractor) Extract(m Message) (Keywords, error) {
	s := &e.settings
	growsThread := s.Method == IncrementalTextRank && m.Thread != ""
	var best topk.List[string]
	if s.Method != TFIDF && !growsThread {
		rank := NewTextRank(s.Language)
		rank.Extend(m.Document.Tokens)
		best = orCommonest(rank.Top(s.Count), m.Document)
		if m.Thread == "" && !s.Stream {
			return Keywords{Message: best.Items()}, nil
		}
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if found, redelivered := e.receipts.Find(m.Delivery); redelivered {
		return found, nil
	}
	p, err := e.partition(m.Partition)
	if err != nil {
		return Keywords{}, err
	}
	var t *thread
	if m.Thread != "" {
		t = e.thread(threadKey{m.Partition, m.Thread})
		defer e.makeRoom(t)
	}
	switch {
	case s.Method == TFIDF:
		best = p.frequencies.top(m.Document.Terms, s.Count)
	case growsThread:
		t.rank.Extend(m.Document.Tokens)
		best = orCommonest(t.rank.Top(s.Count), m.Document)
	}

	found := Keywords{Message: best.Items()}
	if t != nil {
		found.Thread = e.summarise(t.summary, best)
	}
	if s.Stream {
		found.Stream = e.summarise(p.summary, best)
	}
	e.receipts.Add(m.Delivery, found)
	return found, nil
}

// orCommonest stands in the document's commonest words where it has no noun, as in "cannot cancel".
func orCommonest(best topk.List[string], doc *text.Document) topk.List[string] {
	if len(best) == 0 {
		for _, term := range doc.Terms {
			best.Offer(term.Spelling, float64(term.Count))
		}
	}
	return best
}

// summarise counts a message's best keyword as 1 and the others in proportion, so that a long
// message has no more say than a short one.
func (e *Extractor) summarise(summary *topk.SpaceSaving, best topk.List[string]) []string {
	for _, keyword := range best {
		summary.Add(keyword.Item, keyword.Score/best[0].Score)
	}
	return summary.Top(e.settings.Count).Items()
}

func (e *Extractor) partition(key string) (*partition, error) {
	if p := e.partitions[key]; p != nil {
		return p, nil
	}
	if len(e.partitions) >= e.settings.MaxPartitions {
		return nil, fmt.Errorf("there are %d partitions, and max_partitions allows no more", len(e.partitions))
	}
	p := &partition{frequencies: newFrequencies(), summary: topk.NewSpaceSaving(streamCountersPerKeyword * e.settings.Count)}
	e.partitions[key] = p
	return p, nil
}

func (e *Extractor) thread(key threadKey) *thread {
	t, known := e.threads.Get(key)
	if known && t.size <= maxThreadSize {
		return t
	}
	e.threads.Remove(key)
	t = &thread{summary: topk.NewSpaceSaving(threadCountersPerKeyword * e.settings.Count)}
	if e.settings.Method == IncrementalTextRank {
		t.rank = NewTextRank(e.settings.Language)
	}
	e.threads.Add(key, t)
	return t
}

// makeRoom forgets the longest idle threads until all fit, with the one that has just grown.
func (e *Extractor) makeRoom(grown *thread) {
	const emptyThreadSize = 8
	e.threadSize -= grown.size
	grown.size = emptyThreadSize + grown.summary.Len()
	if grown.rank != nil {
		grown.size += grown.rank.Len()
	}
	for e.threadSize += grown.size; e.threadSize > e.settings.ThreadMemory && e.threads.Len() > 1; {
		e.threads.RemoveOldest()
	}
}
