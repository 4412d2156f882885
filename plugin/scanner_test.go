package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/stretchr/testify/require"
)

func TestABatchRejectedAtTheEndOfAFileComesAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in")
	require.NoError(t, os.WriteFile(path, []byte("From a@example.com Thu Jan  1 00:00:00 2026\n"), 0o600))
	for _, scanner := range []string{"records", "mbox"} {
		builder, tries := service.NewStreamBuilder(), 0
		require.NoError(t, builder.SetYAML("{http: {enabled: false}, logger: {level: none}}"))
		require.NoError(t, builder.AddInputYAML(fmt.Sprintf("file: {paths: [%q], scanner: {%s: {}}}", path, scanner)))
		require.NoError(t, builder.AddBatchConsumerFunc(func(context.Context, service.MessageBatch) error {
			if tries++; tries == 1 {
				time.Sleep(100 * time.Millisecond) // for the input to reach the end
				return errors.New("disk full")
			}
			return nil
		}))
		stream, err := builder.Build()
		require.NoError(t, err)
		require.NoError(t, stream.Run(t.Context()))
		require.Equal(t, 2, tries, scanner)
	}
}
