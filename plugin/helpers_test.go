package plugin

import (
	"context"
	"strings"
	"testing"

	_ "github.com/redpanda-data/benthos/v4/public/components/io"
	_ "github.com/redpanda-data/benthos/v4/public/components/pure"
	"github.com/redpanda-data/benthos/v4/public/service"
)

// buildTopicGraph builds a processor from YAML, in memory unless that sets state_dir.
func buildTopicGraph(res *service.Resources, yaml string) (*topicGraph, error) {
	if !strings.Contains(yaml, fieldStateDir) {
		yaml += "\nstate_dir: ''"
	}
	conf, err := topicGraphSpec().ParseYAML(yaml, nil)
	if err != nil {
		return nil, err
	}
	return newTopicGraph(conf, res)
}

func startTopicGraph(t testing.TB, res *service.Resources, yaml string) *topicGraph {
	t.Helper()
	p, err := buildTopicGraph(res, yaml)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close(context.Background()) })
	return p
}

func tagMessage(t testing.TB, p *topicGraph, m *service.Message) *service.Message {
	t.Helper()
	out, err := p.ProcessBatch(context.Background(), service.MessageBatch{m})
	if err != nil || len(out) != 1 || len(out[0]) != 1 {
		t.Fatalf("got %v, %v; want one message", out, err)
	}
	return out[0][0]
}

func tagBody(t testing.TB, p *topicGraph, body string) *service.Message {
	t.Helper()
	return tagMessage(t, p, service.NewMessage([]byte(body)))
}

// tagOf returns a tag as text, or "" if the message lacks it.
func tagOf(m *service.Message, key string) string {
	value, _ := m.MetaGet(key)
	return value
}
