package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A journal file is a run of frames: the payload's length, the payload's checksum, a checksum
// of those two, then the payload. The third field tells a damaged length from a torn tail.
// The first payload is the header; each later one holds the records of one batch.
const (
	frameHeaderSize = 12
	journalMagic    = "BTOPJRNL"
)

// A journal appends frames to a file.
type journal struct {
	file    *os.File
	size    int64       // of the whole frames in the file
	pending wire.Writer // frames that the file has yet to take
	open    int         // where the last pending frame starts, or -1 if it is sealed
}

// newJournal continues a file of the given size. If that is 0 it starts with a header that holds
// the size of the journal before, so that recovery can tell that one is whole.
func newJournal(file *os.File, size, previousSize int64) *journal {
	j := &journal{file: file, size: size, open: -1}
	if size == 0 {
		w := j.record()
		w.Text(journalMagic)
		w.Count(formatVersion)
		w.Int(previousSize)
		j.seal()
	}
	return j
}

func (j *journal) record() *wire.Writer {
	if j.open < 0 {
		j.open = len(j.pending.Data)
		j.pending.Data = append(j.pending.Data, make([]byte, frameHeaderSize)...)
	}
	return &j.pending
}

func (j *journal) seal() {
	if j.open < 0 {
		return
	}
	header, payload := j.pending.Data[j.open:], j.pending.Data[j.open+frameHeaderSize:]
	binary.LittleEndian.PutUint32(header, uint32(len(payload)))
	binary.LittleEndian.PutUint32(header[4:], checksum(payload))
	binary.LittleEndian.PutUint32(header[8:], checksum(header[:8]))
	j.open = -1
}

// flush hands the pending frames to the operating system. After a failure they stay pending,
// and the next call writes them again over whatever part got through.
func (j *journal) flush() error {
	if len(j.pending.Data) == 0 {
		return nil
	}
	j.seal()
	if _, err := j.file.WriteAt(j.pending.Data, j.size); err != nil {
		return err
	}
	j.size += int64(len(j.pending.Data))
	j.pending.Data = j.pending.Data[:0]
	return nil
}

// A storedJournal is a journal file as read back.
type storedJournal struct {
	previousSize int64
	batches      [][]byte
	size         int64 // of its whole frames; 0 if it has no header
	torn         int64 // bytes after them
}

// parseJournal accepts at the end what a crash can leave: part of a frame, or zeros.
// Any other fault is damage, and an error.
func parseJournal(data []byte) (storedJournal, error) {
	var j storedJournal
	onlyZeros := func(b []byte) bool { return len(bytes.TrimLeft(b, "\x00")) == 0 }
	for rest := data; len(rest) >= frameHeaderSize; rest = data[j.size:] {
		header, body := rest[:frameHeaderSize], rest[frameHeaderSize:]
		size := int64(binary.LittleEndian.Uint32(header))
		headerOK := checksum(header[:8]) == binary.LittleEndian.Uint32(header[8:])
		if !headerOK && onlyZeros(body) || headerOK && size > int64(len(body)) {
			break
		}
		if !headerOK || checksum(body[:size]) != binary.LittleEndian.Uint32(header[4:]) {
			if headerOK && onlyZeros(body[size:]) {
				break
			}
			return j, fmt.Errorf("at byte %d: %w", j.size, ErrChecksum)
		}
		if j.size > 0 {
			j.batches = append(j.batches, body[:size])
		} else if err := j.parseHeader(body[:size]); err != nil {
			return j, err
		}
		j.size += frameHeaderSize + size
	}
	j.torn = int64(len(data)) - j.size
	return j, nil
}

func (j *storedJournal) parseHeader(payload []byte) error {
	r := wire.NewReader(payload)
	if r.Text() != journalMagic {
		return ErrMagic
	}
	if version := r.Uint(); version != formatVersion {
		return fmt.Errorf("format %d: %w", version, ErrVersion)
	}
	j.previousSize = r.Int()
	return r.Close()
}
