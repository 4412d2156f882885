package broker

import (
	"errors"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// BatchError turns the outcome of each message into an output's result. Only
// the messages that failed are retried, or passed to a fallback.
func BatchError(batch service.MessageBatch, outcomes []error) error {
	var failed *service.BatchError
	for i, err := range outcomes {
		if err == nil {
			continue
		}
		if failed == nil {
			failed = service.NewBatchError(batch, err)
		}
		failed = failed.Failed(i, err)
	}
	if failed == nil {
		return nil
	}
	return failed
}

// Rejected tells an input which messages of an indexed batch the result err
// rejects. An error that names none of them rejects all.
func Rejected(index *service.Indexer, err error) func(i int) bool {
	named := map[int]bool{}
	if partial, ok := errors.AsType[*service.BatchError](err); ok {
		partial.WalkMessagesIndexedBy(index, func(i int, _ *service.Message, err error) bool {
			if err != nil {
				named[i] = true
			}
			return true
		})
	}
	return func(i int) bool { return err != nil && (len(named) == 0 || named[i]) }
}
