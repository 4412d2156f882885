//go:build unix

package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/benthos-topics/benthos-topics/internal/sample"
)

var kills = flag.Int("kills", 6, "how many times TestTagsSurviveKills kills the program")

const stdinConfig = `
input: {stdin: {scanner: {records: {}}}}
pipeline:
  processors:
    - topic_graph: {id: id, target: tags, max_nodes: 40, max_lexicon: 3000}
    - catch: [mapping: 'root.error = error()']
output: {stdout: {}}
`

func tickets(n int) []string {
	lines, stream := make([]string, n), sample.New(1)
	for i := range lines {
		text, _ := stream.Next()
		lines[i] = fmt.Sprintf(`{"id":%d,"text":%q}`, i, text)
	}
	return lines
}

// feed gives lines to a run of the program, and returns the whole lines that it prints.
// It stops the program with a signal once it has printed so many.
func feed(t *testing.T, cmd *exec.Cmd, lines []string, stopAfter int, signal os.Signal) (printed []string) {
	t.Helper()
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	for reader := bufio.NewReader(stdout); ; {
		line, err := reader.ReadString('\n')
		if err != nil {
			_ = cmd.Wait() // the callers check what it printed
			return printed
		}
		if printed = append(printed, line); len(printed) == stopAfter {
			_ = cmd.Process.Signal(signal) // it may have ended by itself
		}
	}
}

func configured(t *testing.T, config string) string {
	dir := t.TempDir()
	writeFile(t, dir, "c.yaml", config)
	return dir
}

func TestTagsSurviveKills(t *testing.T) {
	t.Parallel()
	const between = 1500
	lines, random := tickets(*kills*between), rand.New(rand.NewPCG(1, 1))
	want := feed(t, program(t, configured(t, stdinConfig), "run", "c.yaml"), lines, -1, nil)
	if len(want) != len(lines) || !strings.Contains(want[0], `"status":"new"`) {
		t.Fatalf("%d lines of %d came out", len(want), len(lines))
	}

	dir, got := configured(t, stdinConfig), []string(nil)
	for i := range *kills {
		signal := syscall.SIGKILL
		if i == 2 {
			signal = syscall.SIGHUP // which Benthos does not catch either
		}
		// Resending starts before the last tag received, as a source that acknowledges late would.
		got = got[:max(0, len(got)-random.IntN(20))]
		got = append(got, feed(t, program(t, dir, "run", "c.yaml"), lines[len(got):], 1+random.IntN(between/2), signal)...)
	}
	if len(got) == len(lines) {
		t.Error("the last kill came too late to matter")
	}
	got = append(got, feed(t, program(t, dir, "run", "c.yaml"), lines[len(got):], -1, nil)...)
	for i := range want {
		if i == len(got) || got[i] != want[i] {
			t.Fatalf("from line %d of %d: got %v, want %s", i, len(got), got[i:min(len(got), i+1)], want[i])
		}
	}
}

func TestAFullDiskGivesErrorsAndLosesNothing(t *testing.T) {
	t.Parallel()
	lines := tickets(3000)
	want := feed(t, program(t, configured(t, stdinConfig), "run", "c.yaml"), lines, -1, nil)

	// A limit on file size fails a write part way through, as a full disk does.
	dir := configured(t, stdinConfig)
	limited := program(t, dir, "run", "c.yaml")
	limited.Args, limited.Path = append([]string{"sh", "-c", `trap '' XFSZ; ulimit -f 400; exec "$@"`, "sh"}, limited.Args...), "/bin/sh"
	got := feed(t, limited, lines, -1, nil)
	failed := slices.IndexFunc(got, func(line string) bool { return strings.Contains(line, "cannot write the journal") })
	if len(got) != len(lines) || failed <= 0 || strings.Contains(strings.Join(got[failed:], ""), "status") {
		t.Fatalf("%d lines came out, and the first error is at %d", len(got), failed)
	}
	if got = append(got[:failed], feed(t, program(t, dir, "run", "c.yaml"), lines[failed:], -1, nil)...); !slices.Equal(got, want) {
		t.Error("the tags differ from those of a run with room")
	}
}

