package related

// Every message changes some IDFs, and with them the norm of every document that holds one of
// those terms. Keeping the norms exact would cost as much again as a search. A search needs only
// a lower bound, to rule documents out, and computes the true norm of the few that remain.
//
// So each term has a floor, a little under its IDF, and each document the norm that it would have
// at those floors. A term's postings are visited only when its IDF sinks through its floor, by
// which time they have grown by a fixed share, and all floors are laid anew each time a fixed
// share of the window has passed. Both come to O(1) a posting.
type floors struct {
	base     float64   // under the true idfBase until the floors are laid again
	lifetime int       // messages until then
	ofTerm   []float64 // at most the term's IDF, and above 0 as that is at least 1
	squares  []float32 // by slot: the squared norm at the floors
}

const (
	floorSlack       = 0.15 // a term's postings grow by about this share before its floor is lowered
	layingsPerWindow = 8
)

// updateFloors takes in the document that has just been put in slot.
func (x *Index) updateFloors(slot int32) {
	f := &x.floors
	if f.lifetime--; f.lifetime < 0 {
		x.layFloors()
		return
	}
	f.ofTerm, f.squares = lengthen(f.ofTerm, len(x.terms.words)), lengthen(f.squares, len(x.slots))
	doc := x.slots[slot]
	for _, e := range doc.entries {
		postings, old := x.terms.postings[e.term], f.ofTerm[e.term]
		if len(postings) > 1 && old <= x.terms.idf(e.term, f.base) {
			continue
		}
		floor := x.floorOf(e.term)
		f.ofTerm[e.term] = floor
		for _, p := range postings {
			f.squares[p.slot] += p.frequency * p.frequency * float32(floor*floor-old*old)
		}
	}
	f.squares[slot] = f.square(doc)
}

func (x *Index) layFloors() {
	f := &x.floors
	f.lifetime = x.Len() / layingsPerWindow
	f.base = idfBase(x.Len() - f.lifetime) // A message takes away one document at most.
	f.ofTerm, f.squares = lengthen(f.ofTerm, len(x.terms.words)), lengthen(f.squares, len(x.slots))
	for id := range f.ofTerm {
		f.ofTerm[id] = x.floorOf(termID(id))
	}
	for slot, doc := range x.slots {
		if doc != nil {
			f.squares[slot] = f.square(doc)
		}
	}
}

func (x *Index) floorOf(id termID) float64 { return x.terms.idf(id, x.floors.base) - floorSlack }

func (f *floors) square(doc *document) float32 {
	var sum float64
	for _, e := range doc.entries {
		weight := e.frequency() * f.ofTerm[e.term]
		sum += weight * weight
	}
	return float32(sum)
}

// lengthen pads list with zeros to length n.
func lengthen[T any](list []T, n int) []T { return append(list, make([]T, n-len(list))...) }
