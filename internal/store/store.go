// Package store keeps a state durable in a directory: a snapshot, and a journal of the records since.
//
// A record that [Store.Flush] has taken survives the death of the process, and within a second,
// or after [Store.Sync], a loss of power. Recovery gives the state after some whole number of
// flushes or refuses; it changes no file before it has succeeded.
//
// Files come in generations. Snapshot n is the state before journal n. To save, the store starts
// journal n+1 and copies the state under the owner's lock, writes snapshot n+1 outside it, and
// keeps generation n to fall back on.
//
// The owner holds its lock around Record, Flush and Charge, and must not hold it around the rest.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

const (
	syncInterval = 500 * time.Millisecond
	saveInterval = 5 * time.Minute
	// A journal this long takes about half a second to replay.
	saveAfterBytes = 12 << 20
)

// ErrLocked says that another writer has the directory.
var ErrLocked = errors.New("another process is using it")

// A State is what a Store keeps.
type State interface {
	// Restore fills an empty state from a snapshot.
	Restore(Snapshot) error
	// Replay applies one record. It reports a bad one through the reader.
	Replay(*wire.Reader)
	// Capture copies the state, under the owner's lock, and returns a function that encodes the copy.
	Capture() (func() Snapshot, error)
}

// A Logger takes what a Store has to say outside any call.
type Logger interface {
	Warnf(format string, args ...any)
	Errorf(format string, args ...any)
}

// A Store is the one writer of a directory.
type Store struct {
	dir     string
	state   State
	log     Logger
	lock    *flock.Flock
	created bool

	owner   sync.Locker // guards the next four, and the state
	journal *journal
	unsaved int64 // bytes and charges since the last snapshot
	saveAt  int64
	savedAt time.Time

	saving     sync.Mutex // taken before syncing and owner; guards the next two
	base       int        // the generation of the newest sound snapshot
	generation int        // of the journal being written

	syncing sync.Mutex // taken before owner; keeps a journal open while it is synced
	synced  int64

	due        chan struct{}
	stop       chan struct{}
	background sync.WaitGroup
}

// Open locks dir and fills state from it, or, if it holds no state, makes it with state as it is.
func Open(dir string, state State, owner sync.Locker, log Logger) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Store{
		dir: dir, state: state, log: log, owner: owner, saveAt: saveAfterBytes, savedAt: time.Now(),
		lock: flock.New(filepath.Join(dir, "lock"), flock.SetPermissions(0o600)),
		due:  make(chan struct{}, 1), stop: make(chan struct{}),
	}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrLocked
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	s.every(syncInterval, nil, s.Sync)
	s.every(saveInterval, s.due, s.saveBesideStream)
	return s, nil
}

func (s *Store) load() error {
	found, err := gather(s.dir)
	if s.created = errors.Is(err, ErrNoState); s.created {
		found, err = s.create()
	} else if err == nil {
		err = found.apply(s.state)
	}
	if err != nil {
		return err
	}
	s.base, s.generation = found.base, found.base+len(found.journals)-1
	last := found.journals[len(found.journals)-1]
	if last.torn > 0 {
		found.warnings = append(found.warnings, fmt.Sprintf("dropped the torn last %d bytes of %s", last.torn, fileName(journalFile, s.generation)))
	}
	for _, warning := range found.warnings {
		s.log.Warnf("%s: %s", s.dir, warning)
	}
	for _, j := range found.journals {
		for _, batch := range j.batches {
			s.unsaved += int64(len(batch))
		}
	}
	file, err := s.openJournal(s.generation, last.size)
	if err != nil {
		return err
	}
	s.journal = newJournal(file, last.size, 0)
	if err := s.journal.flush(); err != nil {
		return errors.Join(err, file.Close())
	}
	return nil
}

func (s *Store) create() (*recovery, error) {
	encode, err := s.state.Capture()
	if err != nil {
		return nil, err
	}
	err = WriteFile(filepath.Join(s.dir, fileName(snapshotFile, 1)), encode().pieces()...)
	return &recovery{base: 1, journals: []storedJournal{{}}}, errors.Join(err, syncDir(filepath.Dir(s.dir)))
}

func (s *Store) openJournal(generation int, size int64) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(s.dir, fileName(journalFile, generation)), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(file.Truncate(size), syncDir(s.dir)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// every runs work at each interval and each signal, until the store closes.
func (s *Store) every(interval time.Duration, signal <-chan struct{}, work func() error) {
	s.background.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-s.stop:
				return
			case <-ticker.C:
			case <-signal:
			}
			if err := work(); err != nil {
				s.log.Errorf("%s: %v", s.dir, err)
				select { // a full disk fails at once, and is not helped by more tries
				case <-s.stop:
				case <-time.After(10 * time.Second):
				}
			}
		}
	})
}

// Created reports whether Open found no state.
func (s *Store) Created() bool { return s.created }

// SavedAt returns when the last snapshot was written, or else when the store was opened.
// The owner holds its lock.
func (s *Store) SavedAt() time.Time { return s.savedAt }

// Record returns the writer to append one record to.
func (s *Store) Record() *wire.Writer { return s.journal.record() }

// Flush hands the records so far to the operating system, as one unit. After a failure it keeps
// them for the next call; the owner should change nothing more until one succeeds.
func (s *Store) Flush() error {
	before := s.journal.size
	if err := s.journal.flush(); err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	s.Charge(s.journal.size - before)
	return nil
}

// Charge brings the next snapshot nearer by as much as that many bytes of journal would.
// It suits a record that is slow to replay for its size.
func (s *Store) Charge(bytes int64) {
	if s.unsaved += bytes; s.unsaved >= s.saveAt {
		select {
		case s.due <- struct{}{}:
		default:
		}
	}
}

// Sync makes every flushed record durable.
func (s *Store) Sync() error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	s.owner.Lock()
	file, size := s.journal.file, s.journal.size
	s.owner.Unlock()
	if size == s.synced {
		return nil
	}
	if err := file.Sync(); err != nil {
		// The system may have dropped the pages, so only a snapshot makes them safe.
		s.owner.Lock()
		s.Charge(s.saveAt)
		s.owner.Unlock()
		return err
	}
	s.synced = size
	return nil
}

// Close saves, and frees the directory for another writer.
func (s *Store) Close() error {
	close(s.stop)
	s.background.Wait()
	return errors.Join(s.Save(), s.Sync(), s.journal.file.Close(), s.lock.Close())
}
