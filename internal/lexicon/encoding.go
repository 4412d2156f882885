package lexicon

import (
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// Encode writes the lexicon bit for bit, IDs included.
func (l *Lexicon) Encode(w *wire.Writer) {
	for _, v := range l.floats() {
		w.Float(*v)
	}
	w.Uint(uint64(l.clock))
	w.Count(len(l.words))
	for id := range l.words {
		word := &l.words[id]
		if w.Text(word.stem); word.stem == "" {
			continue
		}
		l.weights[id].encode(w)
		for _, s := range word.spellings {
			if w.Uint(uint64(s.count)); s.count > 0 {
				w.Text(s.text)
			}
		}
	}
	for _, id := range l.free {
		w.Count(int(id))
	}
	w.Count(len(l.watched))
	for _, word := range l.watched {
		w.Count(int(word.id))
		w.Float(word.df)
		w.Float(word.uses)
	}
}

// Decode reads what [Lexicon.Encode] wrote.
func Decode(r *wire.Reader, weighting Weighting) *Lexicon {
	l := &Lexicon{weighting: weighting}
	for _, v := range l.floats() {
		*v = r.Float()
	}
	l.clock = uint32(r.Uint())
	if l.scale < 1 || l.messages < 0 || l.alpha <= 0 || l.alpha >= 1 {
		r.Failf("the lexicon's scale is %v, its messages %v and its α %v", l.scale, l.messages, l.alpha)
	}
	span := r.Count()
	l.ids, l.words, l.weights = make(map[string]ID, span), make([]word, span), make([]weight, span)
	for id := range l.words {
		word := &l.words[id]
		if word.stem = r.Text(); word.stem == "" {
			continue
		}
		l.ids[word.stem] = ID(id)
		l.weights[id] = decodeWeight(r)
		for i := range word.spellings {
			s := &word.spellings[i]
			if s.count = uint32(r.Uint()); s.count == 0 {
				continue
			}
			if text := r.Bytes(); string(text) == word.stem {
				s.text = word.stem
			} else {
				s.text = string(text)
			}
		}
	}
	freed := map[ID]bool{}
	for len(l.free)+len(l.ids) < span && r.Err() == nil {
		id := ID(r.Below(span))
		if l.words[id].stem != "" || freed[id] {
			r.Failf("word %d is both free and in use", id)
		}
		l.free, freed[id] = append(l.free, id), true
	}
	if words := wire.List(r, func(r *wire.Reader) watched { return watched{ID(r.Below(span)), r.Float(), r.Float()} }); r.Err() == nil {
		l.watch(words)
	}
	return l
}

func (l *Lexicon) floats() []*float64 {
	return []*float64{&l.scale, &l.messages, &l.base, &l.bursts.uses, &l.bursts.beyondChance, &l.meanSquare, &l.alpha}
}

func (x *weight) encode(w *wire.Writer) {
	for _, v := range [...]float64{x.d, x.offset, x.reweighAt, x.mean} {
		w.Float(v)
	}
	for _, v := range [...]float32{x.uses, x.repeats, x.loyalty} {
		w.Float32(v)
	}
	w.Uint(uint64(x.topic))
	w.Uint(uint64(x.seen))
}

func decodeWeight(r *wire.Reader) weight {
	x := weight{
		r.Float(), r.Float(), r.Float(), r.Float(), r.Float32(), 0,
		usage{r.Float32(), r.Float32(), uint32(r.Uint()), uint32(r.Uint())},
	}
	if min(x.d, x.mean, float64(x.uses), float64(x.repeats)) < 0 {
		r.Failf("a word has a negative count")
	}
	return x
}
