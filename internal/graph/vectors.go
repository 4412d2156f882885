package graph

import (
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/vector"
)

// A message may bring a dense vector, which lets it meet a node with which it shares no word.
// The vectors of one stream all point much the same way, so their mean is taken out first, and
// a cosine counts only by how far it passes what unrelated texts reach.
const (
	denseShare  = 0.4 // of a cosine, where both sides have a vector
	denseChance = 0.52
	denseMemory = 5000.0 // messages in the mean
)

// dense is a sum of vectors.
type dense struct {
	sum    []float32
	length float64
}

func (d *dense) add(scale float64, v []float32) {
	if len(v) == 0 {
		return
	}
	if len(d.sum) == 0 {
		d.sum = append(d.sum, make([]float32, len(v))...)
	}
	vector.AddScaled(d.sum, float32(scale), v)
	d.length = math.Sqrt(float64(vector.Dot(d.sum, d.sum)))
}

func (d *dense) clear() { d.sum, d.length = d.sum[:0], 0 }

func (d *dense) scale(factor float64) {
	vector.Scale(d.sum, float32(factor))
	d.length *= factor
}

func (d dense) clone() dense { return dense{slices.Clone(d.sum), d.length} }

// centre makes a message's vector, less the mean, the dense part of s.
func (g *Graph) centre(s *Scratch, v []float32) {
	if len(v) > 0 {
		s.dense.add(1, v)
		s.dense.add(-1/(g.stream.vectors+1), g.stream.dense.sum)
	}
}

func (s *stream) addVector(v []float32) {
	if len(v) == 0 {
		return
	}
	s.dense.add(1, v)
	if s.vectors++; s.vectors > denseMemory {
		s.dense.scale(0.5)
		s.vectors /= 2
	}
}

// mixDense turns the candidates' cosines into mixed ones, and adds the nodes that only their vectors bring close.
func (g *Graph) mixDense(s *Scratch) {
	for _, c := range s.candidates {
		s.dots[c.node] = c.cosine
	}
	s.candidates, s.closest = s.candidates[:0], candidate{}
	for i := range g.nodes {
		c := candidate{int32(i), s.dots[i]}
		if d := &g.nodes[i].dense; d.length > 0 {
			cosine := float64(vector.Dot(d.sum, s.dense.sum)) / (d.length * s.dense.length)
			c.cosine += denseShare * (min(1, max(0, cosine-denseChance)/(1-denseChance)) - c.cosine)
		}
		if c.cosine > 0 {
			s.candidates = append(s.candidates, c)
		}
		if c.cosine > s.closest.cosine {
			s.closest = c
		}
	}
	clear(s.dots)
}
