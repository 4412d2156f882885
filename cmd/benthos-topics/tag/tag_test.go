package tag

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/urfave/cli/v2"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

const (
	casesDir      = "../../../testdata/cases"
	sampleTickets = "../../../config/sample/tickets.jsonl"
	aMail         = "From: ana@example.com\nMessage-ID: <1@example.com>\nSubject: Kettle\n\nThe kettle leaks.\n"
	anMbox        = "From ana@example.com Mon Mar 10 09:00:00 2025\n" + aMail + "\n"
)

func execute(ctx context.Context, std streams, args ...string) error {
	app := &cli.App{Commands: []*cli.Command{Command()}, Reader: std.in, Writer: std.out, ErrWriter: std.log}
	return app.RunContext(ctx, append([]string{"benthos-topics", "tag"}, args...))
}

type result struct {
	out, log string
	err      error
}

func tagStdin(t *testing.T, stdin string, args ...string) result {
	var out, log strings.Builder
	err := execute(t.Context(), streams{strings.NewReader(stdin), &out, &log}, args...)
	return result{out.String(), log.String(), err}
}

func tagPaths(t *testing.T, args ...string) result { return tagStdin(t, "", args...) }

// records returns the printed records, and apart from them their tags.
func (r result) records(t *testing.T) (records, tags []map[string]any) {
	t.Helper()
	for line := range strings.Lines(r.out) {
		var record map[string]any
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		own, _ := record[tagsField].(map[string]any)
		if own["status"] == nil {
			t.Fatalf("no tags in %s", line)
		}
		delete(record, tagsField)
		records, tags = append(records, record), append(tags, own)
	}
	return records, tags
}

func writeFiles(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

type expectedCases struct {
	Mail map[string][]struct {
		Subject        string
		MustContain    []string `json:"must_contain"`
		MustNotContain []string `json:"must_not_contain"`
		Automatic      bool
	}
	Tickets map[string]struct {
		Good     int
		BadLines []int `json:"bad_lines"`
		First    map[string]any
	}
}

func readCases(t *testing.T) (cases expectedCases) {
	raw, err := os.ReadFile(filepath.Join(casesDir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(raw, &cases); err != nil {
		t.Fatal(err)
	}
	if files, _ := filepath.Glob(filepath.Join(casesDir, "*", "*")); len(files) != len(cases.Mail)+len(cases.Tickets) {
		t.Fatalf("%d files, but %d+%d expected results", len(files), len(cases.Mail), len(cases.Tickets))
	}
	return cases
}

func TestTicketCases(t *testing.T) {
	for name, want := range readCases(t).Tickets {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(casesDir, name)
			r := tagPaths(t, path)
			records, _ := r.records(t)
			if len(records) != want.Good || !reflect.DeepEqual(records[0], want.First) {
				t.Errorf("got %v, want %d records starting with %v", records, want.Good, want.First)
			}
			var badLines []int
			for line := range strings.Lines(r.log) {
				if rest, ok := strings.CutPrefix(line, path+":"); ok {
					digits, _, _ := strings.Cut(rest, ":")
					number, _ := strconv.Atoi(digits)
					badLines = append(badLines, number)
				}
			}
			if !slices.Equal(badLines, want.BadLines) || (r.err != nil) != (len(badLines) > 0) {
				t.Errorf("want bad lines %v, got %v and\n%s", want.BadLines, r.err, r.log)
			}
		})
	}
}

func TestMailCases(t *testing.T) {
	plain := func(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }
	for name, messages := range readCases(t).Mail {
		t.Run(name, func(t *testing.T) {
			r := tagPaths(t, filepath.Join(casesDir, name))
			records, _ := r.records(t)
			if r.err != nil || len(records) != len(messages) {
				t.Fatalf("%d messages, want %d: %v\n%s", len(records), len(messages), r.err, r.log)
			}
			for i, want := range messages {
				got := records[i]
				if got["subject"] != want.Subject || got["automatic"] != want.Automatic {
					t.Errorf("got %v, want %+v", got, want)
				}
				text := plain(fmt.Sprint(got["subject"], " ", got["body"]))
				for _, word := range slices.Concat(want.MustContain, want.MustNotContain) {
					if wanted := slices.Contains(want.MustContain, word); strings.Contains(text, plain(word)) != wanted {
						t.Errorf("%q is wanted (%v) in %q", word, wanted, text)
					}
				}
			}
		})
	}
}

func TestSampleShowsItsSubjects(t *testing.T) {
	r := tagPaths(t, sampleTickets)
	if records, _ := r.records(t); r.err != nil || len(records) != 300 {
		t.Fatalf("%d records, %v", len(records), r.err)
	}
	for _, want := range []string{"Tagged 300 records", "password", "printer", "invoice", "503"} {
		if !strings.Contains(r.log, want) {
			t.Errorf("no %q in\n%s", want, r.log)
		}
	}
	if strings.Contains(r.log, "\r") {
		t.Error("a progress bar was drawn, and not on a terminal")
	}
}

func TestStandardInput(t *testing.T) {
	for _, c := range []struct {
		stdin, field, want string
		args               []string
	}{
		{"[warn] disk \"a\", full\n", "text", `[warn] disk "a", full`, nil},
		{gzipped("id;body\n1;slow\n"), "body", "slow", []string{"-"}},
		{"Nr;Anliegen\n1;Drucker gr\xfcn\n", "Anliegen", "Drucker grün", []string{"-", "--fields", "anliegen", "--encoding=windows-1252"}},
		{"{\"message\":\"up\"}\npanic\n", "text", "panic", []string{"--preset", "logs"}},
		{"id,body\n", "text", "id,body", []string{"--input-format", "lines"}},
		{aMail, "subject", "Kettle", nil},
		{anMbox + anMbox, "body", "The kettle leaks.", nil},
	} {
		r := tagStdin(t, c.stdin, c.args...)
		if records, _ := r.records(t); r.err != nil || len(records) == 0 || records[len(records)-1][c.field] != c.want {
			t.Errorf("%q gave %+v", c.stdin, r)
		}
	}
}

func TestFolders(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"a.TXT":                "first line\n",
		"b/Maildir/cur/1.x,S":  aMail,
		"b/Maildir/new/2.x":    aMail,
		"b/Maildir/tmp/3.x":    aMail,
		"b/Maildir/.Old/cur/4": aMail,
		"c.mbox.gz":            gzipped(anMbox + anMbox),
		"d.png":                "\x89PNG",
		".git/e.txt":           "hidden\n",
		"out.jsonl":            "",
	})
	out, err := os.OpenFile(filepath.Join(dir, "out.jsonl"), os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	var log strings.Builder
	if err := execute(t.Context(), streams{nil, out, &log}, dir); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Tagged 6 records", "Skipping 1 file of other kinds", "d.png"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("no %q in\n%s", want, &log)
		}
	}
}

