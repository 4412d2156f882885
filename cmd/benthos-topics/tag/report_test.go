package tag

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReportHoldsTheTopicsWithOrWithoutState(t *testing.T) {
	for _, state := range []string{"", t.TempDir()} {
		path := filepath.Join(t.TempDir(), "topics.html")
		_, tags := tagStdin(t, "the kettle leaks\n", "--report", path, "--state", state).records(t)
		if page, err := os.ReadFile(path); err != nil || !strings.Contains(string(page), tags[0]["id"].(string)) {
			t.Errorf("with state %q, the report lacks the topic: %v", state, err)
		}
	}
}

func TestABadReportPathIsRefusedBeforeTagging(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{"tickets.jsonl": "must end in .html", "missing/topics.html": "folder"} {
		if r := tagStdin(t, "kettle\n", "--report", filepath.Join(dir, path)); r.err == nil || !strings.Contains(r.err.Error(), want) || r.out != "" {
			t.Errorf("%s: got %v and %q", path, r.err, r.out)
		}
	}
}
