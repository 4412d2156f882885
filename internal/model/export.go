package model

import (
	"errors"
	"time"

	"github.com/benthos-topics/benthos-topics/internal/store"
)

// Export returns the model as a snapshot for other machines, and its revision. The snapshot
// leaves out the nodes' histories and the ids of messages.
func (m *Model) Export() (snapshot []byte, revision uint64, err error) {
	var captured *image
	if err := m.view(func(s *state) error { captured = s.capture(false); return nil }); err != nil {
		return nil, 0, err
	}
	// A learner that lost power would otherwise come back behind its own snapshot, and take it for a rival's.
	if m.store != nil {
		if err := m.store.Sync(); err != nil {
			return nil, 0, err
		}
	}
	return store.Encode(captured, sections).Marshal(), captured.revision, nil
}

func imported(exported []byte, previous routing) (*state, error) {
	snapshot, err := store.Unmarshal(exported)
	if err != nil {
		return nil, err
	}
	return restore(snapshot, previous)
}

// OpenFrom is [Open] with an exported model in place of an empty one. If dir is "" the model is kept in memory only.
func OpenFrom(dir string, exported []byte, log store.Logger) (*Model, error) {
	initial, err := imported(exported, routing{})
	if err != nil {
		return nil, err
	}
	if dir == "" {
		return &Model{state: initial}, nil
	}
	return open(dir, initial, log)
}

// NewFollower returns an empty model that learns nothing, and changes only by [Model.Adopt].
func NewFollower(s Settings) *Model {
	return &Model{state: newState(s), follower: true}
}

// Adopt replaces a follower, settings and all, with an exported model. Tagging pauses only for the swap.
func (m *Model) Adopt(exported []byte) error {
	if !m.follower {
		return errors.New("only a follower can adopt a snapshot")
	}
	m.mu.RLock()
	previous := m.state.routing
	m.mu.RUnlock()
	next, err := imported(exported, previous)
	if err != nil {
		return err
	}
	a := m.analysis.Load()
	if a == nil || !a.settings.Equal(next.settings) {
		if a, err = newAnalysis(next.settings); err != nil {
			return err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state = next
	m.analysis.Store(a)
	return nil
}

// Confirm notes that a follower's snapshot was the learner's newest at this time.
func (m *Model) Confirm(at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.confirmed = at
}
