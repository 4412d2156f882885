package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// formatVersion numbers the layout of snapshots and journals. Sections have versions of their own.
const formatVersion = 1

const snapshotMagic = "BTOPSNAP"

// Errors of stored files. The first two mean damage, so an older snapshot may serve;
// the third means that a later release wrote the file, and nothing else will do.
var (
	ErrMagic    = errors.New("not a benthos-topics file")
	ErrChecksum = errors.New("the checksum does not match")
	ErrVersion  = errors.New("written by a later release")
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// A Section is one named, separately versioned part of a snapshot.
type Section struct {
	Name    string
	Version int
	Data    []byte
}

// A Snapshot is a whole state.
type Snapshot []Section

// A Codec writes and reads one section of a state of type S.
type Codec[S any] struct {
	Name    string
	Version int
	Encode  func(S, *wire.Writer)
	Decode  func(S, *wire.Reader)
}

// lastSizes holds the size of the last section encoded under each name, as a guess at the next.
var lastSizes sync.Map

// Encode returns the snapshot of state.
func Encode[S any](state S, codecs []Codec[S]) Snapshot {
	snapshot := make(Snapshot, len(codecs))
	for i, codec := range codecs {
		// Growing by append would make five times a section's size in garbage.
		last, _ := lastSizes.LoadOrStore(codec.Name, 0)
		w := wire.Writer{Data: make([]byte, 0, last.(int)*9/8)}
		codec.Encode(state, &w)
		lastSizes.Store(codec.Name, len(w.Data))
		snapshot[i] = Section{codec.Name, codec.Version, w.Data}
	}
	return snapshot
}

// Decode fills state from a snapshot, in the order of codecs. A missing section leaves its part
// of state empty; an unknown one is refused, since saving again would lose it.
func Decode[S any](state S, codecs []Codec[S], snapshot Snapshot) error {
	versions, data := map[string]int{}, map[string][]byte{}
	for _, codec := range codecs {
		versions[codec.Name] = codec.Version
	}
	for _, section := range snapshot {
		if version, known := versions[section.Name]; !known || section.Version != version {
			return fmt.Errorf("section %q, version %d: %w, or by another kind of processor", section.Name, section.Version, ErrVersion)
		}
		data[section.Name] = section.Data
	}
	for _, codec := range codecs {
		if section, present := data[codec.Name]; present {
			r := wire.NewReader(section)
			codec.Decode(state, r)
			if err := r.Close(); err != nil {
				return fmt.Errorf("section %q: %w", codec.Name, err)
			}
		}
	}
	return nil
}

// Marshal returns the snapshot as a file holds it: magic number, version, sections, checksum.
func (s Snapshot) Marshal() []byte { return bytes.Join(s.pieces(), nil) }

// pieces is Marshal without a copy of the sections.
func (s Snapshot) pieces() (pieces [][]byte) {
	w := wire.Writer{Data: []byte(snapshotMagic)}
	w.Count(formatVersion)
	w.Count(len(s))
	for _, section := range s {
		w.Text(section.Name)
		w.Count(section.Version)
		w.Count(len(section.Data))
		pieces, w.Data = append(pieces, w.Data, section.Data), nil
	}
	pieces = append(pieces, w.Data)
	var sum uint32
	for _, piece := range pieces {
		sum = crc32.Update(sum, castagnoli, piece)
	}
	return append(pieces, binary.LittleEndian.AppendUint32(nil, sum))
}

// Unmarshal is the inverse of [Snapshot.Marshal]. The sections share data's memory.
func Unmarshal(data []byte) (Snapshot, error) {
	if !bytes.HasPrefix(data, []byte(snapshotMagic)) {
		return nil, ErrMagic
	}
	end := len(data) - crc32.Size
	if end < len(snapshotMagic) || checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, ErrChecksum
	}
	r := wire.NewReader(data[len(snapshotMagic):end])
	if version := r.Uint(); version != formatVersion {
		return nil, fmt.Errorf("format %d: %w", version, ErrVersion)
	}
	snapshot := wire.List(r, func(r *wire.Reader) Section {
		return Section{Name: r.Text(), Version: r.Below(1 << 16), Data: r.Bytes()}
	})
	return snapshot, r.Close()
}
