package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/tidwall/gjson"
)

func TestTagsAreTypedAndTheBodyIsUntouched(t *testing.T) {
	const body = `{ "Subject":"Re: Parcel lost", "n": 1.50, "body": "Hi, the courier lost it" }`
	p := startTopicGraph(t, service.MockResources(), "")
	first, second := tagBody(t, p, body), tagBody(t, p, "lost parcel")
	if got, _ := first.AsBytes(); string(got) != body {
		t.Errorf("the body became %s", got)
	}
	for key, want := range map[string]any{metaNode: int64(0), metaStatus: "new", metaSimilarity: 0.0, metaReset: false} {
		if got, _ := first.MetaGetMut(key); got != want {
			t.Errorf("%s is %#v, want %#v", key, got, want)
		}
	}
	keywords, _ := first.MetaGetMut(metaKeywords)
	if !reflect.DeepEqual(keywords, []any{"lost", "parcel", "courier"}) || tagOf(first, metaName) != "lost, parcel, courier" {
		t.Errorf("the keywords are %#v", keywords)
	}
	if id := tagOf(first, metaID); len(id) != 16 || tagOf(second, metaID) != id || tagOf(second, metaStatus) != "joined" {
		t.Errorf("the ids are %q and %q", id, tagOf(second, metaID))
	}
}

func TestWhereTheTextIs(t *testing.T) {
	for _, c := range []struct{ yaml, body, want string }{
		{"", "[INFO] {disk} full", `["info","disk","full"]`},
		{"", "\ufeff {\n \"TEXT\": \"disk\\nfull\", \"user\": \"ann\"}", `["disk","full"]`},
		{"", `{"body": null, "text": 503}`, `["503"]`},
		{"fields: [ticket.comments.body]", `{"Ticket": {"comments": [{"body": "disk", "by": "ann"}, {"body": ["full", 12]}]}}`, `["disk","full"]`},
		{"fields: [comments.1, fields.note]", `{"comments": ["old", {"a": "disk"}], "fields.note": "full"}`, `["disk","full"]`},
		{`text_mapping: root = this.a + " " + this.b`, `{"a": "disk", "b": "full"}`, `["disk","full"]`},
		{"text_mapping: root = this.missing", `{"a": "disk"}`, `[]`},
		{"stop_words: [disks]\nmask: false", "disk 123456", `["123456"]`},
	} {
		messages := []*service.Message{service.NewMessage([]byte(c.body))}
		if tree, err := messages[0].Copy().AsStructured(); err == nil {
			messages = append(messages, service.NewMessage(nil))
			messages[1].SetStructured(tree)
		}
		for _, m := range messages {
			tagMessage(t, startTopicGraph(t, service.MockResources(), c.yaml), m)
			if got := tagOf(m, metaKeywords); got != c.want || m.GetError() != nil {
				t.Errorf("%q on %q gives %s, %v; want %s", c.yaml, c.body, got, m.GetError(), c.want)
			}
		}
	}
}

func TestBadMessagesPassWithTheirCauseAndTeachNothing(t *testing.T) {
	for _, c := range []struct{ yaml, body, cause string }{
		{"", `{"text": "disk full"`, "not valid JSON: unexpected end"},
		{"", `{"note": "disk full", "n": 1}`, `it has "note", "n"`},
		{"", "caf\xe9 closed", "UTF-8"},
		{"", strings.Repeat("disk full ", 500_000), "the limit is"},
		{"text_mapping: root = this.a.uppercase()", `{"a": 1}`, "text_mapping"},
		{"partition: tenant", `{"text": "disk full"}`, `no "tenant"`},
		{"time: at", `{"text": "disk full", "at": "01/02/2024"}`, `"at" is "01/02/2024"`},
		{"weight: w", `{"text": "disk full", "w": "NaN"}`, "weight is NaN"},
		{"embedding: e", `{"text": "disk full", "e": [1, "x"]}`, "array of numbers"},
		{"learn: this.text", `{"text": "disk full"}`, "true or false"},
	} {
		p, m := startTopicGraph(t, service.MockResources(), c.yaml), service.NewMessage([]byte(c.body))
		m.MetaSetMut(metaStatus, "joined")
		m.MetaSetMut(metaID, "from upstream")
		if err := tagMessage(t, p, m).GetError(); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q on %.40q gives %v, want an error with %q", c.yaml, c.body, err, c.cause)
		}
		if topics := p.model.lease.value.Stats().Topics; topics != 0 || tagOf(m, metaID) != "" {
			t.Errorf("%.40q made %d topics and has the id %q", c.body, topics, tagOf(m, metaID))
		}
	}
}

func TestMessagesThatAreNotLearned(t *testing.T) {
	p := startTopicGraph(t, service.MockResources(), `learn: this.source != "robot"`)
	failed, automatic := service.NewMessage([]byte(`{"text": "disk full"}`)), service.NewMessage([]byte(`{"text": "disk full"}`))
	failed.SetError(errors.New("bad row"))
	automatic.MetaSetMut(metaAutomatic, true)
	for _, c := range []struct {
		m      *service.Message
		status string
	}{
		{failed, ""}, {automatic, "unmatched"},
		{service.NewMessage([]byte(`{"text": "disk full", "source": "robot"}`)), "unmatched"},
		{service.NewMessage([]byte(`{"text": "Thanks!"}`)), "empty"},
	} {
		if m := tagMessage(t, p, c.m); tagOf(m, metaStatus) != c.status || tagOf(m, metaID)+tagOf(m, metaNode) != "" {
			t.Errorf("got %q with the id %q, want %q", tagOf(m, metaStatus), tagOf(m, metaID), c.status)
		}
	}
	if got := tagOf(tagBody(t, p, `{"text": "disk full"}`), metaStatus); got != "new" {
		t.Errorf("the first learned message is %q", got)
	}
}

