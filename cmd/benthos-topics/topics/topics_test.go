package topics

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

const (
	pipelineVariable = "TEST_PIPELINE_STATE"
	token            = "s3cret"
)

// TestMain lets the test binary stand in for a pipeline that can be killed.
func TestMain(m *testing.M) {
	if dir := os.Getenv(pipelineVariable); dir != "" {
		runPipeline(dir)
		return
	}
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type fatalLog struct{}

func (fatalLog) Warnf(format string, args ...any)  { panic(fmt.Sprintf(format, args...)) }
func (fatalLog) Errorf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

var tickets = []string{"charged twice", "charged twice again", "parcel lost", "telescope fogs", "kettle leaks", "voucher rejected"}

func openModel(dir string, partitions ...string) *model.Model {
	settings, err := model.Defaults("default")
	check(err)
	settings.Routes = []model.Route{
		{Name: "billing", Examples: []model.Example{{Body: []byte("charged twice")}}},
		{Name: "shipping", Examples: []model.Example{{Body: []byte("parcel lost")}}},
	}
	m, err := model.Open(dir, settings, fatalLog{})
	check(err)
	check(m.Configure(settings))
	for _, partition := range partitions {
		for _, body := range tickets {
			learn(m, partition, body)
		}
	}
	return m
}

func learn(m *model.Model, partition, body string) {
	results := make([]model.Result, 1)
	m.Tag([]model.Message{{Body: []byte(body), Partition: partition, Learn: true}}, results)
	check(results[0].Err)
}

// runPipeline prints its address, and learns until it is killed or its parent has gone.
func runPipeline(dir string) {
	m := openModel(dir, "")
	server, err := admin.Listen(admin.Config{Address: "127.0.0.1:0", Token: token}, m)
	check(err)
	fmt.Println(server.URL())
	go func() {
		for n := 0; ; n++ {
			learn(m, "", fmt.Sprintf("noise%d", n%20))
		}
	}()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func startPipeline(t *testing.T, stateDir string) (address string, kill func()) {
	child := exec.Command(os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), pipelineVariable+"="+filepath.Join(stateDir, "desk")), os.Stderr
	_, err := child.StdinPipe()
	check(err)
	out, err := child.StdoutPipe()
	check(err)
	check(child.Start())
	kill = func() { _, _ = child.Process.Kill(), child.Wait() }
	t.Cleanup(kill)
	address, err = bufio.NewReader(out).ReadString('\n')
	check(err)
	return strings.TrimPrefix(strings.TrimSpace(address), "http://"), kill
}

// A user runs the command with the same last flags each time.
type user struct {
	*testing.T
	flags []string
}

func (u user) try(args ...string) (string, error) {
	var out strings.Builder
	app := &cli.App{Commands: []*cli.Command{Command()}, Writer: &out, ErrWriter: &out}
	err := app.RunContext(u.Context(), append(append([]string{"benthos-topics", "topics"}, args...), u.flags...))
	return out.String(), err
}

func (u user) sees(want string, args ...string) string {
	u.Helper()
	out, err := u.try(args...)
	if err != nil || !strings.Contains(out, want) {
		u.Fatalf("%q: got %v and\n%.2000s\nwant %q", args, err, out, want)
	}
	return out
}

func (u user) isRefused(want string, args ...string) {
	u.Helper()
	if _, err := u.try(args...); err == nil || !strings.Contains(err.Error(), want) {
		u.Errorf("%q: got error %v, want %q", args, err, want)
	}
}

func (u user) topicOf(text string) string {
	u.Helper()
	var e model.Explanation
	check(json.Unmarshal([]byte(u.sees(`"topic":`, "explain", text, "--json")), &e))
	return e.Topic.ID.String()
}

// editEverything makes each kind of edit, and returns a check that they are all in force.
func editEverything(u user) func(user) {
	charged, parcel, telescope, kettle, voucher := u.topicOf("charged"), u.topicOf("parcel"), u.topicOf("telescope"), u.topicOf("kettle"), u.topicOf("voucher")
	u.sees("named", "name", charged, "Double charges")
	u.sees("routed", "route", charged, "shipping")
	u.sees("pinned", "pin", telescope)
	u.sees(telescope, "merge", parcel, telescope)
	u.sees("named", "name", voucher, "Coupons")
	u.sees("unpinned", "unpin", voucher)
	u.sees("Erased", "erase", "fog", "losts")
	u.sees("deleted", "delete", kettle)
	return func(u user) {
		if out := u.sees("Double charges: ", "list"); strings.Contains(out, "Coupons") || strings.Contains(out, "fogs") {
			u.Errorf("an edit is undone:\n%s", out)
		}
		u.sees("shipping", "explain", "charged", "twice")
		u.sees("charged twice again", "show", charged)
		u.sees(telescope, "show", parcel)
		u.sees(`"pinned":true`, "show", telescope, "--json")
		u.isRefused("not found", "show", kettle)
		report := filepath.Join(u.TempDir(), "report.html")
		u.sees("", "report", report)
		if page, err := os.ReadFile(report); err != nil || !strings.Contains(string(page), "Double charges") {
			u.Errorf("the report lacks the name: %v", err)
		}
		u.isRefused("must end in .html", "report", report+".csv")
		u.sees(`"edges":[`, "export")
		u.sees(`<node id="`+charged+`">`, "export", "--format=graphml")
	}
}

func TestEditsOfARunningPipelineSurviveSIGKILL(t *testing.T) {
	dir := t.TempDir()
	address, kill := startPipeline(t, dir)
	remote, local := user{t, []string{"--address", address}}, user{t, []string{"--state", dir}}
	remote.isRefused(tokenVariable, "list")
	remote.sees("topics from", "list", "--token", token)
	t.Setenv(tokenVariable, token)
	local.isRefused("use --address", "pin", local.topicOf("charged"))

	inForce := editEverything(remote)
	kill()
	inForce(local)
	remote.isRefused(address, "list")
}

func TestEditsOfAStoppedPipeline(t *testing.T) {
	t.Chdir(t.TempDir())
	check(openModel("topic-state/desk", "").Close())
	u := user{t, nil}
	editEverything(u)(u)
}

func TestFindingTheModelAndThePartition(t *testing.T) {
	t.Chdir(t.TempDir())
	u := user{t, nil}
	u.isRefused("--state", "list")
	u.isRefused("mistyped", "erase", "word", "--state", "mistyped")
	u.isRefused("holds no model", "erase", "word", "--state", ".")
	if created, _ := os.ReadDir("."); len(created) > 0 {
		t.Fatalf("created %v", created)
	}

	check(openModel("state/one", "acme").Close())
	check(openModel("state/two", "acme", "zenith").Close())
	u.isRefused("--name: one, two", "list", "--state", "state")
	u.isRefused("only one, two", "erase", "word", "--state", "state", "--name", "three")
	u.sees("5 topics from 6 messages", "--state", "state", "list", "--name", "one")
	u.sees(`"partition":"acme"`, "--json", "list", "--state", "state/one")
	u.flags = []string{"--state", "state/two"}
	u.isRefused("--partition", "list")
	u.sees("acme\nzenith\n", "partitions")
	u.sees("5 topics", "list", "--partition", "zenith")
	u.isRefused("not found", "list", "--partition", "zenit")
}

func TestMistakesAreNamed(t *testing.T) {
	u := user{t, nil}
	u.isRefused("usage: topics name ID NAME", "name", "ff", "Double", "charges")
	u.isRefused("usage: topics explain TEXT...", "explain")
	u.isRefused("hexadecimal", "delete", "../erase")
	u.isRefused("unknown flag --stat", "show", "ff", "--stat", "x")
	u.isRefused("needs a value", "show", "ff", "--state")
	u.isRefused("takes no --state", "list", "--address", "127.0.0.1:0", "--state", "x")
	u.isRefused(`no command "lst"`, "lst")
	u.sees("--partition", "show", "ff", "--help")
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	const hostile = "kettle \x1b[2J\u009b31m\u202e\x7f leaks"
	dir := t.TempDir()
	m := openModel(dir)
	learn(m, hostile, hostile)
	check(m.Close())
	u := user{t, []string{"--state", dir}}
	id := u.topicOf("kettle")
	u.flags = nil
	u.sees("named", "name", "--state", dir, "--", id, "-\u202e")
	u.flags = []string{"--state", dir}
	for _, args := range [][]string{{"list"}, {"show", id}, {"show", id, "--json"}, {"partitions"}, {"report", "-"}, {"export"}, {"export", "--format", "graphml"}} {
		if out := u.sees("kettle", args...); strings.ContainsAny(out, "\x1b\u009b\u202e\x7f") {
			t.Errorf("%q printed %q", args, out)
		}
	}
	var s admin.Summary
	if check(json.Unmarshal([]byte(u.sees("", "partitions", "--json")), &s)); s.Partitions[0] != hostile {
		t.Errorf("JSON changed the text to %q", s.Partitions[0])
	}
}