func TestMistakesStopTheRunBeforeAnyOutput(t *testing.T) {
	dir := writeFiles(t, map[string]string{"book.xlsx": "PK", "routes.yaml": "billing: [refund]", "photos/a.png": ""})
	for want, args := range map[string][]string{
		"missing.csv: ":            {"missing.csv"},
		"save it as CSV":           {filepath.Join(dir, "book.xlsx")},
		"holds no .jsonl":          {filepath.Join(dir, "photos")},
		"must be json or csv":      {"--format", "xml"},
		"must be one of auto":      {"--input-format", "xml"},
		"windows-1252":             {"--encoding", "ansi"},
		"klingon":                  {"--language", "klingon"},
		"separated by commas":      {"--fields", ""},
		"fastest":                  {"--preset", "fastest"},
		"unknown flag --feilds":    {"--feilds", "a"},
		"--state needs a value":    {"--state"},
		"must be a list of routes": {"--routes", filepath.Join(dir, "routes.yaml")},
		"book.xlsx":                {"--state", filepath.Join(dir, "book.xlsx")},
	} {
		r := tagPaths(t, append([]string{sampleTickets}, args...)...)
		if r.err == nil || !strings.Contains(r.err.Error(), want) || r.out != "" {
			t.Errorf("%v: got %v and %d bytes of output, want %q", args, r.err, len(r.out), want)
		}
	}
}

func TestRecordWithoutTextIsReportedWithItsLine(t *testing.T) {
	r := tagStdin(t, "{\"body\":\"printer jam\"}\n\n{\"remark\":\"x\"}\n{\"body\":\"paper jam\"}\n")
	if records, _ := r.records(t); len(records) != 2 || r.err == nil || !strings.HasPrefix(r.log, "stdin:3: ") || !strings.Contains(r.log, "remark") {
		t.Errorf("got %+v", r)
	}
}

