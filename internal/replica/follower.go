package replica

import (
	"context"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

// A Follower keeps one model the same as the published one. It is not safe for concurrent use.
type Follower struct {
	Channel Channel
	Model   *model.Model
	adopted version
}

// Follow adopts the published snapshot if it is new. After an error the model is as it was.
func (f *Follower) Follow(ctx context.Context) error {
	head, err := f.Channel.get(ctx, f.Channel.headKey())
	if err == nil && head.version == f.adopted {
		f.Model.Confirm(head.time)
		return nil
	}
	// The snapshot proves itself, so a head that is damaged or not yet written is no obstacle.
	snapshot, err := f.Channel.get(ctx, f.Channel.Key)
	if err != nil || f.adopted.covers(snapshot.version) {
		return err
	}
	if err := f.Model.Adopt(snapshot.model); err != nil {
		return err
	}
	f.adopted = snapshot.version
	f.Model.Confirm(snapshot.time)
	return nil
}
