package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// ErrNoState says that a directory holds no snapshot or journal.
var ErrNoState = errors.New("no stored state")

// A recovery is the newest sound snapshot of a directory and the journals since.
type recovery struct {
	base     int // the snapshot's generation, and the first journal's
	snapshot Snapshot
	journals []storedJournal
	warnings []string
}

// Exists reports whether dir holds a snapshot or a journal, sound or not.
func Exists(dir string) bool {
	snapshots, _ := generations(dir, snapshotFile) // Open reports a directory that cannot be read
	journals, _ := generations(dir, journalFile)
	return len(snapshots)+len(journals) > 0
}

// HasSection reports whether the newest sound snapshot in dir has the named section, which tells
// one kind of state from another.
func HasSection(dir, name string) bool {
	var found recovery
	snapshots, _ := generations(dir, snapshotFile)
	return found.readSnapshot(dir, snapshots) == nil &&
		slices.ContainsFunc(found.snapshot, func(s Section) bool { return s.Name == name })
}

// Read fills state from dir without locking or changing it, so it works beside a writer.
// It returns a warning for each damaged file that it passed over.
func Read(dir string, state State) (warnings []string, err error) {
	// A writer that finishes a snapshot removes old files, perhaps between our listing and reading.
	const attempts = 5
	var found *recovery
	for range attempts {
		if found, err = gather(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return found.warnings, found.apply(state)
}

func gather(dir string) (*recovery, error) {
	snapshots, err := generations(dir, snapshotFile)
	if err != nil {
		return nil, err
	}
	journals, err := generations(dir, journalFile)
	if err != nil {
		return nil, err
	}
	if len(snapshots)+len(journals) == 0 {
		return nil, ErrNoState
	}
	found := &recovery{}
	if err := found.readSnapshot(dir, snapshots); err != nil {
		return nil, err
	}
	last := slices.Max(append(snapshots, journals...))
	if last == found.base && !slices.Contains(journals, last) {
		found.warnings = append(found.warnings, fileName(journalFile, last)+" is missing; any changes after the snapshot are not included")
		found.journals = []storedJournal{{}}
		return found, nil
	}
	return found, found.readJournals(dir, last, slices.Max(snapshots))
}

func (found *recovery) readSnapshot(dir string, generations []int) error {
	var damage []error
	slices.Sort(generations)
	for _, generation := range slices.Backward(generations) {
		name := fileName(snapshotFile, generation)
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		found.snapshot, err = Unmarshal(data)
		if err == nil {
			found.base = generation
			for _, cause := range damage {
				found.warnings = append(found.warnings, fmt.Sprintf("%v; recovering from %s and its journals", cause, name))
			}
			return nil
		}
		err = fmt.Errorf("%s: %w", name, err)
		if !errors.Is(err, ErrMagic) && !errors.Is(err, ErrChecksum) {
			return err
		}
		damage = append(damage, err)
	}
	return errors.Join(append([]error{errors.New("no usable snapshot")}, damage...)...)
}

// readJournals reads newest first: once a journal has its header, the one before it is final.
func (found *recovery) readJournals(dir string, last, lastSnapshot int) error {
	var next storedJournal
	for generation := last; generation >= found.base; generation-- {
		name := fileName(journalFile, generation)
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		j, err := parseJournal(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if next.size > 0 && next.previousSize != j.size {
			return fmt.Errorf("%s has %d sound bytes of the %d written", name, j.size, next.previousSize)
		}
		// A journal without a header was made ready and never begun, unless its snapshot was written.
		if j.size == 0 && generation > found.base && generation <= lastSnapshot {
			return fmt.Errorf("%s has lost its header", name)
		}
		if next.size == 0 {
			found.journals = nil
		}
		found.journals, next = append(found.journals, j), j
	}
	slices.Reverse(found.journals)
	return nil
}

func (found *recovery) apply(state State) error {
	if err := state.Restore(found.snapshot); err != nil {
		return fmt.Errorf("%s: %w", fileName(snapshotFile, found.base), err)
	}
	for i, j := range found.journals {
		for _, batch := range j.batches {
			r := wire.NewReader(batch)
			for r.More() {
				state.Replay(r)
			}
			if err := r.Err(); err != nil {
				return fmt.Errorf("%s: %w", fileName(journalFile, found.base+i), err)
			}
		}
	}
	return nil
}
