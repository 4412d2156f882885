package main

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// The tests of this package run the real program: the test binary, started again with this variable set.
const asProgram = "BENTHOS_TOPICS_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// program returns the command that runs benthos-topics in dir. It is killed when the test ends.
func program(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// run returns what a command that must succeed prints on standard output.
func run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args[1:], err, out, &stderr)
	}
	return string(out)
}

// An output collects what a running command prints.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// await waits until the output holds text at least n times.
func (o *output) await(t testing.TB, text string, n int) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); strings.Count(o.String(), text) < n; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%q did not come %d times in:\n%s", text, n, o)
		}
	}
}

// launch starts a command, and returns all that it prints.
func launch(t testing.TB, cmd *exec.Cmd) *output {
	t.Helper()
	out := &output{}
	cmd.Stdout, cmd.Stderr = out, out
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return out
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, dir, name, content string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

// freeAddress returns a loopback address that nothing listens on.
func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func TestDefaultsAreOneThreadAndNoPort(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "c.yaml", "input: {generate: {count: 200, interval: '', mapping: root = counter()}}\n"+
		"pipeline: {processors: [sleep: {duration: '${! random_int(max: 500) }us'}]}\nlogger: {level: info}")
	cmd := program(t, dir, "run", "c.yaml")
	out := launch(t, cmd)
	must(t, cmd.Wait())
	if strings.Contains(out.String(), "Listening") {
		t.Errorf("it opened a port:\n%s", out)
	}
	last := ""
	for line := range strings.Lines(out.String()) {
		if strings.Contains(line, "=") {
			continue
		}
		if len(line) < len(last) || len(line) == len(last) && line < last {
			t.Fatalf("%q came after %q", line, last)
		}
		last = line
	}
	if last != "200\n" {
		t.Errorf("the last message is %q", last)
	}
}

func TestTestAndLintTouchNoState(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "c.yaml", `
pipeline: {processors: [topic_graph: {}]}
tests:
  - {name: a, target_processors: /pipeline/processors, input_batch: [content: disk full], output_batches: [[metadata_equals: {topic_status: new}]]}
  - {name: b, target_processors: /pipeline/processors, input_batch: [content: disk full], output_batches: [[metadata_equals: {topic_status: new}]]}`)
	for _, args := range [][]string{{"lint", "c.yaml"}, {"test", "c.yaml"}, {"--log.level", "warn", "test", "c.yaml"}} {
		run(t, program(t, dir, args...))
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			t.Fatalf("%v left %v", args, entries)
		}
	}
}
