// Package history keeps each node's last messages, across its resets, for people to look at.
package history

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/ring"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

const (
	entriesPerNode = 24
	titleBytes     = 100
)

// An Entry is one message of a node.
type Entry struct {
	Topic      graph.ID        `json:"topic"`
	Time       int64           `json:"time"` // in Unix milliseconds
	Route      string          `json:"route,omitempty"`
	Title      string          `json:"title"`
	Keywords   []graph.Keyword `json:"keywords"` // the node's, after the message
	Similarity float32         `json:"similarity"`
	New        bool            `json:"new"`
	Reset      bool            `json:"reset"`
}

// A History holds the entries of each node. The zero value is empty.
type History struct {
	nodes []ring.Ring[Entry]
}

// Add appends an entry to a node's.
func (h *History) Add(node int, e Entry) {
	for len(h.nodes) <= node {
		h.nodes = append(h.nodes, ring.Ring[Entry]{})
	}
	h.nodes[node].Push(e, entriesPerNode)
}

// All yields a node's entries, oldest first.
func (h *History) All(node int) iter.Seq[*Entry] {
	if node >= len(h.nodes) {
		return func(func(*Entry) bool) {}
	}
	return h.nodes[node].All()
}

// Of returns a copy of a node's entries, oldest first.
func (h *History) Of(node int) []Entry {
	entries := []Entry{}
	for e := range h.All(node) {
		entries = append(entries, *e)
	}
	return entries
}

// Edit calls change on every entry. It may replace an entry's keywords, but not change them in place.
func (h *History) Edit(change func(*Entry)) {
	for node := range h.nodes {
		for e := range h.nodes[node].All() {
			change(e)
		}
	}
}

// Limit drops the entries of nodes from this one on.
func (h *History) Limit(nodes int) {
	h.nodes = slices.Delete(h.nodes, min(nodes, len(h.nodes)), len(h.nodes))
}

// Title returns the start of a message's title, or else of its body, as one masked line.
func Title(title, body []byte) string {
	head := bytes.TrimSpace(title)
	if len(head) == 0 {
		head = bytes.TrimSpace(text.Plain(body))
	}
	// Masking sees well past the cut, which could otherwise leave half an address or number.
	masked := text.Mask(head[:wordEnd(head, 4*titleBytes)])
	if slices.ContainsFunc([]byte(masked), func(b byte) bool { return b < ' ' }) {
		masked = strings.Join(strings.FieldsFunc(masked, func(r rune) bool { return r <= ' ' }), " ")
	}
	if len(masked) > titleBytes {
		return masked[:wordEnd([]byte(masked), titleBytes)] + "…"
	}
	return masked
}

// wordEnd returns where to cut s to at most limit bytes: at a space, or else between characters.
func wordEnd(s []byte, limit int) int {
	if len(s) <= limit {
		return len(s)
	}
	if space := bytes.LastIndexByte(s[:limit+1], ' '); space > 0 {
		return space
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return limit
}

// Clone returns a copy that later changes leave alone.
func (h *History) Clone() History {
	nodes := make([]ring.Ring[Entry], len(h.nodes))
	for i := range nodes {
		nodes[i] = h.nodes[i].Clone()
	}
	return History{nodes}
}

// Encode writes h. Keywords that repeat those of the entry before are written once.
func (h *History) Encode(w *wire.Writer) {
	w.Count(len(h.nodes))
	for node := range h.nodes {
		var last []graph.Keyword
		h.nodes[node].Encode(w, func(e *Entry, w *wire.Writer) {
			w.Uint(uint64(e.Topic))
			w.Int(e.Time)
			w.Text(e.Title)
			w.Text(e.Route)
			w.Float(float64(e.Similarity))
			w.Bool(e.New)
			w.Bool(e.Reset)
			changed := !slices.Equal(last, e.Keywords)
			if w.Bool(changed); changed {
				graph.EncodeKeywords(w, e.Keywords)
				last = e.Keywords
			}
		})
	}
}

// Decode reads what [History.Encode] wrote.
func Decode(r *wire.Reader) History {
	return History{wire.List(r, func(r *wire.Reader) ring.Ring[Entry] {
		var last []graph.Keyword
		return ring.Decode(r, entriesPerNode, func(r *wire.Reader) Entry {
			e := Entry{Topic: graph.ID(r.Uint()), Time: r.Int(), Title: r.Text(), Route: r.Text(), Similarity: float32(r.Float()), New: r.Bool(), Reset: r.Bool()}
			if r.Bool() {
				last = graph.DecodeKeywords(r)
			}
			e.Keywords = last
			return e
		})
	})}
}
