package related

import (
	"maps"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/ring"
	"github.com/benthos-topics/benthos-topics/internal/store"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/topk"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// Only limits, documents and answers are stored. Postings, floors and vectors are worked out again
// on loading, so the word vectors may change between runs.

const windowsSection = "related_windows"

// IsIn reports whether dir holds an Archive, and not another kind of state.
func IsIn(dir string) bool { return store.HasSection(dir, windowsSection) }

// stored is an Archive as its store sees it.
type stored struct{ *Archive }

// An image is an archive on its way to a snapshot, or, in restoring, the archive to fill.
type image struct {
	options  Options
	indexes  map[string]indexImage
	receipts ring.Ring[delivery.Receipt[Answer]]

	restoring *Archive
}

var sections = []store.Codec[*image]{{
	Name: "related_limits", Version: 1,
	Encode: func(im *image, w *wire.Writer) {
		w.Count(im.options.Window)
		w.Count(im.options.MaxPartitions)
	},
	Decode: func(im *image, r *wire.Reader) {
		o := &im.restoring.options
		o.Window, o.MaxPartitions = int(decodeCount(r, MaxWindow)), int(decodeCount(r, math.MaxInt32))
	},
}, {
	Name: windowsSection, Version: 1,
	Encode: func(im *image, w *wire.Writer) {
		w.Text(im.options.Language)
		w.Count(len(im.indexes))
		for _, partition := range slices.Sorted(maps.Keys(im.indexes)) {
			w.Text(partition)
			im.indexes[partition].encode(w)
		}
	},
	Decode: func(im *image, r *wire.Reader) {
		im.options.Language = r.Text()
		for n := r.Count(); n > 0 && r.Err() == nil; n-- {
			partition := r.Text()
			im.restoring.indexes[partition] = decodeIndex(r, im.restoring.options.Settings)
		}
	},
}, {
	Name: "related_receipts", Version: 1,
	Encode: func(im *image, w *wire.Writer) { im.receipts.Encode(w, encodeReceipt) },
	Decode: func(im *image, r *wire.Reader) {
		for _, receipt := range wire.List(r, decodeReceipt) {
			im.restoring.receipts.Add(receipt.Key, receipt.Answer)
		}
	},
}}

func (a stored) Capture() (func() store.Snapshot, error) {
	if a.torn {
		return nil, errTorn
	}
	im := &image{options: a.options, indexes: map[string]indexImage{}, receipts: a.receipts.Receipts()}
	for partition, index := range a.indexes {
		im.indexes[partition] = index.capture()
	}
	return func() store.Snapshot { return store.Encode(im, sections) }, nil
}

func (a stored) Restore(snapshot store.Snapshot) error {
	im := &image{restoring: a.Archive}
	if err := store.Decode(im, sections, snapshot); err != nil {
		return err
	}
	return checkLanguage(a.options.Language, im.options.Language)
}

// encodeRecord writes a message with its answer, so that recovery searches for nothing.
func encodeRecord(w *wire.Writer, m Message, answer Answer) {
	w.Text(m.Partition)
	encodeReceipt(&delivery.Receipt[Answer]{Key: m.Delivery, Answer: answer}, w)
	w.Count(len(m.Terms))
	for _, term := range m.Terms {
		encodeWord(w, term.Word)
		w.Count(int(term.Count))
		w.Bool(term.InTitle)
	}
}

func (a stored) Replay(r *wire.Reader) {
	partition, receipt := r.Text(), decodeReceipt(r)
	terms := wire.List(r, func(r *wire.Reader) text.Term {
		return text.Term{Word: decodeWord(r), Count: decodeCount(r, text.MaxTextBytes), InTitle: r.Bool()}
	})
	if r.Err() == nil {
		a.index(partition).Add(receipt.Answer.ID, terms)
		a.receipts.Add(receipt.Key, receipt.Answer)
	}
}

func encodeReceipt(receipt *delivery.Receipt[Answer], w *wire.Writer) {
	delivery.EncodeKey(w, receipt.Key)
	w.Text(receipt.Answer.ID)
	w.Count(len(receipt.Answer.Matches))
	for _, match := range receipt.Answer.Matches {
		w.Text(match.Item)
		w.Float(match.Score)
	}
}

func decodeReceipt(r *wire.Reader) delivery.Receipt[Answer] {
	match := func(r *wire.Reader) topk.Scored[string] { return topk.Scored[string]{Item: r.Text(), Score: r.Float()} }
	return delivery.Receipt[Answer]{Key: delivery.DecodeKey(r), Answer: Answer{r.Text(), wire.List(r, match)}}
}

func encodeWord(w *wire.Writer, word *text.Word) {
	w.Text(word.Stem)
	w.Text(word.Spelling)
}

func decodeWord(r *wire.Reader) *text.Word { return &text.Word{Stem: r.Text(), Spelling: r.Text()} }

func decodeCount(r *wire.Reader, most int32) int32 {
	count := r.Uint()
	if count == 0 || count > uint64(most) {
		r.Failf("a count is %d, outside 1 to %d", count, most)
		return 1
	}
	return int32(count)
}

// An indexImage shares an Index's documents and words, which never change.
type indexImage struct {
	messages uint64
	words    []*text.Word // by term; nil where free
	slots    []*document  // oldest first
}

func (x *Index) capture() indexImage {
	oldest := x.slotOf(x.messages - uint64(len(x.slots)))
	return indexImage{x.messages, slices.Clone(x.terms.words), slices.Concat(x.slots[oldest:], x.slots[:oldest])}
}

func (im indexImage) encode(w *wire.Writer) {
	w.Uint(im.messages)
	w.Count(len(im.words))
	for _, word := range im.words {
		if word == nil {
			word = &text.Word{}
		}
		encodeWord(w, word)
	}
	w.Count(len(im.slots))
	for _, doc := range im.slots {
		if w.Bool(doc != nil); doc != nil {
			doc.encode(w)
		}
	}
}

func (d *document) encode(w *wire.Writer) {
	w.Text(d.id)
	w.Count(len(d.entries))
	for _, e := range d.entries {
		w.Count(int(e.term))
		w.Count(int(e.count))
	}
	w.Count(len(d.keywords))
	for _, place := range d.keywords {
		w.Count(place)
	}
}

// decodeDocument leaves each entry's term as its place among the stored words.
func decodeDocument(r *wire.Reader, words int) *document {
	if !r.Bool() {
		return nil
	}
	doc := &document{id: r.Text()}
	doc.entries = wire.List(r, func(r *wire.Reader) entry { return entry{termID(r.Below(words)), decodeCount(r, math.MaxInt32)} })
	doc.keywords = wire.List(r, func(r *wire.Reader) int { return r.Below(len(doc.entries)) })
	return doc
}

// decodeIndex keeps as many of the stored slots as the window has room for.
func decodeIndex(r *wire.Reader, settings Settings) *Index {
	messages, words := r.Uint(), wire.List(r, decodeWord)
	slots := wire.List(r, func(r *wire.Reader) *document { return decodeDocument(r, len(words)) })
	if messages < uint64(len(slots)) || messages > math.MaxInt64 {
		r.Failf("%d messages fill %d slots", messages, len(slots))
	}
	x := NewIndex(settings)
	if r.Err() != nil {
		return x
	}
	x.slots = slices.Clone(slots[max(0, len(slots)-settings.Window):])
	x.messages, x.origin = messages, messages-uint64(len(x.slots))
	for slot, doc := range x.slots {
		if doc == nil {
			continue
		}
		if _, taken := x.byID[doc.id]; taken {
			r.Failf("two documents have the id %q", doc.id)
		}
		for i, e := range doc.entries {
			doc.entries[i].term = x.terms.intern(words[e.term])
		}
		x.terms.post(int32(slot), doc)
		x.byID[doc.id], doc.vector = int32(slot), x.meanVector(doc)
	}
	x.layFloors()
	return x
}
