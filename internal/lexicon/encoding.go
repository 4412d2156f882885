package lexicon

import (
	"math"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// Encode writes the lexicon bit for bit, IDs included.
func (l *Lexicon) Encode(w *wire.Writer) {
	w.Float(l.scale)
	w.Float(l.messages)
	w.Float(l.base)
	w.Count(len(l.words))
	for id := range l.words {
		word := &l.words[id]
		if w.Text(word.stem); word.stem == "" {
			continue
		}
		w.Float(l.weights[id].d)
		w.Float(l.weights[id].offset)
		w.Uint(uint64(math.Float32bits(word.uses)))
		for _, s := range word.spellings {
			if w.Uint(uint64(s.count)); s.count > 0 {
				w.Text(s.text)
			}
		}
	}
	for _, id := range l.free {
		w.Count(int(id))
	}
}

// Decode reads what [Lexicon.Encode] wrote.
func Decode(r *wire.Reader, weighting Weighting) *Lexicon {
	l := &Lexicon{weighting: weighting, scale: r.Float(), messages: r.Float(), base: r.Float()}
	if l.scale < 1 || l.messages < 0 {
		r.Failf("the lexicon's scale is %v and its messages %v", l.scale, l.messages)
	}
	span := r.Count()
	l.ids, l.words, l.weights = make(map[string]ID, span), make([]word, span), make([]weight, span)
	for id := range l.words {
		word := &l.words[id]
		if word.stem = r.Text(); word.stem == "" {
			continue
		}
		l.ids[word.stem] = ID(id)
		l.weights[id] = weight{d: r.Float(), offset: r.Float()}
		word.uses = math.Float32frombits(uint32(r.Uint()))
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
	return l
}
