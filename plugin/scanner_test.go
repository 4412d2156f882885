package plugin

import (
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
		tries := 0
		runStream(t, fmt.Sprintf("input: {file: {paths: [%q], scanner: {%s: {}}}}", path, scanner), func(*service.Message) error {
			if tries++; tries == 1 {
				time.Sleep(100 * time.Millisecond) // for the input to reach the end
				return errors.New("disk full")
			}
			return nil
		})
		require.Equal(t, 2, tries, scanner)
	}
}
