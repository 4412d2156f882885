package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

func TestStateOfFormat1Opens(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "copy")
	must(t, os.CopyFS(dir, os.DirFS("../../testdata/state-1")))
	m, warnings, err := model.Read(filepath.Join(dir, "state", "topics"))
	must(t, err)
	must(t, m.Check())
	if len(warnings) > 0 || len(m.Partitions()) != 2 {
		t.Errorf("the partitions are %q, and the warnings %q", m.Partitions(), warnings)
	}

	said, err := os.ReadFile(filepath.Join(dir, "said.jsonl"))
	must(t, err)
	const fresh = `{"ticket_id": "new", "shop": "north", "subject": "Receipt printer jams", "body": "The printer will not print for Okafor."}`
	cmd := program(t, dir, "run", "pipeline.yaml")
	cmd.Stdin = strings.NewReader(string(said) + fresh)
	got := strings.Split(strings.TrimSpace(run(t, cmd)), "\n")

	const outcomes = "[topic.id,topic.node,topic.status,topic.similarity,topic.reset,topic.route,topic.route_confidence,related]"
	for i, line := range strings.Split(strings.TrimSpace(string(said)), "\n") {
		if now, then := gjson.Get(got[i], outcomes).Raw, gjson.Get(line, outcomes).Raw; now != then || !gjson.Get(line, "topic.id").Exists() {
			t.Fatalf("line %d says %s, and said %s", i+1, now, then)
		}
	}
	// A person named this topic, sent it to a route, and erased a word.
	last := gjson.Get(got[len(got)-1], "topic")
	if last.Get("name").Str != "Printers" || last.Get("route").Str != "accounts" || strings.Contains(last.Raw, "okafor") {
		t.Errorf("a new message gets %s", last.Raw)
	}
}
