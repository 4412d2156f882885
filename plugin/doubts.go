package plugin

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// doubts warns of references that none of the first messages fills. A message may lack them, so
// a misspelt one would otherwise switch its feature off in silence.
type doubts struct {
	log     *service.Logger
	settled atomic.Bool

	mu       sync.Mutex
	unfound  []reference
	messages int
}

func newDoubts(log *service.Logger, references ...reference) *doubts {
	return &doubts{log: log, unfound: slices.DeleteFunc(references, func(r reference) bool { return r.path == "" })}
}

func (d *doubts) check(in *record) {
	const patience = 10
	if d.settled.Load() {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unfound = slices.DeleteFunc(d.unfound, func(r reference) bool { return r.value(in) != nil })
	if d.messages++; d.messages == patience {
		for _, r := range d.unfound {
			d.log.Warnf("%s names %q, which none of the first %d messages has; the last has [%s]", r.setting, r.path, patience, in.keys())
		}
		d.settled.Store(true)
	}
}
