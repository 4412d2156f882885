package related

import (
	"math"
	"strconv"

	"github.com/benthos-topics/benthos-topics/internal/keyword"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/topk"
	"github.com/benthos-topics/benthos-topics/internal/vector"
)

// Settings say what an Index keeps and what it counts as related.
type Settings struct {
	Window              int // the latest messages, whose documents are kept
	Matches             int // the most that an answer lists
	MinSimilarity       float64
	MinVectorSimilarity float64
	Vectors             *vector.Table // nil compares by TF-IDF alone
}

// MaxWindow is the largest window; age must stay under the resolution of a similarity.
const MaxWindow = 10_000_000

// The paper's cut-offs.
const (
	DefaultMinSimilarity       = 0.12
	DefaultMinVectorSimilarity = 0.6
)

// Matches name documents and give their similarity, best first and of equals the oldest first.
type Matches = topk.List[string]

// An Index is the document-term graph of a window of messages. It is not safe for concurrent use.
type Index struct {
	settings Settings
	terms    termTable

	// A document sits in the slot of its latest message, and slots are reused in turn.
	// The slot that an extended document has left is nil.
	slots    []*document
	messages uint64 // ever added
	origin   uint64 // the message that first took slot 0
	byID     map[string]int32

	floors floors
	query  query
}

// A document never changes once it is in a slot, so a snapshot may share it.
type document struct {
	id       string
	entries  []entry   // in order of first use
	keywords []int     // places in entries
	vector   []float32 // empty if no keyword has one
}

type entry struct {
	term  termID
	count int32
}

// NewIndex returns an empty Index.
func NewIndex(settings Settings) *Index {
	return &Index{settings: settings, terms: termTable{ids: map[string]termID{}}, byID: map[string]int32{}}
}

// Len returns the number of documents.
func (x *Index) Len() int { return len(x.byID) }

// Add extends the document of this id, or starts it if the window has none, and returns the id.
// An empty id makes one up: "unnamed-" and the number of the message.
func (x *Index) Add(id string, terms []text.Term) string {
	if id == "" {
		id = "unnamed-" + strconv.FormatUint(x.messages+1, 10)
	}
	doc := &document{id: id}
	former, extends := x.byID[id]
	if extends {
		doc.entries = x.slots[former].entries
	}
	doc.entries = x.terms.merge(doc.entries, terms)

	// The new postings go in first, so that no term of doc is freed with the old ones.
	slot := x.advance()
	evicted := x.slots[slot]
	x.terms.post(slot, doc)
	if evicted != nil {
		x.remove(slot)
	}
	if extends && former != slot {
		x.remove(former)
	}
	x.slots[slot], x.byID[id] = doc, slot

	doc.keywords = x.keywords(doc)
	doc.vector = x.meanVector(doc)
	x.updateFloors(slot)
	return id
}

// termCount returns how many terms the document of this id has, or 0.
func (x *Index) termCount(id string) int {
	if slot, known := x.byID[id]; known {
		return len(x.slots[slot].entries)
	}
	return 0
}

// advance counts a message and returns its slot.
func (x *Index) advance() int32 {
	if len(x.slots) < x.settings.Window {
		x.slots = append(x.slots, nil)
	}
	x.messages++
	return x.slotOf(x.messages - 1)
}

func (x *Index) slotOf(message uint64) int32 {
	return int32((message - x.origin) % uint64(x.settings.Window))
}

func (x *Index) remove(slot int32) {
	doc := x.slots[slot]
	x.terms.unpost(slot, doc)
	delete(x.byID, doc.id)
	x.slots[slot] = nil
}

// keywords returns the document's heaviest terms by today's TF-IDF.
func (x *Index) keywords(doc *document) []int {
	best, base := topk.NewList[int](keyword.DefaultCount), idfBase(x.Len())
	for i, e := range doc.entries {
		best.Offer(i, e.frequency()*x.terms.idf(e.term, base))
	}
	return best.Items()
}

func (x *Index) meanVector(doc *document) []float32 {
	if x.settings.Vectors == nil {
		return nil
	}
	var keywords text.Document
	for _, i := range doc.keywords {
		keywords.Terms = append(keywords.Terms, text.Term{Word: x.terms.words[doc.entries[i].term], Count: 1})
	}
	return x.settings.Vectors.Mean(nil, &keywords)
}

// frequency is the term's weight before IDF: 1 + log count, so that a repeated line of a stack
// trace does not drown the rest.
func (e entry) frequency() float64 {
	if int(e.count) < len(smallFrequencies) {
		return smallFrequencies[e.count]
	}
	return 1 + math.Log(float64(e.count))
}

var smallFrequencies = func() (table [64]float64) {
	for count := 1; count < len(table); count++ {
		table[count] = 1 + math.Log(float64(count))
	}
	return table
}()
