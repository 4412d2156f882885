package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"time"
)

// Save writes a snapshot if anything has changed since the last.
func (s *Store) Save() error {
	s.saving.Lock()
	defer s.saving.Unlock()
	if !s.changed() && s.base == s.generation {
		return nil
	}
	return s.save()
}

func (s *Store) changed() bool {
	s.owner.Lock()
	defer s.owner.Unlock()
	return s.unsaved > 0 || len(s.journal.pending.Data) > 0
}

// saveBesideStream is Save for a time when messages may be waiting.
func (s *Store) saveBesideStream() error {
	if s.changed() {
		collectIfDue()
	}
	return s.Save()
}

// collectIfDue brings forward a garbage collection that copying the state could set off. The copy
// would have to help with it, and hold the owner's lock several times as long.
func collectIfDue() {
	const room = 48 << 20
	heap := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	if metrics.Read(heap); heap[0].Value.Uint64() < heap[1].Value.Uint64()+room {
		runtime.GC()
	}
}

// Rewrite replaces every file, so that what the state no longer holds is in none of them.
func (s *Store) Rewrite() error {
	s.saving.Lock()
	defer s.saving.Unlock()
	if err := s.save(); err != nil {
		return err
	}
	return s.save() // the first becomes the one to fall back on
}

func (s *Store) save() error {
	encode, err := s.nextGeneration()
	if err != nil {
		return fmt.Errorf("cannot save: %w", err)
	}
	pieces, name := encode().pieces(), fileName(snapshotFile, s.generation)
	if err := WriteFile(filepath.Join(s.dir, name), pieces...); err != nil {
		return fmt.Errorf("cannot save: %w", err)
	}
	keep := map[string]bool{name: true, fileName(snapshotFile, s.base): true}
	for generation := s.base; generation <= s.generation; generation++ {
		keep[fileName(journalFile, generation)] = true
	}
	s.base = s.generation
	var size int64
	for _, piece := range pieces {
		size += int64(len(piece))
	}

	s.owner.Lock()
	// A large state is saved more rarely, so that saving costs no more than journaling.
	s.saveAt, s.savedAt = max(saveAfterBytes, size), time.Now()
	s.owner.Unlock()
	return removeFiles(s.dir, keep)
}

// nextGeneration moves on to a new journal and captures the state that it starts from.
func (s *Store) nextGeneration() (func() Snapshot, error) {
	file, err := s.openJournal(s.generation+1, 0)
	if err != nil {
		return nil, err
	}
	s.syncing.Lock()
	defer s.syncing.Unlock()
	encode, old, err := s.switchJournal(file)
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	s.generation++
	s.synced = 0
	// The snapshot does not depend on the old journal, which is only there to fall back on.
	if err := errors.Join(old.Sync(), old.Close()); err != nil {
		s.log.Errorf("%s: %v", s.dir, err)
	}
	return encode, file.Sync()
}

// switchJournal is the only part of a save that holds up the owner.
func (s *Store) switchJournal(file *os.File) (encode func() Snapshot, old *os.File, err error) {
	s.owner.Lock()
	defer s.owner.Unlock()
	if encode, err = s.state.Capture(); err != nil {
		return nil, nil, err
	}
	if err = s.journal.flush(); err != nil {
		return nil, nil, err
	}
	next := newJournal(file, 0, s.journal.size)
	if err = next.flush(); err != nil {
		return nil, nil, err
	}
	old, s.journal, s.unsaved = s.journal.file, next, 0
	select { // this is the save that was due
	case <-s.due:
	default:
	}
	return encode, old, nil
}
