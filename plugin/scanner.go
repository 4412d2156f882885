package plugin

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// A patientScanner ends only when each of its batches is acknowledged. Benthos's file input stops
// retrying at the end of its last file, and a batch that the output then rejected would be lost.
type patientScanner struct {
	service.BatchScanner
	pending atomic.Int64
	acked   chan struct{}
	end     error // held back
}

func newPatientScanner(scanner service.SimpleBatchScanner, ack service.AckFunc) service.BatchScanner {
	return &patientScanner{BatchScanner: service.AutoAggregateBatchScannerAcks(scanner, ack), acked: make(chan struct{}, 1)}
}

func (s *patientScanner) NextBatch(ctx context.Context) (service.MessageBatch, service.AckFunc, error) {
	if s.end == nil {
		batch, ack, err := s.BatchScanner.NextBatch(ctx)
		if err == nil {
			return batch, s.await(ack), nil
		}
		if errors.Is(err, ctx.Err()) { // no end: the caller may ask again
			return nil, nil, err
		}
		s.end = err
	}
	for s.pending.Load() > 0 {
		select {
		case <-s.acked:
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	err := s.end
	s.end = nil
	return nil, nil, err
}

func (s *patientScanner) await(ack service.AckFunc) service.AckFunc {
	s.pending.Add(1)
	return func(ctx context.Context, cause error) error {
		err := ack(ctx, cause)
		s.pending.Add(-1)
		select {
		case s.acked <- struct{}{}:
		default:
		}
		return err
	}
}
