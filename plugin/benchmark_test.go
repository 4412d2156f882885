package plugin

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// BenchmarkPipeline times a whole stream, from a file through the processor with durable state.
func BenchmarkPipeline(b *testing.B) {
	for _, scanner := range []string{"lines", "records"} {
		b.Run(scanner, func(b *testing.B) {
			yaml := fmt.Sprintf("input: {file: {paths: [%q], scanner: {%s: {}}}}\npipeline: {threads: 1, processors: [topic_graph: {state_dir: %q}]}",
				writeLines(b, b.N), scanner, b.TempDir())
			var tagged atomic.Int64
			b.ResetTimer()
			runStream(b, yaml, func(m *service.Message) error {
				if tagOf(m, metaID) != "" {
					tagged.Add(1)
				}
				return nil
			})
			if tagged.Load() != int64(b.N) {
				b.Errorf("%d of %d messages have a topic", tagged.Load(), b.N)
			}
		})
	}
}
