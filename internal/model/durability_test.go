package model

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/sample"
	"github.com/benthos-topics/benthos-topics/internal/store"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

func sampleRoutes(s *Settings) {
	stream := sample.New(9)
	for subject := range 4 {
		s.Routes = append(s.Routes, Route{fmt.Sprint("r", subject), []Example{{Body: []byte(stream.On(subject))}, {Body: []byte(stream.On(subject))}}})
	}
}

// everything gives the ith step of a run that uses every operation.
func everything(t testing.TB, m *Model, i int) []Result {
	random, stream := rand.New(rand.NewPCG(uint64(i), 0)), sample.New(uint64(i))
	messages := make([]Message, 1+random.IntN(8))
	for k := range messages {
		body, subject := stream.Next()
		messages[k] = Message{
			Body: []byte(body), Learn: random.IntN(10) > 0, ID: fmt.Append(nil, i), Partition: "ab"[:random.IntN(3)],
			Time: int64(1 + i*1000), Reporter: fmt.Append(nil, random.IntN(9)), Alternatives: random.IntN(3), Weight: float64(random.IntN(3)),
		}
		if random.IntN(20) == 0 {
			messages[k].Feedback = fmt.Sprint("r", subject%4)
		}
	}
	results := make([]Result, len(messages))
	m.Tag(messages, results)
	if first, last := results[0], results[len(results)-1]; i%7 == 0 && first.Label != nil && last.Label != nil {
		// Some of these are refused, alike in both runs.
		_, _ = m.Edit(Edit{Action(i / 7 % int(actions)), messages[0].Partition, first.Label.ID, last.Label.ID, "r1"})
	}
	if i%150 == 149 {
		must(t, m.Erase(sample.Word(uint64(i/150))))
	}
	return results
}

func TestARunWithCrashesEqualsOneWithout(t *testing.T) {
	dir := t.TempDir()
	steady, crashing := start(t, "", small, sampleRoutes), start(t, dir, small, sampleRoutes)
	for i := range 700 {
		if got, want := everything(t, crashing, i), everything(t, steady, i); !reflect.DeepEqual(got, want) {
			t.Fatalf("step %d gives\n%+v, want\n%+v", i, got, want)
		}
		if i%45 == 0 {
			must(t, crashing.Save())
		}
		if i%101 == 0 {
			dir = crashCopy(t, dir)
			crashing = start(t, dir, small, sampleRoutes)
		}
	}
	if got, want := everything(t, crashing, 698), everything(t, steady, 698); !reflect.DeepEqual(got, want) || !got[0].Redelivered {
		t.Errorf("a redelivery gives\n%+v, want\n%+v", got, want)
	}
}

func TestRecoveryDoesNotDecideAgain(t *testing.T) {
	dir := t.TempDir()
	m := start(t, dir)
	learn(t, m, "parcel lost courier depot")
	said := learn(t, m, "parcel lost again", withID("2"))
	strict := start(t, crashCopy(t, dir), func(s *Settings) { s.Tuning.Threshold = 1 })
	if again := learn(t, strict, "parcel lost again", withID("2")); said.Status != Joined || !reflect.DeepEqual(again.Tags, said.Tags) || strict.Stats().Topics != 1 {
		t.Errorf("got %+v, want %+v", again, said)
	}
}

func TestSettingsBetweenRuns(t *testing.T) {
	m, stream := start(t, t.TempDir()), sample.New(4)
	const first = "card declined"
	learn(t, m, first, withID("0"))
	for i := range 1000 {
		learn(t, m, stream.On(i%50), withID(fmt.Sprint(i)))
	}
	paper, _ := Defaults("paper")
	for field, s := range map[string]Settings{"preset": paper, "language": settings(t, func(s *Settings) { s.Language = "none" })} {
		if err := m.Configure(s); err == nil || !strings.HasPrefix(err.Error(), field) {
			t.Errorf("a new %s gives %v", field, err)
		}
	}
	must(t, m.Configure(settings(t, small, func(s *Settings) { s.Titles = false })))
	o, err := m.Overview("")
	must(t, err)
	d, err := m.Detail("", o.Topics[0].ID)
	if must(t, err); len(o.Topics) != 30 || o.Words > 2000 || d.History[0].Title != "" || learn(t, m, first, withID("0")).Redelivered {
		t.Errorf("%d topics, %d words and the title %q", len(o.Topics), o.Words, d.History[0].Title)
	}
}

func TestAPanicSavesNoHalfChange(t *testing.T) {
	dir := t.TempDir()
	m, err := Open(dir, settings(t), testLog{t})
	must(t, err)
	learn(t, m, "card declined")
	func() {
		defer func() { _ = recover() }()
		_ = m.change(func(s *state, _ journal) error {
			clear(s.partitions)
			panic("fault")
		})
	}()
	if tag(m, Message{Body: []byte("card")}).Err == nil || m.Close() == nil {
		t.Error("a torn model goes on")
	}
	if topics := start(t, dir).Stats().Topics; topics != 1 {
		t.Errorf("%d topics are left", topics)
	}
}

// FuzzDecode gets past the checksums: whatever a section or a record holds, the result is a refusal or a sound model.
func FuzzDecode(f *testing.F) {
	tiny := func(s *Settings) { s.Tuning.MaxNodes, s.Tuning.MaxLexicon = 4, 40 }
	m := start(f, "", tiny, sampleRoutes)
	for i := range 8 {
		everything(f, m, i)
	}
	sound := store.Encode(m.state.capture(true), sections)
	for i, section := range sound {
		f.Add(uint8(i), section.Data)
	}
	var record wire.Writer
	record.Count(int(opSettings))
	m.state.settings.encode(&record)
	f.Add(uint8(len(sound)), record.Data)

	f.Fuzz(func(t *testing.T, part uint8, data []byte) {
		snapshot, records := append(store.Snapshot(nil), sound...), wire.NewReader(nil)
		if int(part) < len(snapshot) {
			snapshot[part].Data = data
		} else {
			records = wire.NewReader(data)
		}
		s, err := restore(snapshot, routing{})
		for err == nil && records.More() {
			s.replay(records)
		}
		if err != nil || records.Err() != nil {
			return
		}
		decoded := &Model{state: s}
		must(t, decoded.Check())
		everything(t, decoded, 9)
	})
}
