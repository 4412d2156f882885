package route

import (
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
)

// weights maps a feature to its weight in each route. It always equals the sum, over some
// examples, of coefficient × features, and holds nothing for a feature whose weights are all zero.
type weights struct {
	routes  int
	rows    map[uint64]row
	nonZero int
	effort  effort
	version uint64 // unique in the process to this content, which lets a [Scratch] cache from it
}

var lastVersion atomic.Uint64

func newWeights(routes int) *weights {
	return &weights{routes: routes, rows: map[uint64]row{}, version: lastVersion.Add(1)}
}

// A row is a feature's weights: pairs of a route and its weight while they are few, as for most
// features, and then one weight for every route. Its length tells which. Scoring mostly waits for
// memory, so a row is one run of it.
type row []float64

// A coefficient is how much of an example's features one route's weights hold.
type coefficient struct {
	route int
	value float64
}

// score adds value × the feature's weights to scores.
func (w *weights) score(scores []float64, key uint64, value float64) {
	r := w.rows[key]
	if len(r) == w.routes {
		floats.AddScaled(scores, value, r)
		return
	}
	for ; len(r) >= 2; r = r[2:] {
		scores[int(r[0])] += value * r[1]
	}
}

func (w *weights) scoreAll(scores []float64, features []feature) {
	for _, f := range features {
		w.score(scores, f.key, f.value)
	}
}

// add adds each coefficient × features to that coefficient's route. The features are of an
// example of the route own.
func (w *weights) add(features []feature, own int, coefficients []coefficient) {
	if len(coefficients) == 0 {
		return
	}
	w.version = lastVersion.Add(1)
	for _, c := range coefficients {
		if c.route == own {
			w.effort.own += c.value
		} else if own >= 0 {
			w.effort.rivals -= c.value
		}
	}
	for _, f := range features {
		r := w.rows[f.key]
		length, zeroed := len(r), false
		for _, c := range coefficients {
			var weight *float64
			if r, weight = r.cell(c.route, w.routes); *weight != 0 {
				w.nonZero--
			}
			if *weight += c.value * f.value; *weight != 0 {
				w.nonZero++
			} else {
				zeroed = true
			}
		}
		if zeroed && r.empty(w.routes) {
			delete(w.rows, f.key)
		} else if len(r) != length {
			w.rows[f.key] = r
		}
	}
}

// cell returns the row, grown if need be, and the place of a route's weight in it.
func (r row) cell(route, routes int) (row, *float64) {
	if len(r) == routes {
		return r, &r[route]
	}
	for i := 0; i < len(r); i += 2 {
		if int(r[i]) == route {
			return r, &r[i+1]
		}
	}
	if len(r)+2 < routes/2 {
		r = append(r, float64(route), 0)
		return r, &r[len(r)-1]
	}
	dense := make(row, routes)
	for ; len(r) > 0; r = r[2:] {
		dense[int(r[0])] = r[1]
	}
	return dense, &dense[route]
}

func (r row) empty(routes int) bool {
	for i, value := range r {
		if value != 0 && (len(r) == routes || i%2 == 1) {
			return false
		}
	}
	return true
}
