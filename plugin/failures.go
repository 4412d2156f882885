package plugin

import (
	"sync"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// failures marks messages with their errors and says so in the log, which Benthos does only at
// debug level. It logs at most once in an interval.
type failures struct {
	log *service.Logger

	mu       sync.Mutex
	loggedAt time.Time
	unlogged int
}

func (f *failures) mark(m *service.Message, err error) {
	const interval = 10 * time.Second
	m.SetError(err)
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.loggedAt) < interval {
		f.unlogged++
		return
	}
	if f.unlogged == 0 {
		f.log.Warnf("A message passes untagged, with an error: %v", err)
	} else {
		f.log.Warnf("%d more messages passed untagged, the last with this error: %v", f.unlogged+1, err)
	}
	f.loggedAt, f.unlogged = time.Now(), 0
}
