package kafka

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// partitions lists partition numbers by topic.
type partitions = map[string][]int32

type offsets = map[string]map[int32]kgo.EpochOffset

type partitionID struct {
	topic  string
	number int32
}

// ledger knows how far each partition may be committed. Batches finish in any
// order, so that is the start of the oldest unfinished one, or else the end of
// all that was read. Its size is that of the batches in flight.
type ledger struct {
	mu    sync.Mutex
	owned map[partitionID]*progress
}

// progress belongs to one spell of owning a partition. A batch that outlives
// the spell finishes on a progress that nothing commits any more.
type progress struct {
	unfinished []*run // in the order read
	end        kgo.EpochOffset
	committed  kgo.EpochOffset
}

// run is the part of a batch that came from one partition.
type run struct {
	progress *progress
	start    kgo.EpochOffset
	finished chan struct{}
}

func newLedger() *ledger { return &ledger{owned: map[partitionID]*progress{}} }

// begin notes that records, all of one partition and in order, are in flight.
func (l *ledger) begin(records []*kgo.Record) *run {
	first, last := records[0], records[len(records)-1]
	id, start := partitionID{first.Topic, first.Partition}, kgo.EpochOffset{Epoch: first.LeaderEpoch, Offset: first.Offset}
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.owned[id]
	if p == nil {
		p = &progress{committed: start}
		l.owned[id] = p
	}
	r := &run{progress: p, start: start, finished: make(chan struct{})}
	p.unfinished = append(p.unfinished, r)
	p.end = kgo.EpochOffset{Epoch: last.LeaderEpoch, Offset: last.Offset + 1}
	return r
}

func (l *ledger) finish(runs []*run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range runs {
		r.progress.unfinished = slices.DeleteFunc(r.progress.unfinished, func(other *run) bool { return other == r })
		close(r.finished)
	}
}

// due returns the offsets that have moved since they were last committed.
func (l *ledger) due() offsets {
	l.mu.Lock()
	defer l.mu.Unlock()
	moved := offsets{}
	for id, p := range l.owned {
		safe := p.end
		if len(p.unfinished) > 0 {
			safe = p.unfinished[0].start
		}
		if safe.Offset == p.committed.Offset {
			continue
		}
		if moved[id.topic] == nil {
			moved[id.topic] = map[int32]kgo.EpochOffset{}
		}
		moved[id.topic][id.number] = safe
	}
	return moved
}

func (l *ledger) markCommitted(done offsets) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, p := range l.owned {
		if offset, ok := done[id.topic][id.number]; ok {
			p.committed = offset
		}
	}
}

// await returns when these partitions have nothing in flight, or ctx ends.
func (l *ledger) await(ctx context.Context, these partitions) {
	var runs []*run
	l.mu.Lock()
	for id, p := range l.owned {
		if slices.Contains(these[id.topic], id.number) {
			runs = append(runs, p.unfinished...)
		}
	}
	l.mu.Unlock()
	for _, r := range runs {
		select {
		case <-r.finished:
		case <-ctx.Done():
		}
	}
}

func (l *ledger) forget(match func(partitionID) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.owned, func(id partitionID, _ *progress) bool { return match(id) })
}
