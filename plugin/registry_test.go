package plugin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/sample"
)

func storedAs(dir, name string) string { return fmt.Sprintf("state_dir: %q\nname: %s\n", dir, name) }

// storedMessages returns how many messages the model in dir has learned, and fails if a writer still has it.
func storedMessages(t *testing.T, dir string) int {
	t.Helper()
	settings, _ := model.Defaults("default")
	m, err := model.Open(dir, settings, service.MockResources().Logger())
	if err != nil {
		t.Fatal(err)
	}
	o, err := m.Overview("")
	if checkErr, closeErr := m.Check(), m.Close(); err != nil || checkErr != nil || closeErr != nil {
		t.Fatal(err, checkErr, closeErr)
	}
	return int(o.Messages)
}

func TestProcessingWorksAfterClose(t *testing.T) {
	dir := t.TempDir()
	p := startTopicGraph(t, service.MockResources(), storedAs(dir, "m"))
	id := tagOf(tagBody(t, p, "disk full"), metaID)
	for i := range 3 {
		_, _ = p.Close(t.Context()), p.Close(t.Context())
		if got := storedMessages(t, filepath.Join(dir, "m")); got != i+1 {
			t.Fatalf("%d messages are stored after close %d", got, i)
		}
		if m := tagBody(t, p, "disk full"); tagOf(m, metaID) != id {
			t.Fatalf("after a close the id is %q, %v", tagOf(m, metaID), m.GetError())
		}
	}
}

