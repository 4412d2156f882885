package model

import (
	"flag"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/benthos-topics/benthos-topics/internal/records"
	"github.com/benthos-topics/benthos-topics/internal/sample"
)

var textFile = flag.String("text", "", "a JSON Lines `file` with title and text, to benchmark on in place of generated messages")

func corpus(b *testing.B) (messages []Message) {
	if *textFile != "" {
		for r := range records.ReadFile(*textFile, records.Options{}) {
			must(b, r.Err)
			messages = append(messages, Message{Title: []byte(gjson.GetBytes(r.Data, "title").Str), Body: []byte(gjson.GetBytes(r.Data, "text").Str), Learn: true})
		}
		return messages
	}
	stream := sample.New(1)
	stream.Subjects, stream.Novelty = 600, 0.05
	for range 200_000 {
		body, _ := stream.Next()
		messages = append(messages, Message{Body: []byte(body), Learn: true})
	}
	return messages
}

const batchSize = 256

// tagBatch tags the ith batch of an endless repeat of messages.
func tagBatch(b *testing.B, m *Model, messages []Message, i int) {
	var results [batchSize]Result
	start := i * batchSize % (len(messages) - batchSize)
	m.Tag(messages[start:start+batchSize], results[:])
	must(b, results[0].Err)
}

func reportSpeed(b *testing.B) {
	b.ReportMetric(float64(b.N*batchSize)/b.Elapsed().Seconds(), "messages/s")
}

// timeWarm times a model that has seen the messages once.
func timeWarm(b *testing.B, m *Model, messages []Message) {
	warm := len(messages) / batchSize
	for i := range warm {
		tagBatch(b, m, messages, i)
	}
	for i := warm; b.Loop(); i++ {
		tagBatch(b, m, messages, i)
	}
	reportSpeed(b)
	b.ReportMetric(float64(m.Stats().Topics), "topics")
}

// BenchmarkEngine times text in, tags out, without Benthos or a disk.
func BenchmarkEngine(b *testing.B) {
	messages := corpus(b)
	for _, c := range []struct {
		preset string
		nodes  int
	}{{"default", 500}, {"default", 10_000}, {"logs", 500}, {"paper", 200}} {
		b.Run(fmt.Sprint(c.preset, "/", c.nodes), func(b *testing.B) {
			timeWarm(b, start(b, "", func(s *Settings) { *s, _ = Defaults(c.preset); s.Tuning.MaxNodes = c.nodes }), messages)
		})
	}
}

// BenchmarkFullGraph times a graph whose every node is in use. Few streams have 10,000 subjects,
// so merges are off and the threshold is high.
func BenchmarkFullGraph(b *testing.B) {
	messages := corpus(b)
	for _, nodes := range []int{500, 10_000} {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			m := start(b, "", func(s *Settings) { s.Tuning.MaxNodes, s.Tuning.Threshold, s.Tuning.MergeThreshold = nodes, 0.35, 0 })
			if timeWarm(b, m, messages); m.Stats().Topics < nodes {
				b.Fatalf("only %d nodes are in use", m.Stats().Topics)
			}
		})
	}
}

// BenchmarkTaggers times tagging without learning. Run it with -cpu 1,2.
func BenchmarkTaggers(b *testing.B) {
	m, messages := start(b, ""), corpus(b)
	m.Tag(messages, make([]Result, len(messages)))
	for i := range messages {
		frozen(&messages[i])
	}
	var next atomic.Int64
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			tagBatch(b, m, messages, int(next.Add(1)))
		}
	})
	reportSpeed(b)
}

// fill learns messages one at a time, each under an id, and returns how long each took.
func fill(b *testing.B, m *Model, messages []Message) (waits []time.Duration) {
	for i, message := range messages {
		message.ID = fmt.Append(nil, i)
		began := time.Now()
		must(b, tag(m, message).Err)
		waits = append(waits, time.Since(began))
	}
	return waits
}

// BenchmarkLongestWait shows what pruning, themes and snapshots can cost one message.
func BenchmarkLongestWait(b *testing.B) {
	messages := corpus(b)
	var waits []time.Duration
	for b.Loop() {
		waits = append(waits, fill(b, start(b, b.TempDir()), messages)...)
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)-1].Seconds()*1e3, "longest-ms")
	b.ReportMetric(waits[len(waits)*9999/10000].Seconds()*1e3, "p99.99-ms")
}

// BenchmarkRestart opens a full model after a crash, with a journal of about four fifths of the longest.
func BenchmarkRestart(b *testing.B) {
	dir, messages := b.TempDir(), corpus(b)
	m := start(b, dir)
	fill(b, m, messages)
	must(b, m.Save())
	betweenSaves := 0
	for saved := m.Stats().SavedAt; m.Stats().SavedAt.Equal(saved); betweenSaves++ {
		must(b, tag(m, messages[betweenSaves%len(messages)]).Err)
	}
	must(b, m.Save())
	for i := range betweenSaves * 8 / 10 { // the count took in those that came during the save
		must(b, tag(m, messages[i%len(messages)]).Err)
	}
	for b.Loop() {
		read, _, err := Read(dir)
		if must(b, err); read.Stats().Revision != m.Stats().Revision {
			b.Fatal("the journal was not replayed")
		}
	}
}

// BenchmarkPartitions times a stream spread over a thousand small models.
func BenchmarkPartitions(b *testing.B) {
	m, messages := start(b, b.TempDir()), corpus(b)
	for i := range messages {
		messages[i].Partition = fmt.Sprint(i % 1000)
	}
	for i := 0; b.Loop(); i++ {
		tagBatch(b, m, messages, i)
	}
	reportSpeed(b)
}
