package evaluate

import (
	"fmt"

	"github.com/benthos-topics/benthos-topics/internal/eval"
)

// A part is a run of a dataset's records, which a method reads from an empty state.
type part struct {
	data   *dataset
	from   int
	points []eval.Point
}

func (j *job) part(d *dataset, from, to int) (part, error) {
	p := part{d, from, eval.Points(d.labels[from:to], j.points, j.step)}
	if len(p.points) == 0 {
		return p, fmt.Errorf("%s: %d labelled records are too few to score", j.path, len(d.labels))
	}
	return p, nil
}

func (p part) run(method eval.Method, stream int) (eval.Series, error) {
	return eval.Run(method, p.data.streams[stream][p.from:], p.data.labels[p.from:], p.points)
}

func (j *job) score(d *dataset) (*report, error) {
	whole, err := j.part(d, 0, len(d.labels))
	if err != nil {
		return nil, err
	}
	r := &report{part: whole}
	for i, m := range j.methods {
		if err := r.add(m, i, m.threshold); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// tuneAndScore finds a threshold on the first half, and compares it with the method's own on the second.
func (j *job) tuneAndScore(d *dataset) (*report, error) {
	m, half := j.methods[0], len(d.labels)/2
	first, err := j.part(d, 0, half)
	if err != nil {
		return nil, err
	}
	second, err := j.part(d, half, len(d.labels))
	if err != nil {
		return nil, err
	}
	best, err := eval.Tune(m.threshold, func(threshold float64) (eval.Series, error) { return first.run(m.at(threshold), 0) })
	if err != nil {
		return nil, err
	}
	r := &report{part: second, tuned: true}
	for _, threshold := range []float64{m.threshold, best} {
		if err := r.add(m, 0, threshold); err != nil {
			return nil, err
		}
	}
	return r, nil
}
