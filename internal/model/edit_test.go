package model

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/sample"
)

func edit(t *testing.T, m *Model, e Edit) graph.ID {
	t.Helper()
	id, err := m.Edit(e)
	must(t, err)
	return id
}

func TestANamedTopicOutlastsAllTraffic(t *testing.T) {
	m, stream := start(t, "", func(s *Settings) { s.Tuning.MaxNodes = 5 }), sample.New(5)
	id := learn(t, m, "parcel lost courier").Label.ID
	edit(t, m, Edit{Action: Rename, Topic: id, Text: " Lost parcels "})
	for i := range 2000 {
		learn(t, m, stream.On(i%50))
	}
	if got := learn(t, m, "parcel lost courier").Label; got.ID != id || got.Name() != "Lost parcels" {
		t.Errorf("got %+v", got)
	}
}

func TestMergeKeepsThePinnedOrElseTheOlder(t *testing.T) {
	m := start(t, "")
	older, newer, pinned := learn(t, m, "parcel lost").Label.ID, learn(t, m, "package missing").Label.ID, learn(t, m, "delivery late").Label.ID
	edit(t, m, Edit{Action: Pin, Topic: pinned})
	if got := edit(t, m, Edit{Action: Merge, Topic: newer, Other: older}); got != older {
		t.Errorf("%v survives, want the older", got)
	}
	if got := edit(t, m, Edit{Action: Merge, Topic: newer, Other: pinned}); got != pinned {
		t.Errorf("%v survives, want the pinned", got)
	}
	d, err := m.Detail("", newer)
	if must(t, err); d.ID != pinned || d.Messages != 3 || len(d.Aliases) != 2 || learn(t, m, "package missing").Label.ID != pinned {
		t.Errorf("got %+v", d)
	}
	edit(t, m, Edit{Action: Delete, Topic: older})
	if got := learn(t, m, "delivery late"); got.Status != Started || got.Label.ID == pinned {
		t.Errorf("after a deletion got %+v", got)
	}
}

func TestBadEditsAreRefused(t *testing.T) {
	m := start(t, "", func(s *Settings) { s.Tuning.MaxNodes = 2 })
	a, b := learn(t, m, "parcel lost").Label.ID, learn(t, m, "card declined").Label.ID
	edit(t, m, Edit{Action: Pin, Topic: a})
	for e, want := range map[Edit]error{
		{Action: Pin, Topic: 1}:                   ErrNotFound,
		{Action: Pin, Topic: a, Partition: "x"}:   ErrNotFound,
		{Action: Merge, Topic: a, Other: 1}:       ErrNotFound,
		{Action: Merge, Topic: a, Other: a}:       ErrRefused,
		{Action: Pin, Topic: b}:                   ErrRefused,
		{Action: Rename, Topic: a, Text: "a\nb"}:  ErrRefused,
		{Action: Send, Topic: a, Text: "nowhere"}: ErrRefused,
	} {
		if _, err := m.Edit(e); !errors.Is(err, want) {
			t.Errorf("%+v gives %v, want %v", e, err, want)
		}
	}
}

func TestEraseLeavesNoTraceAndKeepsTheWordOut(t *testing.T) {
	routes := func(s *Settings) {
		s.Routes = []Route{{"post", []Example{{Body: []byte("parcel for Zebulon")}}}, {"!", []Example{{Body: []byte("zebulon")}}}}
	}
	dir := t.TempDir()
	m := start(t, dir, routes)
	alternatives := func(m *Message) { m.Alternatives = 2 }
	for _, id := range []string{"1", "2", "3", "4", "5", "6"} {
		edit(t, m, Edit{Action: Rename, Topic: learn(t, m, "Zebulon lost zebulons parcel", withID(id), feedback("post")).Label.ID, Text: "Zebulon's"})
		learn(t, m, "card declined shop parcel", withID(id), alternatives)
		learn(t, m, "zebulon called", in("other"))
		must(t, m.Save())
	}
	must(t, m.Erase("ZEBULON"))
	_, named := m.Edit(Edit{Action: Rename, Topic: learn(t, m, "parcel").Label.ID, Text: "For Zebulon"})
	if address := m.Erase("ann@example.com"); !errors.Is(named, ErrRefused) || !errors.Is(address, ErrRefused) {
		t.Errorf("an erased name gives %v, and erasing an address %v", named, address)
	}

	for _, dir := range []string{dir, crashCopy(t, dir)} {
		if filepath.Base(dir) == "copy" {
			m = start(t, dir, routes)
		}
		for _, id := range []string{"1", "7"} {
			got := learn(t, m, "Zebulon lost zebulons parcel", withID(id), feedback("post"))
			if words := got.Label.Name() + strings.Join(got.Label.Keywords, " "); strings.Contains(strings.ToLower(words), "zebulon") {
				t.Errorf("the tags hold it: %q", words)
			}
		}
		files, _ := filepath.Glob(filepath.Join(dir, "*.bin"))
		for _, file := range files {
			data, err := os.ReadFile(file)
			if must(t, err); strings.Contains(strings.ToLower(string(data)), "zebulon") {
				t.Errorf("%s holds it", file)
			}
		}
		if len(files) < 2 {
			t.Errorf("only %v", files)
		}
	}
}
