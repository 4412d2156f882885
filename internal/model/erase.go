package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/history"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

const maxErased = 1_000_000

// erased holds a hash of each erased stem, so that no file need hold the stem itself.
type erased map[uint64]bool

func (e erased) has(stem string) bool { return e[xxh3.HashString(stem)] }

func (e erased) hasToken(t text.Token) bool { return e.has(t.Stem) }

// Erase removes each word of words, in all its inflections, from every partition and every
// stored file, and keeps it out from then on.
func (m *Model) Erase(words string) error {
	settings := m.Settings()
	for word := range strings.FieldsSeq(words) {
		// Its parts, such as a company's domain, would be lost for good, and for nothing.
		if settings.Mask && strings.Contains(text.Mask([]byte(word)), "…") {
			return refusef("%.60q is an address or a long number, which the model never stores; give the words to erase one by one", word)
		}
	}
	stems, err := newSifter(settings, nil).stems(words)
	if err != nil {
		return refusef("%v", err)
	}
	if len(stems) == 0 {
		return refusef("%q holds no word that a model could have stored", words)
	}
	op := &eraseOp{}
	for _, stem := range stems {
		op.hashes = append(op.hashes, xxh3.HashString(stem))
	}
	err = m.commit(func(s *state, j journal) error {
		if len(s.erased)+len(stems) > maxErased {
			return refusef("a model can keep out at most %d words", maxErased)
		}
		j.run(s, op)
		return nil
	})
	if err != nil {
		return err
	}
	return m.rewrite()
}

// A sifter finds erased words in stored text. It reads the text both as the model does and as
// prose, since a title keeps words that the model's own rule may skip.
type sifter struct {
	erased    erased
	analyzers []*text.Analyzer
}

func newSifter(s Settings, e erased) *sifter {
	f := &sifter{erased: e}
	for _, style := range slices.Compact([]text.Style{text.Prose, s.Tuning.Style()}) {
		analyzer, _ := text.NewAnalyzer(text.Options{Style: style, Language: s.Language}) // settings are checked
		f.analyzers = append(f.analyzers, analyzer)
	}
	return f
}

func (f *sifter) stems(words string) ([]string, error) {
	var all []string
	for _, analyzer := range f.analyzers {
		stems, err := analyzer.Stems(words)
		if err != nil {
			return nil, err
		}
		all = append(all, stems...)
	}
	return all, nil
}

func (f *sifter) holds(words string) bool {
	stems, err := f.stems(words)
	return err != nil || slices.ContainsFunc(stems, f.erased.has)
}

// sift returns words, or "" if it holds an erased one.
func (f *sifter) sift(words string) string {
	if f.holds(words) {
		return ""
	}
	return words
}

// filter takes the erased words out of a message.
func (e erased) filter(w *worker, in *input) {
	if len(e) == 0 {
		return
	}
	in.doc.Tokens = slices.DeleteFunc(in.doc.Tokens, e.hasToken)
	in.doc.Terms = slices.DeleteFunc(in.doc.Terms, func(t text.Term) bool { return e.has(t.Stem) })
	in.message.Terms = in.doc.Terms
	if w.sifter == nil {
		w.sifter = newSifter(w.settings, nil)
	}
	w.sifter.erased = e
	in.title = w.sifter.sift(in.title)
}

type eraseOp struct {
	hashes []uint64
}

func (op *eraseOp) apply(s *state) {
	for _, hash := range op.hashes {
		s.erased[hash] = true
	}
	f, clean := newSifter(s.settings, s.erased), map[*Label]*Label{nil: nil}
	// Labels are shared with tags that have left the model, so they are replaced, not changed.
	scrub := func(label **Label) {
		if _, done := clean[*label]; !done {
			c := **label
			c.Keywords, c.Given = slices.DeleteFunc(slices.Clone(c.Keywords), f.holds), f.sift(c.Given)
			clean[*label] = &c
		}
		*label = clean[*label]
	}
	s.routing.Erase(s.erased.has)
	for _, p := range s.partitions {
		p.erase(f, scrub)
	}
	scrubTags := func(tags *Tags) {
		scrub(&tags.Label)
		if tags.Extras == nil {
			return
		}
		extras := Extras{slices.Clone(tags.Extras.Alternatives), slices.Clone(tags.Extras.Events)}
		for i := range extras.Alternatives {
			scrub(&extras.Alternatives[i].Label)
		}
		for i := range extras.Events {
			scrub(&extras.Events[i].Label)
		}
		tags.Extras = &extras
	}
	s.deliveries.Edit(scrubTags)
	s.fleeting.Edit(scrubTags)
}

func (p *partition) erase(f *sifter, scrub func(**Label)) {
	p.graph.Erase(f.erased.has)
	for _, current := range p.graph.Topics() {
		p.topics[current.ID].name = f.sift(p.topics[current.ID].name)
		p.relabel(current)
	}
	for e := range p.events.All() {
		scrub(&e.Label)
	}
	isErased := func(k graph.Keyword) bool { return f.erased.has(k.Stem) }
	p.history.Edit(func(e *history.Entry) {
		if e.Title = f.sift(e.Title); slices.ContainsFunc(e.Keywords, isErased) {
			e.Keywords = slices.DeleteFunc(slices.Clone(e.Keywords), isErased)
		}
	})
}

func (*eraseOp) code() opCode { return opErase }

func (op *eraseOp) encode(w *wire.Writer) {
	w.Count(len(op.hashes))
	for _, hash := range op.hashes {
		w.Fixed(hash)
	}
}

func (op *eraseOp) decode(_ *state, r *wire.Reader) { op.hashes = wire.List(r, (*wire.Reader).Fixed) }

func (e erased) sorted() *eraseOp { return &eraseOp{slices.Sorted(maps.Keys(e))} }
