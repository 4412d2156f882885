package route

import (
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
)

// weights maps a feature to its weight in each route. It always equals the sum, over some
// examples, of coefficient × features, and holds nothing for a feature whose weights are all zero.
type weights struct {
	routes  int
	rows    map[uint64]*row
	nonZero int
	version uint64 // unique in the process to this content, which lets a [Scratch] cache from it
}

var lastVersion atomic.Uint64

func newWeights(routes int) *weights {
	return &weights{routes: routes, rows: map[uint64]*row{}, version: lastVersion.Add(1)}
}

// A row lists its routes while they are few, as for most features, and then turns dense.
type row struct {
	values  []float64
	routes  []uint16 // the route of each value; nil once there is a value for every route
	nonZero int
}

// A coefficient is how much of an example's features one route's weights hold.
type coefficient struct {
	route int
	value float64
}

// score adds value × the feature's weights to scores.
func (w *weights) score(scores []float64, key uint64, value float64) {
	switch row := w.rows[key]; {
	case row == nil:
	case row.routes == nil:
		floats.AddScaled(scores, value, row.values)
	default:
		for i, route := range row.routes {
			scores[route] += value * row.values[i]
		}
	}
}

func (w *weights) scoreAll(scores []float64, features []feature) {
	for _, f := range features {
		w.score(scores, f.key, f.value)
	}
}

// add adds each coefficient × features to that coefficient's route.
func (w *weights) add(features []feature, coefficients []coefficient) {
	if len(coefficients) == 0 {
		return
	}
	w.version = lastVersion.Add(1)
	for _, f := range features {
		r := w.rows[f.key]
		if r == nil {
			r = &row{routes: []uint16{}}
			w.rows[f.key] = r
		}
		w.nonZero -= r.nonZero
		for _, c := range coefficients {
			r.add(c.route, c.value*f.value, w.routes)
		}
		w.nonZero += r.nonZero
		if r.nonZero == 0 {
			delete(w.rows, f.key)
		}
	}
}

func (r *row) add(route int, amount float64, routes int) {
	value := r.cell(route, routes)
	if *value != 0 {
		r.nonZero--
	}
	if *value += amount; *value != 0 {
		r.nonZero++
	}
}

func (r *row) cell(route, routes int) *float64 {
	if r.routes == nil {
		return &r.values[route]
	}
	if i := slices.Index(r.routes, uint16(route)); i >= 0 {
		return &r.values[i]
	}
	if len(r.routes) < routes/6 {
		r.routes, r.values = append(r.routes, uint16(route)), append(r.values, 0)
		return &r.values[len(r.values)-1]
	}
	dense := make([]float64, routes)
	for i, route := range r.routes {
		dense[route] = r.values[i]
	}
	r.routes, r.values = nil, dense
	return &dense[route]
}
