package brokertest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"

	_ "github.com/benthos-topics/benthos-topics/plugin" // topic_graph
)

const fixedTags = `mutation: |
  meta topic_id = "0123456789abcdef"
  meta topic_node = 123
  meta topic_similarity = 0.4321098765432109
  meta topic_reset = false
  meta topic_status = "joined"
  meta topic_keywords = ["bidako", "femuli", "gorane", "katuvi", "lomepa"]`

// Route is a way through a broker, set up afresh for each run of a benchmark.
type Route struct {
	Feed          string     // an output that fills what Input reads
	Input, Output string     // the ends of the pipeline that is measured
	Stored        func() int // how many messages Output has stored
}

// Benchmark measures a backlog's way through a broker, with each processor in turn.
func Benchmark(b *testing.B, setUp func(*testing.B) Route) {
	for _, processor := range []struct {
		name   string
		config func(stateDir string) string
	}{
		{"noop", func(string) string { return "noop: {}" }},
		// What the tags cost as headers, however fast they are found.
		{"fixed_tags", func(string) string { return fixedTags }},
		{"topic_graph", func(dir string) string { return fmt.Sprintf("topic_graph: {state_dir: %q}", dir) }},
	} {
		b.Run(processor.name, func(b *testing.B) {
			route := setUp(b)
			feed, next := Write(b, route.Feed), tickets()
			for left := b.N; left > 0; left -= 1000 {
				batch := make(service.MessageBatch, min(left, 1000))
				for i := range batch {
					batch[i] = Message(next())
				}
				Must(b, feed.Send(batch...))
			}
			b.ResetTimer()
			relay := Relay(b, route.Input, processor.config(b.TempDir()), route.Output)
			Eventually(b, "the backlog is through", func() bool { return route.Stored() >= b.N })
			b.StopTimer()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "msgs/s")
			if relay.Stop(); route.Stored() != b.N {
				b.Errorf("%d messages came out, want %d", route.Stored(), b.N)
			}
		})
	}
}

// tickets returns a seeded source of 12-word texts on 100 subjects. Half of a
// text's words are its subject's, and half follow Zipf's law over all words.
func tickets() func() string {
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 5000)
	for i := range words {
		for range 3 {
			words[i] += string([]byte{"bdfgklmnprtv"[random.IntN(12)], "aeiou"[random.IntN(5)]})
		}
	}
	common := rand.NewZipf(random, 1.1, 2, uint64(len(words)-1))
	return func() string {
		own := words[1000+20*random.IntN(100):]
		var text []string
		for range 6 {
			text = append(text, own[random.IntN(20)], words[common.Uint64()])
		}
		return fmt.Sprintf(`{"text":%q}`, strings.Join(text, " "))
	}
}