func TestAMisspeltFieldIsLogged(t *testing.T) {
	var log strings.Builder
	logger := service.NewLoggerFromSlog(slog.New(slog.NewTextHandler(&log, nil)))
	d := newDoubts(logger, reference{"reporter", "whoo"}, reference{"id", "who"}, reference{setting: "time"})
	var in record
	if err := in.open(service.NewMessage([]byte(`{"who": "ann"}`))); err != nil {
		t.Fatal(err)
	}
	for range 30 {
		d.check(&in)
	}
	if strings.Count(log.String(), "\n") != 1 || !strings.Contains(log.String(), "whoo") {
		t.Errorf("logged %q", log.String())
	}
}

func TestTarget(t *testing.T) {
	tree := service.NewMessage(nil)
	tree.SetStructured(map[string]any{"text": []byte("disk full")})
	for prefix, m := range map[string]*service.Message{
		`{"z": 1.50, "text": "disk full"`: service.NewMessage([]byte(`{"z": 1.50, "text": "disk full"}`)),
		`{"text":"disk \"full\""`:         service.NewMessage([]byte(`disk "full"`)),
		`{"a*":`:                          tree,
	} {
		tagMessage(t, startTopicGraph(t, service.MockResources(), "target: a*.0"), m)
		body, _ := m.AsBytes()
		tags := gjson.GetBytes(body, `a\*.0`)
		if !json.Valid(body) || !strings.HasPrefix(string(body), prefix) || gjson.GetBytes(body, `a\*`).IsArray() ||
			tags.Get("id").Str != tagOf(m, metaID) || tags.Get("keywords").Raw != `["disk","full"]` {
			t.Errorf("got %s, %v", body, m.GetError())
		}
	}
}

func TestTimes(t *testing.T) {
	want := time.Date(2025, 3, 10, 9, 15, 0, 0, time.UTC).UnixMilli()
	for _, written := range []string{
		`"2025-03-10T10:15:00+01:00"`, `"2025-03-10 09:15:00.000"`, `"10/Mar/25 9:15 AM"`, `"Mon, 10 Mar 2025 09:15:00 +0000"`,
		"1741598100", "1741598100000", `"1741598100000000"`,
	} {
		var in record
		if err := in.open(service.NewMessage([]byte(`{"at":` + written + `}`))); err != nil {
			t.Fatal(err)
		}
		if got, err := (reference{path: "at"}).unixMilli(&in); got != want {
			t.Errorf("%s gives %v, %v", written, time.UnixMilli(got).UTC(), err)
		}
	}
}

func TestRoutesInlineAndFromAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "past.csv")
	if err := os.WriteFile(path, []byte("Subject;Queue\nparcel never arrived;shipping\nforgot password;\ninvoice wrong;billing\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	p := startTopicGraph(t, service.MockResources(), fmt.Sprintf(`
routes: [{name: billing, examples: [I was charged twice]}]
routes_file: {path: %q}
fallback_route: triage
feedback: right`, path))
	for _, c := range [][2]string{
		{"charged twice", "billing"}, {"wrong invoice", "billing"}, {"parcel never arrived", "shipping"}, {"forgot password", "triage"},
		{`{"text": "forgot password", "right": "billing"}`, "billing"}, {"forgot password", "billing"},
	} {
		if m := tagBody(t, p, c[0]); tagOf(m, metaRoute) != c[1] || tagOf(m, metaConfidence) == "" {
			t.Errorf("%q goes to %q, %v; want %q", c[0], tagOf(m, metaRoute), m.GetError(), c[1])
		}
	}
}

func TestBadSettingsFailLintAndStartUp(t *testing.T) {
	linter := service.GlobalEnvironment().NewComponentConfigLinter()
	for yaml, cause := range map[string]string{
		"threshold: 1.5":                      "threshold is 1.5; it must be from 0 to 1",
		"alpha: 0":                            "alpha is 0; it must be from",
		"max_nodes: 0":                        "max_nodes is 0; it must be from 1 to 100000",
		"max_ids: -1":                         "max_ids is -1; it must be from 1 to",
		"alternatives: 99":                    "alternatives is 99; it must be from 0 to 20",
		"min_route_confidence: 70":            "min_route_confidence is 70; it must be from 0 to 1",
		"preset: fast":                        `preset is "fast"; it must be`,
		"language: elvish":                    `language is "elvish"; it must be one of`,
		"name: ../up":                         `name is "../up"; it must be`,
		"fields: [a], text_mapping: root = 1": "set only one",
		"follow: {cache: c, interval: 1ms}":   "interval is 1ms; it must be",
		"routes: [{name: a, examples: []}]":   `"a" needs an example`,
		"routes: [{name: a, examples: [disk]}, {name: a, examples: [full]}]": `two routes are named "a"`,
	} {
		lints, err := linter.LintInputYAML([]byte("{stdin: {}, processors: [topic_graph: {" + yaml + "}]}"))
		if err != nil || !strings.Contains(fmt.Sprint(lints), cause) {
			t.Errorf("lint of %q gives %v, %v; want %q", yaml, lints, err, cause)
		}
		if _, err := buildTopicGraph(service.MockResources(), "{state_dir: '', "+yaml+"}"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("start-up with %q gives %v, want %q", yaml, err, cause)
		}
	}
}
