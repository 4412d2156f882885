package wire

import (
	"math"
	"reflect"
	"testing"
)

func sample() []byte {
	var w Writer
	w.Uint(math.MaxUint64)
	w.Int(-300)
	w.Float(0.1)
	w.Bool(true)
	w.Texts([]string{"", "größe"})
	w.Floats([]float32{1.5, -2})
	w.Count(4)
	return w.Data
}

func readSample(r *Reader) []any {
	return []any{r.Uint(), r.Int(), r.Float(), r.Bool(), r.Texts(), r.Floats(), r.Below(5)}
}

func TestRoundTrip(t *testing.T) {
	r := NewReader(sample())
	want := []any{uint64(math.MaxUint64), int64(-300), 0.1, true, []string{"", "größe"}, []float32{1.5, -2}, 4}
	if got := readSample(r); !reflect.DeepEqual(got, want) || r.Close() != nil {
		t.Fatalf("got %v, %v; want %v", got, r.Close(), want)
	}
}

func TestCutOrPaddedDataFails(t *testing.T) {
	data := sample()
	for size := range len(data) + 2 {
		r := NewReader(append(data, 0)[:size])
		readSample(r)
		if failed := r.Close() != nil; failed == (size == len(data)) {
			t.Errorf("%d of %d bytes: error %v", size, len(data), r.Err())
		}
	}
}

func TestValuesOutOfRangeFail(t *testing.T) {
	var w Writer
	w.Float(math.NaN())
	for name, read := range map[string]func(*Reader){
		"NaN":   func(r *Reader) { r.Float() },
		"index": func(r *Reader) { r.Below(1) },
	} {
		r := NewReader(w.Data)
		if read(r); r.Err() == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
