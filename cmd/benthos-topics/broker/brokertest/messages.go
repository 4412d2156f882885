package brokertest

import (
	"errors"
	"maps"
	"strconv"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// Message builds a message from its body and pairs of metadata key and value.
func Message(body string, meta ...any) *service.Message {
	msg := service.NewMessage([]byte(body))
	for i := 0; i < len(meta); i += 2 {
		msg.MetaSetMut(meta[i].(string), meta[i+1])
	}
	return msg
}

// Numbered returns messages whose bodies count from first up to end.
func Numbered(first, end int) service.MessageBatch {
	var batch service.MessageBatch
	for i := first; i < end; i++ {
		batch = append(batch, Message(strconv.Itoa(i)))
	}
	return batch
}

// Body returns a message's body.
func Body(msg *service.Message) string {
	body, _ := msg.AsBytes()
	return string(body)
}

// Meta returns a message's metadata as text.
func Meta(msg *service.Message) map[string]string {
	meta := map[string]string{}
	_ = msg.MetaWalk(func(key, value string) error {
		meta[key] = value
		return nil
	})
	return meta
}

// Count returns how often each body was taken.
func Count(pipelines ...*Pipeline) map[string]int {
	counts := map[string]int{}
	for _, p := range pipelines {
		for _, msg := range p.Taken() {
			counts[Body(msg)]++
		}
	}
	return counts
}

// ExactlyOnce waits for n different bodies, stops the pipelines, and checks that none came twice.
func ExactlyOnce(t testing.TB, n int, pipelines ...*Pipeline) {
	t.Helper()
	Eventually(t, "every message is taken", func() bool { return len(Count(pipelines...)) >= n })
	for _, p := range pipelines {
		p.Stop()
	}
	counts := Count(pipelines...)
	if len(counts) != n {
		t.Errorf("%d messages were taken, want %d", len(counts), n)
	}
	if maps.DeleteFunc(counts, func(_ string, times int) bool { return times == 1 }); len(counts) > 0 {
		t.Errorf("taken more than once: %v", counts)
	}
}

// Tagged returns a failed message with typed tags and a previous hop's
// metadata, and the headers that it must travel with.
func Tagged() (*service.Message, map[string]string) {
	msg := Message("I was charged twice",
		"topic_keywords", []any{"charged", "café, twice"}, "topic_node", 7, "topic_similarity", 0.25, "topic_reset", false,
		"delivery_id", "last hop", "kafka_topic", "old", "nats_subject", "old", "Nats-Msg-Id", "1", "nats-rollup", "all",
		"benthos_error", "an earlier one", "secret_token", "hunter2", "Authorization", "Bearer hunter2")
	msg.SetError(errors.New("no text field"))
	return msg, map[string]string{
		"topic_keywords": `["charged","café, twice"]`, "topic_node": "7", "topic_similarity": "0.25", "topic_reset": "false",
		"benthos_error": "no text field",
	}
}