func TestAFailedSaveDoesNotFailClose(t *testing.T) {
	dir := t.TempDir()
	p := startTopicGraph(t, service.MockResources(), storedAs(dir, "m"))
	tagBody(t, p, "disk full")
	if err := os.Mkdir(filepath.Join(dir, "m", "journal-000002.bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := p.Close(t.Context()); err != nil {
		t.Errorf("Close gives %v, so later processors would not be closed", err)
	}
}

func TestSharedModelsAndTheirSettings(t *testing.T) {
	for _, dir := range []string{"", t.TempDir()} {
		res, home := service.MockResources(), storedAs(dir, "m")
		bare := startTopicGraph(t, res, home)
		old := startTopicGraph(t, res, home+"max_nodes: 7")
		newest := startTopicGraph(t, res, home+"max_nodes: 9\nkeywords: 1")
		apart := startTopicGraph(t, res, storedAs(dir, "other"))
		for i, p := range []*topicGraph{bare, old, newest} {
			if got := tagOf(tagBody(t, p, "disk full"), metaStatus); (got == "new") != (i == 0) {
				t.Errorf("processor %d of one model says %q", i, got)
			}
		}
		if got := tagOf(tagBody(t, apart, "disk full"), metaStatus); got != "new" {
			t.Errorf("another model says %q", got)
		}
		maxNodes := func(p *topicGraph) int { return p.model.lease.value.Settings().Tuning.MaxNodes }
		if maxNodes(bare) != 9 {
			t.Errorf("max_nodes is %d, want the newest", maxNodes(bare))
		}
		if _, err := buildTopicGraph(res, home+"language: none"); err == nil || !strings.Contains(err.Error(), "language") {
			t.Errorf("another language gives %v", err)
		}

		// A reload that drops the settings keeps the model and its limits. The rest go back to
		// their defaults, but not for a processor that only reads.
		_, _, _ = bare.Close(t.Context()), old.Close(t.Context()), newest.Close(t.Context())
		for _, c := range []struct {
			yaml     string
			keywords int
		}{{"learn: false", 1}, {"", 6}} {
			p := startTopicGraph(t, res, home+c.yaml)
			got, tuning := tagOf(tagBody(t, p, "disk full"), metaStatus), p.model.lease.value.Settings().Tuning
			if got != "joined" || tuning.MaxNodes != 9 || tuning.Keywords != c.keywords {
				t.Errorf("after a reload with %q: %q, and %+v", c.yaml, got, tuning)
			}
		}
	}
}

func TestAnAbandonedProcessorLosesItsSay(t *testing.T) {
	res, home := service.MockResources(), storedAs("", "m")
	if _, err := buildTopicGraph(res, home+"keywords: 1\nadmin: {address: '127.0.0.1:0'}"); err != nil {
		t.Fatal(err)
	}
	p := startTopicGraph(t, res, home)
	if got := tagOf(tagBody(t, p, "disk full"), metaKeywords); got != `["disk","full"]` || p.model.lease.slot.services[fieldAdmin] != nil {
		t.Errorf("got %s, and the services %v", got, p.model.lease.slot.services)
	}
}

func TestUnnamedProcessorsDoNotShare(t *testing.T) {
	res := service.MockResources()
	if _, err := buildTopicGraph(res, ""); err != nil { // and abandoned, as when an output fails to build
		t.Fatal(err)
	}
	first := startTopicGraph(t, res, "")
	if _, err := buildTopicGraph(res, ""); err == nil || !strings.Contains(err.Error(), "no name") {
		t.Errorf("a second gives %v", err)
	}
	_ = first.Close(t.Context())
	startTopicGraph(t, res, "")
}

// A consumer is a stream's only output. The builder's own would sit in a broker, which retries in place of a nack.
type consumer func(*service.Message) error

func (consumer) Connect(context.Context) error                       { return nil }
func (consumer) Close(context.Context) error                         { return nil }
func (c consumer) Write(_ context.Context, m *service.Message) error { return c(m) }

// runStream runs a config, giving each message that comes out to consume.
func runStream(t testing.TB, yaml string, consume consumer) {
	t.Helper()
	env := service.NewEnvironment()
	if err := env.RegisterOutput("consumer", service.NewConfigSpec(),
		func(*service.ParsedConfig, *service.Resources) (service.Output, int, error) { return consume, 1, nil }); err != nil {
		t.Fatal(err)
	}
	builder := env.NewStreamBuilder()
	if err := builder.SetYAML("logger: {level: none}\noutput: {consumer: {}}\n" + yaml); err != nil {
		t.Fatal(err)
	}
	stream, err := builder.Build()
	if err == nil {
		err = stream.Run(context.Background())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func writeLines(t testing.TB, n int) string {
	t.Helper()
	var lines strings.Builder
	for stream := sample.New(1); n > 0; n-- {
		line, _ := stream.Next()
		lines.WriteString(line + "\n")
	}
	path := filepath.Join(t.TempDir(), "in.txt")
	if err := os.WriteFile(path, []byte(lines.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestThreadsAndResourcesLearnEveryMessageOnce(t *testing.T) {
	const messages = 1000
	input := fmt.Sprintf("input:\n  file: {paths: [%q], scanner: {lines: {}}}\n", writeLines(t, messages))
	// Benthos races with itself when threads are the first to use a resource, so the input is, with a copy that has an error.
	const firstUse = "  processors: [branch: {processors: [mapping: 'root = throw(\"skip\")', resource: m, catch: []]}]\n"
	for _, layout := range []string{
		"pipeline: {threads: 4, processors: [{label: m, topic_graph: {state_dir: %q}}]}",
		firstUse + "pipeline: {threads: 4, processors: [resource: m]}\nprocessor_resources: [{label: m, topic_graph: {state_dir: %q}}]",
	} {
		dir := t.TempDir()
		var tagged atomic.Int64
		runStream(t, input+fmt.Sprintf(layout, dir), func(m *service.Message) error {
			if tagOf(m, metaID) != "" {
				tagged.Add(1)
			}
			return nil
		})
		// Benthos may leave instances of a resource open, so the lock may still be held.
		m, _, err := model.Read(filepath.Join(dir, "m"))
		if err != nil {
			t.Fatal(err)
		}
		snapshots, _ := filepath.Glob(filepath.Join(dir, "m", "snapshot-*"))
		if o, _ := m.Overview(""); tagged.Load() != messages || o.Messages != messages || m.Check() != nil || len(snapshots) < 2 {
			t.Errorf("%s: %d tagged, %v stored, snapshots %v, %v", layout, tagged.Load(), o.Messages, snapshots, m.Check())
		}
	}
}

func TestANackedMessageGetsItsFirstTags(t *testing.T) {
	const messages = 3000
	dir := t.TempDir()
	var mu sync.Mutex
	first, repeats := map[string]string{}, 0
	runStream(t, fmt.Sprintf("input: {file: {paths: [%q], scanner: {records: {}}}}\npipeline: {threads: 1, processors: [topic_graph: {state_dir: %q}]}",
		writeLines(t, messages), dir), func(m *service.Message) error {
		mu.Lock()
		defer mu.Unlock()
		delivery, tags := tagOf(m, metaDeliveryID), tagOf(m, metaID)+tagOf(m, metaStatus)+tagOf(m, metaSimilarity)+tagOf(m, metaKeywords)
		if said, again := first[delivery]; again {
			if repeats++; said != tags {
				t.Errorf("got %s, then %s", said, tags)
			}
			return nil
		}
		if first[delivery] = tags; len(first) == 10 {
			return fmt.Errorf("the output is away")
		}
		return nil
	})
	if stored := storedMessages(t, filepath.Join(dir, defaultModelName)); repeats == 0 || len(first) != messages || stored != messages {
		t.Errorf("%d repeats, %d delivered, %d learned", repeats, len(first), stored)
	}
}
