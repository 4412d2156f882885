//go:build unix

package main

import (
	"slices"
	"strings"
	"syscall"
	"testing"
)

const relatedConfig = `
input: {stdin: {scanner: {records: {}}}}
pipeline:
  processors:
    - related_documents: {id: id, target: related, window: 300}
    - catch: [mapping: 'root.error = error()']
output: {stdout: {}}
`

func TestRelatedDocumentsSurviveKills(t *testing.T) {
	t.Parallel()
	lines := tickets(3000)
	want := feed(t, program(t, configured(t, relatedConfig), "run", "c.yaml"), lines, -1, nil)
	if len(want) != len(lines) || !strings.Contains(want[len(want)-1], `"documents":[{`) {
		t.Fatalf("%d lines of %d came out, or the last has no related documents", len(want), len(lines))
	}
	dir, got := configured(t, relatedConfig), []string(nil)
	for _, stopAfter := range []int{200, 1, 400, -1} {
		got = got[:max(0, len(got)-10)] // these are delivered again
		got = append(got, feed(t, program(t, dir, "run", "c.yaml"), lines[len(got):], stopAfter, syscall.SIGKILL)...)
	}
	if !slices.Equal(got, want) {
		t.Error("the answers differ from those of a run that was never killed")
	}
}
