package vector

import (
	"math"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/blas/gonum"
)

// Dot returns the dot product of x and y, which have the same length. For
// unit vectors that is their cosine.
func Dot(x, y []float32) float32 {
	if len(x) == 0 {
		return 0
	}
	// Not gonum's, whose rounding depends on where the slices lie in memory.
	return vek32.Dot(x, y)
}

// AddScaled adds scale × x to sum, which is at least as long.
func AddScaled(sum []float32, scale float32, x []float32) {
	gonum.Implementation{}.Saxpy(len(x), scale, x, 1, sum, 1)
}

// Scale multiplies x by scale.
func Scale(x []float32, scale float32) {
	vek32.MulNumber_Inplace(x, scale)
}

// Normalize scales x to unit length. It reports false, and leaves x alone, if
// x has no direction: its length is zero or not finite.
func Normalize(x []float32) bool {
	length := math.Sqrt(float64(Dot(x, x)))
	if !(length > 0) || math.IsInf(length, 0) {
		return false
	}
	Scale(x, float32(1/length))
	return true
}
