package records

import (
	"context"
	"io"
)

// BatchSize is the most records that a batch holds.
const BatchSize = 256

// Batcher groups the records of a source. It never waits to fill a batch: what
// it holds is handed over before each read of the source, which may block.
type Batcher struct {
	batches chan []Record
	stop    context.CancelFunc
}

// NewBatcher starts reading r in a goroutine, one batch ahead of Next. The
// goroutine ends with r, or after Close once a pending read has returned.
func NewBatcher(r io.Reader, opts Options) *Batcher {
	ctx, stop := context.WithCancel(context.Background())
	b := &Batcher{batches: make(chan []Record), stop: stop}
	go b.read(ctx, r, opts)
	return b
}

func (b *Batcher) read(ctx context.Context, r io.Reader, opts Options) {
	defer close(b.batches)
	held := make([]Record, 0, BatchSize)
	handOver := func() error {
		if len(held) > 0 {
			select {
			case b.batches <- append([]Record(nil), held...):
			case <-ctx.Done():
			}
			held = held[:0]
		}
		return ctx.Err()
	}
	source := readerFunc(func(p []byte) (int, error) {
		if err := handOver(); err != nil {
			return 0, err
		}
		return r.Read(p)
	})
	for record := range Read(source, opts) {
		if held = append(held, record); len(held) == BatchSize && handOver() != nil {
			return
		}
	}
	_ = handOver() // fails only when nobody is listening
}

// Next returns the next batch, which is not empty. It fails with io.EOF after
// the last one, or with the context's error, after which it may be called again.
func (b *Batcher) Next(ctx context.Context) ([]Record, error) {
	select {
	case batch, ok := <-b.batches:
		if !ok {
			return nil, io.EOF
		}
		return batch, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close stops the reading. It does not close the source.
func (b *Batcher) Close() {
	b.stop()
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