func TestStateIsKeptOnlyWhenAsked(t *testing.T) {
	t.Chdir(t.TempDir())
	status := func(args ...string) any {
		_, tags := tagStdin(t, "the receipt printer jams\n", args...).records(t)
		return tags[0]["status"]
	}
	got := []any{status(), status()}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
	got = append(got, status("--state", "${HOME}"), status("--state", "${HOME}"))
	if _, err := os.Stat("${HOME}"); err != nil || !slices.Equal(got, []any{"new", "new", "new", "joined"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestStoredSettingsAndRoutesStay(t *testing.T) {
	dir := writeFiles(t, map[string]string{"routes.yaml": "- {name: billing, examples: [charged twice]}\n- {name: hardware, examples: [printer jams]}\n"})
	settings, _ := model.Defaults("default")
	settings.StopWords = []string{"acme"}
	stored, err := model.Open(filepath.Join(dir, modelName), settings, nil)
	if err == nil {
		err = stored.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"--routes", filepath.Join(dir, "routes.yaml")}, nil} {
		r := tagStdin(t, "Acme charged twice\n", append(args, "--state", dir)...)
		if _, tags := r.records(t); tags[0]["route"] != "billing" || len(tags[0]["keywords"].([]any)) != 2 {
			t.Errorf("%v: got %+v", args, r)
		}
	}
}

func TestRoutes(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"list.yaml": "- {name: billing, examples: [charged twice, refund my card]}\n- {name: hardware, examples: [printer jams]}\n",
		"list.json": `[{"name":"billing","examples":["charged twice","refund my card"]},{"name":"hardware","examples":["printer jams"]}]`,
		"past.csv":  "queue;body\nbilling;charged twice at the caf\xe9, refund my card\nhardware;printer jams\n",
	})
	for _, path := range []string{filepath.Join(dir, "list.yaml"), filepath.Join(dir, "list.json"), filepath.Join(dir, "past.csv")} {
		r := tagStdin(t, "I was charged twice, please refund my card\n", "--routes", path, "--encoding", "cp1252")
		if _, tags := r.records(t); r.err != nil || tags[0]["route"] != "billing" {
			t.Errorf("%s: got %+v", path, r)
		}
	}
}

func TestFailedOutputIsAnError(t *testing.T) {
	gone, stdout := io.Pipe()
	gone.Close()
	var log strings.Builder
	if err := execute(t.Context(), streams{nil, stdout, &log}, sampleTickets); !errors.Is(err, errOutput) || log.Len() > 0 {
		t.Errorf("got %v and %q", err, &log)
	}
}

func TestQuietPipeIsAnsweredAndCanBeInterrupted(t *testing.T) {
	stdin, feed := io.Pipe()
	defer feed.Close()
	printed, stdout := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	done := make(chan error)
	go func() { done <- execute(ctx, streams{stdin, stdout, io.Discard}) }()
	lines := bufio.NewScanner(printed)
	for _, text := range []string{"printer jam", "refund please"} {
		fmt.Fprintln(feed, text)
		if !lines.Scan() || !strings.Contains(lines.Text(), text) {
			t.Fatalf("got %q for %q", lines.Text(), text)
		}
	}
	interrupt()
	if err := <-done; err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("got %v", err)
	}
}

func TestCSVOutput(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"a.jsonl": `{"body":"=SUM(A1) printer","@n":-5,"labels":["+a","b"],"none":null}`,
		"b.jsonl": `{"body":"printer","late":{"x":1}}`,
	})
	r := tagPaths(t, dir, "--format", "csv")
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(r.out, "\uFEFF"))).ReadAll()
	if r.err != nil || err != nil || len(rows) != 3 {
		t.Fatalf("%+v, %v", r, err)
	}
	last := len(rows[0]) - 1
	got := slices.Concat(rows[0][:5], rows[1][:4], rows[2][last:])
	want := []string{"body", "'@n", "labels", "none", "topic_id", "'=SUM(A1) printer", "-5", "'+a, b", "", `{"late":{"x":1}}`}
	if !slices.Equal(got, want) || rows[1][4] == "" {
		t.Errorf("got %q", rows)
	}
}

func TestDefuse(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", " +A1": "' +A1", "-2+3": "'-2+3", "@x": "'@x", "\tx": "'\tx", "＝1": "'＝1",
		"a;=B2": "a;'=B2", "a\n-SUM(B2)": "a\n'-SUM(B2)",
		"-19.90": "-19.90", "a=b": "a=b", "steps:\n- open it": "steps:\n- open it",
	} {
		if got := defuse(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestProgressBarGivesWayToText(t *testing.T) {
	var screen strings.Builder
	c := &console{w: &screen, terminal: true}
	c.progress(1200, 0.5)
	c.println("note")
	bar := "[===============               ]  50%  1,200 records "
	if want := "\r" + bar + "\r" + strings.Repeat(" ", len(bar)) + "\rnote\n"; screen.String() != want {
		t.Errorf("got %q", screen.String())
	}
}

func TestSummaryIsBoundedAndKeepsLargeTopics(t *testing.T) {
	var s summary
	message := service.NewMessage(nil)
	for i := range 3 * topicsCounted {
		for _, id := range []string{"large", strconv.Itoa(i)} {
			message.MetaSetMut("topic_id", id)
			s.add(message)
		}
	}
	if len(s.topics) > topicsCounted || !strings.Contains(s.String(), "60,000  large") {
		t.Errorf("%d topics held\n%s", len(s.topics), &s)
	}
}

func BenchmarkTag(b *testing.B) {
	sample, err := os.ReadFile(sampleTickets)
	if err != nil {
		b.Fatal(err)
	}
	input := bytes.Repeat(sample, 100)
	for _, format := range []string{"json", "csv"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if err := execute(b.Context(), streams{bytes.NewReader(input), io.Discard, io.Discard}, "--format", format); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*bytes.Count(input, []byte{'\n'}))/b.Elapsed().Seconds(), "records/s")
		})
	}
}
