package model

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/sample"
)

type testLog struct{ testing.TB }

func (l testLog) Warnf(format string, args ...any)  { l.Logf(format, args...) }
func (l testLog) Errorf(format string, args ...any) { l.TB.Errorf(format, args...) }

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func settings(t testing.TB, changes ...func(*Settings)) Settings {
	t.Helper()
	s, err := Defaults("default")
	must(t, err)
	for _, change := range changes {
		change(&s)
	}
	return s
}

// start returns a model in dir, or in memory, that is checked and closed when the test ends.
func start(t testing.TB, dir string, changes ...func(*Settings)) (m *Model) {
	t.Helper()
	s, err := settings(t, changes...), error(nil)
	if dir == "" {
		m, err = New(s)
	} else if m, err = Open(dir, s, testLog{t}); err == nil {
		err = m.Configure(s)
	}
	must(t, err)
	t.Cleanup(func() { must(t, m.Check(), m.Close()) })
	return m
}

// crashCopy returns a directory as the death of the process would leave dir.
func crashCopy(t testing.TB, dir string) string {
	t.Helper()
	copied := filepath.Join(t.TempDir(), "copy")
	must(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func tag(m *Model, message Message) Result {
	results := make([]Result, 1)
	m.Tag([]Message{message}, results)
	return results[0]
}

func learn(t testing.TB, m *Model, body string, changes ...func(*Message)) Result {
	t.Helper()
	message := Message{Body: []byte(body), Learn: true}
	for _, change := range changes {
		change(&message)
	}
	result := tag(m, message)
	must(t, result.Err)
	return result
}

func frozen(m *Message)                 { m.Learn = false }
func withID(id string) func(*Message)   { return func(m *Message) { m.ID = []byte(id) } }
func in(key string) func(*Message)      { return func(m *Message) { m.Partition = key } }
func feedback(to string) func(*Message) { return func(m *Message) { m.Feedback = to } }
func small(s *Settings)                 { s.Tuning.MaxNodes, s.Tuning.MaxLexicon, s.MaxIDs = 30, 2000, 500 }

func exported(t testing.TB, m *Model) string {
	t.Helper()
	data, _, err := m.Export()
	must(t, err)
	return string(data)
}

func TestStatuses(t *testing.T) {
	m := start(t, "")
	for _, c := range []struct {
		body   string
		learn  bool
		status Status
	}{
		{"parcel lost by the courier", false, Unmatched},
		{"parcel lost by the courier", true, Started},
		{"the courier lost my parcels", true, Joined},
		{"lost parcel", false, Joined},
		{"telescope lens", false, Unmatched},
		{"Hi, thanks!", true, Empty},
	} {
		got := tag(m, Message{Body: []byte(c.body), Learn: c.learn})
		if got.Err != nil || got.Status != c.status || (got.Label != nil) != (c.status <= Started) {
			t.Errorf("%q gives %+v, want %v", c.body, got, c.status)
		}
	}
}

func TestWithoutLearningNothingChanges(t *testing.T) {
	m, stream := start(t, ""), sample.New(1)
	for range 500 {
		body, _ := stream.Next()
		learn(t, m, body)
	}
	before, probe := exported(t, m), stream.On(3)
	first := learn(t, m, probe, frozen)
	for i := range 100 {
		learn(t, m, stream.On(i%7), frozen, withID(fmt.Sprint(i)), in(fmt.Sprint(i % 2)[:i%2]))
	}
	if again := learn(t, m, probe, frozen); !reflect.DeepEqual(first, again) || before != exported(t, m) {
		t.Errorf("got %+v, then %+v, or the model changed", first, again)
	}
}

func TestRedelivery(t *testing.T) {
	m := start(t, "", func(s *Settings) { s.MaxIDs = 3 })
	first := learn(t, m, "card declined", withID("1"))
	learn(t, m, "card declined again today")
	if again := learn(t, m, "card declined", withID("1")); !again.Redelivered || again.Tags != first.Tags {
		t.Errorf("got %+v, want %+v", again, first)
	}
	for name, result := range map[string]Result{
		"a changed text":    learn(t, m, "card stolen", withID("1")),
		"another partition": learn(t, m, "card declined", withID("1"), in("b")),
		"another id":        learn(t, m, "card declined", withID("2")),
		"no id":             learn(t, m, "card declined"),
		"a forgotten id":    learn(t, m, "card declined", withID("1")),
	} {
		if result.Redelivered {
			t.Errorf("%s counts as a redelivery", name)
		}
	}
}

func TestPartitionsAreIndependent(t *testing.T) {
	alone, mixed, stream := start(t, ""), start(t, ""), sample.New(2)
	for range 300 {
		body, _ := stream.Next()
		other := learn(t, mixed, body+" secret", in("../b"))
		got, want := learn(t, mixed, body, in("a")), learn(t, alone, body, in("a"))
		if !reflect.DeepEqual(got.Label, want.Label) || got.Similarity != want.Similarity || got.Label.ID == other.Label.ID {
			t.Fatalf("got %+v beside %+v, want %+v", got.Label, other.Label, want.Label)
		}
	}
}

func TestLimitsGiveErrorsAndTeachNothing(t *testing.T) {
	m := start(t, "", func(s *Settings) { s.MaxPartitions = 1 })
	learn(t, m, "card declined", func(m *Message) { m.Vector = []float32{1, 2} })
	before := exported(t, m)
	for cause, change := range map[string]func(*Message){
		"max_partitions":    in("another"),
		"partition key has": in(strings.Repeat("k", MaxPartitionBytes+1)),
		"weight is":         func(m *Message) { m.Weight = -1 },
		"3 dimensions":      func(m *Message) { m.Vector = []float32{1, 2, 3} },
		"all zeros":         func(m *Message) { m.Vector = []float32{0, 0} },
		"not a route":       feedback("billing"),
	} {
		message := Message{Body: []byte("card stolen"), Learn: true}
		change(&message)
		if err := tag(m, message).Err; err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
	if before != exported(t, m) {
		t.Error("the model changed")
	}
}

func TestEventsFireOnceAndRepeatOnRedelivery(t *testing.T) {
	m, stream := start(t, ""), sample.New(3)
	stream.Subjects = 10
	outage, fired := func(i int) string { return "website down outage " + sample.Word(uint64(i)) }, map[EventType][]int{}
	send := func(i int, body string) {
		at := func(m *Message) { m.Time = int64(1 + i*60_000) }
		result := learn(t, m, body, withID(fmt.Sprint(i)), at)
		if again := learn(t, m, body, withID(fmt.Sprint(i)), at); !reflect.DeepEqual(again.Extras, result.Extras) {
			t.Fatalf("a redelivery has %+v, not %+v", again.Extras, result.Extras)
		}
		for _, e := range newExtrasOrEmpty(result).Events {
			if strings.Contains(e.Label.Name(), "outage") {
				fired[e.Type] = append(fired[e.Type], i)
			}
		}
	}
	for i := range 2100 {
		if body, _ := stream.Next(); i%50 == 0 || i > 2000 && i%2 == 0 {
			send(i, outage(i))
		} else {
			send(i, body)
		}
	}
	if spikes := fired[Spike]; len(fired[NewTopic]) != 1 || len(spikes) != 1 || spikes[0] < 2000 || spikes[0] > 2020 {
		t.Errorf("events by type, at messages: %v", fired)
	}
}

func newExtrasOrEmpty(r Result) Extras {
	if r.Extras == nil {
		return Extras{}
	}
	return *r.Extras
}

func TestAlternativesAreTheRunnersUp(t *testing.T) {
	m := start(t, "")
	parcel, card := learn(t, m, "parcel lost courier depot"), learn(t, m, "card declined shop terminal")
	for _, change := range []func(*Message){frozen, withID("1")} {
		got := learn(t, m, "parcel lost courier card", change, func(m *Message) { m.Alternatives = 3 })
		if others := newExtrasOrEmpty(got).Alternatives; got.Label.ID != parcel.Label.ID || len(others) != 1 ||
			others[0].Label.ID != card.Label.ID || others[0].Similarity >= got.Similarity {
			t.Errorf("got %+v and %+v", got, others)
		}
	}
}
