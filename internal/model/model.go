// Package model turns a message into its tags, and owns the lock and the durability of all that it learns.
//
// A message is analysed outside the lock (worker.go). Under it, every change to the state, a
// person's edit too, is an operation (ops.go): it is decided, written to the journal with its
// outcome, and applied. Recovery applies the same operations without deciding again. No tag leaves
// [Model.Tag] before the operating system has its operation.
//
// A Model is safe for concurrent use. Batches that learn take turns; the others run in parallel.
package model

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benthos-topics/benthos-topics/internal/store"
)

// A Model is the topic graphs of all partitions under one name.
type Model struct {
	mu    sync.RWMutex
	state *state
	store *store.Store // nil for a model in memory only
	// torn is true while the state is being changed. It stays so after a panic, which keeps
	// half a change from being saved.
	torn bool
	// A follower changes only by adopting snapshots; confirmed is when its own was last known to be current.
	follower  bool
	confirmed time.Time

	analysis atomic.Pointer[analysis]
}

var errTorn = errors.New("the model was left half-changed by a fault; restart to recover it")

// New returns an empty model that is kept in memory only.
func New(s Settings) (*Model, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	m := &Model{state: newState(s)}
	return m, m.Configure(s)
}

// Open returns the model stored in dir, with the settings it was stored with, or else makes an
// empty one there with these. Only one process can have it open.
func Open(dir string, initial Settings, log store.Logger) (*Model, error) {
	if err := initial.Check(); err != nil {
		return nil, err
	}
	return open(dir, newState(initial), log)
}

func open(dir string, initial *state, log store.Logger) (m *Model, err error) {
	m = &Model{state: initial}
	if m.store, err = store.Open(dir, stored{m}, &m.mu, log); err != nil {
		return nil, fmt.Errorf("cannot open the model in %s: %w", dir, err)
	}
	if m.state.erasedInJournal { // a crash came before the files were rewritten
		if err := m.rewrite(); err != nil {
			return nil, errors.Join(err, m.Close())
		}
	}
	return m, nil
}

// Read returns a copy in memory of the model stored in dir, which another process may be
// writing, and a warning for each damaged file that it passed over.
func Read(dir string) (m *Model, warnings []string, err error) {
	m = &Model{}
	if warnings, err = store.Read(dir, stored{m}); err != nil {
		return nil, nil, fmt.Errorf("cannot read the model in %s: %w", dir, err)
	}
	return m, warnings, nil
}

// Created reports whether the model started empty.
func (m *Model) Created() bool { return m.store == nil || m.store.Created() }

// Save writes a snapshot if the model is stored and has changed.
func (m *Model) Save() error {
	if m.store == nil {
		return nil
	}
	return m.store.Save()
}

// Close saves a stored model and frees its directory. It must not be used afterwards.
func (m *Model) Close() error {
	if m.store == nil {
		return nil
	}
	return m.store.Close()
}

// change runs operations under the lock, and hands their records to the operating system.
// While the journal cannot be written it runs none, so memory is never far ahead of the disk.
func (m *Model) change(operations func(*state, journal) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.torn {
		return errTorn
	}
	if m.follower {
		return refusef("this model follows a learner, which is the one to change")
	}
	j := journal{m.store}
	if err := j.flush(); err != nil {
		return err
	}
	m.torn = true
	err := operations(m.state, j)
	m.torn = false
	if flushErr := j.flush(); flushErr != nil {
		return fmt.Errorf("%w; the change is in memory only, until a write succeeds", flushErr)
	}
	return err
}

// commit is change for a rare operation, which is made durable before it is confirmed.
func (m *Model) commit(operations func(*state, journal) error) error {
	if err := m.change(operations); err != nil || m.store == nil {
		return err
	}
	return m.store.Sync()
}

// rewrite replaces every stored file, so that none holds what the state has dropped.
func (m *Model) rewrite() error {
	if m.store == nil {
		return nil
	}
	return m.store.Rewrite()
}

// view runs read with the state held still.
func (m *Model) view(read func(*state) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.torn {
		return errTorn
	}
	return read(m.state)
}

// Stats are a model's size, over all partitions.
type Stats struct {
	Partitions, Topics, Words int
	Revision                  uint64    // rises with every change
	SavedAt                   time.Time // of the last snapshot saved or followed; zero if there is none
}

// Stats returns the model's size.
func (m *Model) Stats() Stats {
	m.mu.RLock()
	defer m.mu.RUnlock()
	stats := Stats{Partitions: len(m.state.partitions), Revision: m.state.revision, SavedAt: m.confirmed}
	for _, p := range m.state.partitions {
		stats.Topics += p.graph.Len()
		stats.Words += p.graph.Words()
	}
	if m.store != nil {
		stats.SavedAt = m.store.SavedAt()
	}
	return stats
}

// Check verifies the invariants of the whole model.
func (m *Model) Check() error {
	return m.view(func(s *state) error {
		for _, p := range s.partitions {
			if err := p.check(); err != nil {
				return fmt.Errorf("partition %q: %w", p.key, err)
			}
		}
		return nil
	})
}
