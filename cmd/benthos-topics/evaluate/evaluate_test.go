package evaluate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
	"gopkg.in/yaml.v3"

	"github.com/benthos-topics/benthos-topics/plugin"
)

const sample = "../../../config/sample/tickets.jsonl"

func evaluate(args ...string) (out, log string, err error) {
	var stdout, stderr strings.Builder
	app := &cli.App{Commands: []*cli.Command{Command()}, Writer: &stdout, ErrWriter: &stderr}
	err = app.Run(append([]string{"benthos-topics", "eval"}, args...))
	return stdout.String(), stderr.String(), err
}

type result struct {
	FirstRecord int `json:"first_record"`
	Methods     []struct {
		Mean   map[string]float64
		Points []struct{ Records, Classes int }
	}
	P    map[string]float64
	YAML string
}

func evaluateJSON(t *testing.T, args ...string) (r result) {
	t.Helper()
	out, log, err := evaluate(append(args, "--format", "json")...)
	if err == nil {
		err = json.Unmarshal([]byte(out), &r)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return r
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestComparingSettingsNamesTheBetter(t *testing.T) {
	out, _, err := evaluate(sample, "--label", "queue", "--method", "topic_graph: {threshold: 0.9}", "--against", "topic_graph")
	if err != nil {
		t.Fatal(err)
	}
	// Nearly every ticket is a topic by itself under A: pure, and useless.
	for _, want := range []string{
		`Records 1 to 300, in 9 classes: means over 12 points`, `A: topic_graph: \{threshold: 0.9\}`,
		`\nPUR .* A\n`, `\nARI .* 0.00049 +B\n`, `\nVI .* B\n`,
	} {
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func TestThePapersMethodsTakeTheirSettings(t *testing.T) {
	r := evaluateJSON(t, sample, "--label", "queue", "--points", "4", "--step", "0",
		"--method", "is_tfidf: {clustering: communities}", "--against", "textrank: {threshold: 1}")
	communities, cutOff := r.Methods[0], r.Methods[1]
	if len(communities.Points) != 4 || communities.Points[3].Records != 300 || len(r.P) != 18 {
		t.Errorf("got points %v and %d p-values", communities.Points, len(r.P))
	}
	if communities.Mean["ARI"] < 0.3 || cutOff.Mean["ARI"] > 0.02 {
		t.Errorf("ARI is %v with communities, and %v with no similarity left", communities.Mean["ARI"], cutOff.Mean["ARI"])
	}
}

func TestTuneMendsABadThresholdAndPrintsAConfigThatLoads(t *testing.T) {
	r := evaluateJSON(t, sample, "--label", "queue", "--tune", "--fields", "subject, body", "--method", "topic_graph: {threshold: 0.9}")
	if r.FirstRecord != 151 || r.Methods[1].Mean["B3F1"] < r.Methods[0].Mean["B3F1"]+0.2 {
		t.Errorf("from record %d, B3F1 goes from %v to %v", r.FirstRecord, r.Methods[0].Mean["B3F1"], r.Methods[1].Mean["B3F1"])
	}
	var config map[string]map[string]any
	if err := yaml.Unmarshal([]byte(r.YAML), &config); err != nil {
		t.Fatal(err)
	}
	reader, err := plugin.NewLabelledReader(config["topic_graph"], "queue")
	if err != nil || reader.Settings.Tuning.Threshold > 0.3 || !strings.Contains(r.YAML, "- body") {
		t.Errorf("%v in:\n%s", err, r.YAML)
	}
}

func TestTuneAdvisesAgainstAThresholdThatFailsOnTheSecondHalf(t *testing.T) {
	// Each half repeats two texts that overlap: as two classes in the first, and as one in the second.
	var file strings.Builder
	for i := range 40 {
		fmt.Fprintf(&file, `{"text": "alpha beta gamma %s", "class": %d}`+"\n", []string{"red apple", "blue sky"}[i%2], i%2*(1-i/20))
	}
	out, _, err := evaluate(write(t, "halves.jsonl", file.String()), "--label", "class", "--tune", "--method", "topic_graph: {preset: logs, threshold: 0.3}")
	if err != nil || !strings.HasSuffix(out, "so keep A.\ntopic_graph:\n  preset: logs\n  threshold: 0.3\n") {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestRecordsThatAreLeftOutAreReported(t *testing.T) {
	path := write(t, "export.csv", "\ufeffDetails;Team\nprinter jam;shop\nlate parcel;\nragged\nprinter jam again;shop\n"+
		strings.Repeat("x", 2000)+";shop\nlost parcel;post\n")
	out, log, err := evaluate(path, "--label", "team", "--fields", "details")
	if !strings.Contains(out, "Records 1 to 3, in 2 classes") || err == nil || err.Error() != "bad records were left out: 2" {
		t.Errorf("%v:\n%s", err, out)
	}
	for _, want := range []string{"export.csv:3: no label", "export.csv:4: ", "export.csv:6: the text has a word", "without a label were left out: 1"} {
		if !strings.Contains(log, want) {
			t.Errorf("no %q in:\n%s", want, log)
		}
	}
}

func TestBadCommandLinesNameTheCause(t *testing.T) {
	for want, args := range map[string][]string{
		"one file, and was given 2":       {"--label", "queue", sample},
		"--label must name":               {},
		"separated by commas":             {"--label", "queue", "--fields", "subject,"},
		`fields are ["ticket_id"`:         {"--label", "team"},
		"would also be read as text":      {"--label", "Subject"},
		"--points is 0":                   {"--label", "queue", "--points", "0"},
		"--step is -1":                    {"--label", "queue", "--step", "-1"},
		`--format is "csv"`:               {"--label", "queue", "--format", "csv"},
		"takes no --against":              {"--label", "queue", "--tune", "--against", "textrank"},
		`--against: the method is "lda"`:  {"--label", "queue", "--against", "lda"},
		"must be YAML":                    {"--label", "queue", "--method", "textrank: 0.2"},
		"threshold is 2":                  {"--label", "queue", "--method", "topic_graph: {threshold: 2}"},
		"treshold not recognised":         {"--label", "queue", "--method", "topic_graph: {treshold: 0.2}"},
		`textrank has no setting "alpha"`: {"--label", "queue", "--method", "textrank: {alpha: 0.1}"},
		"clustering is ward":              {"--label", "queue", "--method", "textrank: {clustering: ward}"},
		"word_vectors: ":                  {"--label", "queue", "--method", "textrank: {word_vectors: none.vec}"},
		`language is "latin"`:             {"--label", "queue", "--language", "latin"},
	} {
		if out, log, err := evaluate(append([]string{sample}, args...)...); err == nil || out != "" || !strings.Contains(log+err.Error(), want) {
			t.Errorf("%q: got %v, want %q\n%s%s", args, err, want, log, out)
		}
	}
	if _, _, err := evaluate("none.jsonl", "--label", "queue"); err == nil || !strings.Contains(err.Error(), "none.jsonl") {
		t.Errorf("a missing file gives %v", err)
	}
}
