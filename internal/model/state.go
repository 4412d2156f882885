package model

import (
	"fmt"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/route"
)

// state is all that a model knows. Only operations change it.
type state struct {
	settings   Settings
	revision   uint64 // the number of operations applied
	dimension  int    // of the vectors learned, or 0 before the first
	partitions map[string]*partition
	deliveries *delivery.Log[Tags]
	fleeting   *delivery.Log[Tags] // deliveries that are not stored
	erased     erased
	routing    routing

	erasedInJournal bool
}

func newState(s Settings) *state {
	s.Routes = nil // see Settings
	return &state{
		settings: s, partitions: map[string]*partition{}, erased: erased{},
		deliveries: delivery.NewLog[Tags](s.MaxIDs), fleeting: delivery.NewLog[Tags](s.MaxIDs),
		routing: newRouting(route.New()),
	}
}

// partition returns the partition of a key, making it if it is new.
func (s *state) partition(key string) *partition {
	p := s.partitions[key]
	if p == nil {
		p = newPartition(key, s.settings)
		s.partitions[key] = p
	}
	return p
}

func (s *state) checkDimension(n int) error {
	if n == 0 || s.dimension == 0 || n == s.dimension {
		return nil
	}
	return fmt.Errorf("has %d dimensions, but the model has learned vectors of %d", n, s.dimension)
}