func TestStartUpSaysWhatItFound(t *testing.T) {
	t.Parallel()
	dir := configured(t, stdinConfig)
	state, _ := filepath.EvalSymlinks(dir)
	state = filepath.Join(state, "topic-state", "default")
	start := func(args ...string) (string, error) {
		cmd := program(t, dir, slices.Concat([]string{"run"}, args, []string{"c.yaml"})...)
		cmd.Stdin = strings.NewReader(`{"text": "disk full"}`)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	expect := func(text string, starts bool, args ...string) {
		t.Helper()
		if out, err := start(args...); !strings.Contains(out, text) || (err == nil) != starts {
			t.Errorf("want %q; got %v and\n%s", text, err, out)
		}
	}
	expect(state+": created", true)
	expect(state+": loaded 1 topics", true)
	expect(`language is "french", but the model was made with "english"`, false, "-s", "pipeline.processors.0.topic_graph.language=french")

	holder := program(t, dir, "run", "c.yaml")
	stdin, err := holder.StdinPipe()
	must(t, err)
	launch(t, holder).await(t, "loaded", 1)
	expect("another process is using it", false)
	must(t, stdin.Close())
	must(t, holder.Wait())

	snapshots, _ := filepath.Glob(filepath.Join(state, "snapshot-*"))
	must(t, os.Truncate(snapshots[1], 100))
	expect("recovering from "+filepath.Base(snapshots[0]), true)
	snapshots, _ = filepath.Glob(filepath.Join(state, "snapshot-*"))
	for _, snapshot := range snapshots {
		must(t, os.Truncate(snapshot, 100))
	}
	expect("no usable snapshot", false)
}

func post(t *testing.T, url, body string) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		response, err := http.Post(url, "text/plain", strings.NewReader(body))
		if err == nil {
			answer, _ := io.ReadAll(response.Body)
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return string(answer)
			}
		}
		if time.Now().After(deadline) {
			t.Fatalf("no answer from %s: %v", url, err)
		}
	}
}

func answering(address, settings string) string {
	return fmt.Sprintf(`
input: {http_server: {address: %q, path: /}}
pipeline: {processors: [topic_graph: {%s}, mapping: root = @topic_status]}
output: {sync_response: {}}`, address, settings)
}

func TestHotReloadKeepsTheModelAndTakesTheNewTuning(t *testing.T) {
	t.Parallel()
	for _, home := range []string{"state_dir: ''", "state_dir: state"} {
		address := freeAddress(t)
		dir := configured(t, answering(address, home))
		out := launch(t, program(t, dir, "run", "-w", "c.yaml"))
		got := []string{post(t, "http://"+address, "disk full again"), post(t, "http://"+address, "disk full on the server")}

		// This one builds the processor and then fails, so Benthos never closes it.
		writeFile(t, dir, "c.yaml", strings.Replace(answering(freeAddress(t), home), "sync_response: {}", "resource: missing", 1))
		out.await(t, "missing", 1)
		address = freeAddress(t)
		writeFile(t, dir, "c.yaml", answering(address, home+", keywords: 2, max_nodes: 1"))
		for _, text := range []string{"disk full", "parcel lost", "disk full"} {
			got = append(got, post(t, "http://"+address, text))
		}
		if want := []string{"new", "joined", "joined", "new", "new"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v\n%s", home, got, want, out)
		}
	}
}

func TestStreamsShareANamedModel(t *testing.T) {
	t.Parallel()
	dir, a, b := t.TempDir(), freeAddress(t), freeAddress(t)
	writeFile(t, dir, "a.yaml", answering(a, "name: shared"))
	writeFile(t, dir, "b.yaml", answering(b, "name: shared"))
	launch(t, program(t, dir, "streams", "--no-api", "a.yaml", "b.yaml"))
	if first, second := post(t, "http://"+a, "disk full"), post(t, "http://"+b, "disk full"); first != "new" || second != "joined" {
		t.Errorf("got %q and %q", first, second)
	}
}
