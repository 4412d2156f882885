// Package wire reads and writes the primitive values of stored state: varints, little-endian
// floats, and strings and byte runs that lead with their length.
//
// A [Reader] trusts nothing. After its first failure every read gives a zero value, so a decoder
// reads on and checks [Reader.Close] once; counts never exceed the bytes that remain, so damaged
// input cannot ask for much memory.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// A Writer appends values to Data.
type Writer struct {
	Data []byte
}

// Uint appends v as a varint.
func (w *Writer) Uint(v uint64) {
	// Unlike binary.AppendUvarint this appends in place, which spares the collector's write barrier.
	for ; v >= 0x80; v >>= 7 {
		w.Data = append(w.Data, byte(v)|0x80)
	}
	w.Data = append(w.Data, byte(v))
}

// Int appends v as a zigzag varint.
func (w *Writer) Int(v int64) { w.Uint(uint64(v<<1 ^ v>>63)) }

// Count appends a length or an index, which must not be negative.
func (w *Writer) Count(n int) { w.Uint(uint64(n)) }

// Fixed appends v in eight bytes, which suits hashes.
func (w *Writer) Fixed(v uint64) { w.Data = binary.LittleEndian.AppendUint64(w.Data, v) }

// Float appends v, bit for bit.
func (w *Writer) Float(v float64) { w.Fixed(math.Float64bits(v)) }

// Bool appends v in one byte.
func (w *Writer) Bool(v bool) {
	if v {
		w.Data = append(w.Data, 1)
	} else {
		w.Data = append(w.Data, 0)
	}
}

// Text appends s.
func (w *Writer) Text(s string) {
	w.Count(len(s))
	w.Data = append(w.Data, s...)
}

// Bytes appends b.
func (w *Writer) Bytes(b []byte) {
	w.Count(len(b))
	w.Data = append(w.Data, b...)
}

// Texts appends a list of strings.
func (w *Writer) Texts(list []string) {
	w.Count(len(list))
	for _, s := range list {
		w.Text(s)
	}
}

// Floats appends a vector.
func (w *Writer) Floats(vector []float32) {
	w.Count(len(vector))
	for _, v := range vector {
		w.Float32(v)
	}
}

// Float32 appends v, bit for bit.
func (w *Writer) Float32(v float32) {
	w.Data = binary.LittleEndian.AppendUint32(w.Data, math.Float32bits(v))
}

// A Reader takes values in the order that a [Writer] appended them.
type Reader struct {
	data []byte
	err  error
}

// NewReader returns a Reader of data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

var errShort = errors.New("the data ends early")

// Failf makes the Reader fail, unless it already has.
func (r *Reader) Failf(format string, args ...any) {
	if r.err == nil {
		r.err, r.data = fmt.Errorf(format, args...), nil
	}
}

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// More reports whether bytes remain.
func (r *Reader) More() bool { return len(r.data) > 0 }

// Close returns the first failure, or an error if bytes remain.
func (r *Reader) Close() error {
	if r.More() {
		r.Failf("%d bytes are left over", len(r.data))
	}
	return r.err
}

// Uint reads a varint.
func (r *Reader) Uint() uint64 {
	v, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.Failf("%w", errShort)
		return 0
	}
	r.data = r.data[size:]
	return v
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	v := r.Uint()
	return int64(v>>1) ^ -int64(v&1)
}

// Count reads the length of a list whose items take a byte or more each.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(len(r.data)) {
		r.Failf("%w", errShort)
		return 0
	}
	return int(n)
}

// Below reads a number that was written by [Writer.Count] and must be under limit.
func (r *Reader) Below(limit int) int {
	n := r.Uint()
	if n >= uint64(max(limit, 0)) {
		r.Failf("%d is not under %d", n, limit)
		return 0
	}
	return int(n)
}

func (r *Reader) take(n int) []byte {
	if n > len(r.data) {
		r.Failf("%w", errShort)
		return make([]byte, min(n, 8))
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// Fixed reads eight bytes.
func (r *Reader) Fixed() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

// Float reads a float, which must be finite.
func (r *Reader) Float() float64 { return r.finite(math.Float64frombits(r.Fixed())) }

func (r *Reader) finite(v float64) float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		r.Failf("%v is not a finite number", v)
		return 0
	}
	return v
}

// Bool reads a boolean.
func (r *Reader) Bool() bool { return r.Below(2) == 1 }

// Text reads a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Bytes reads a run of bytes, which shares the Reader's memory.
func (r *Reader) Bytes() []byte { return r.take(r.Count()) }

// Texts reads a list of strings; an empty one is nil.
func (r *Reader) Texts() []string { return List(r, (*Reader).Text) }

// Floats reads a vector; an empty one is nil.
func (r *Reader) Floats() []float32 { return List(r, (*Reader).Float32) }

// Float32 reads a float of four bytes, which must be finite.
func (r *Reader) Float32() float32 {
	return float32(r.finite(float64(math.Float32frombits(binary.LittleEndian.Uint32(r.take(4))))))
}

// List reads a count and that many items, stopping at a failure; an empty list is nil.
func List[T any](r *Reader, item func(*Reader) T) []T {
	n := r.Count()
	if n == 0 {
		return nil
	}
	list := make([]T, 0, n)
	for len(list) < n && r.err == nil {
		list = append(list, item(r))
	}
	return list
}
