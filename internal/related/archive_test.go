package related

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/store"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/topk"
	"github.com/benthos-topics/benthos-topics/internal/vector"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

type testLog struct{ testing.TB }

func (l testLog) Warnf(format string, args ...any) { l.Logf(format, args...) }

func options(window int) Options {
	return Options{Settings: defaults(window), Language: "none", MaxPartitions: 2}
}

func open(t testing.TB, dir string, o Options) *Archive {
	t.Helper()
	a, err := Open(dir, o, testLog{t})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// randomMessages gives two partitions the same ids and words.
func randomMessages(n int) []Message {
	messages, next := make([]Message, n), randomStream(7)
	for i := range messages {
		id, words := next()
		if i%11 == 0 {
			id = ""
		}
		messages[i] = Message{Partition: "ab"[i%3/2:][:1], ID: id, Delivery: delivery.Key{Lo: uint64(i + 1)}, Terms: termsOf(words)}
		messages[i].Terms[0].InTitle = i%2 == 0
	}
	return messages
}

func expectResults(t *testing.T, got, want []Result) {
	t.Helper()
	for i := range want {
		if got[i].Err != nil || got[i].ID != want[i].ID || !slices.Equal(got[i].Matches, want[i].Matches) {
			t.Fatalf("message %d:\n got %v\nwant %v", i, got[i], want[i])
		}
	}
}

func someVectors(t testing.TB) *vector.Table {
	var file strings.Builder
	for i := 0; i < 60; i += 3 {
		fmt.Fprintln(&file, fmt.Sprint("w", i), i%7-3, i%5-2, i%4-1, i%11-5)
	}
	table, err := vector.Read(strings.NewReader(file.String()))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestCrashesAndRedeliveriesChangeNoAnswer(t *testing.T) {
	for _, vectors := range []*vector.Table{nil, someVectors(t)} {
		o, messages := options(40), randomMessages(600)
		o.Vectors = vectors
		want, dir := open(t, "", o).Relate(messages), t.TempDir()
		for end := 50; end <= len(messages); end += 50 {
			a, start := open(t, dir, o), max(0, end-80)
			expectResults(t, a.Relate(messages[start:end-20]), want[start:end-20])
			if end%150 == 0 {
				if err := a.Save(); err != nil {
					t.Fatal(err)
				}
			}
			expectResults(t, a.Relate(messages[end-20:end]), want[end-20:end])
			for _, index := range a.indexes {
				index.check(t)
			}
			// The files as they are now are what a killed process leaves.
			left := copyState(t, dir)
			if err := a.Close(); err != nil {
				t.Fatal(err)
			}
			dir = left
		}
	}
}

func copyState(t *testing.T, dir string) (copied string) {
	t.Helper()
	copied = t.TempDir()
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if file.Name() != "lock" { // Windows lets nobody read it
			data, readErr := os.ReadFile(filepath.Join(dir, file.Name()))
			err = errors.Join(err, readErr, os.WriteFile(filepath.Join(copied, file.Name()), data, 0o600))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return copied
}

func TestPartitionsAreIndependent(t *testing.T) {
	messages := randomMessages(300)
	together := open(t, "", options(30)).Relate(messages)
	for _, partition := range []string{"a", "b"} {
		alone := open(t, "", options(30))
		for i, m := range messages {
			if m.Partition == partition {
				expectResults(t, together[i:i+1], alone.Relate([]Message{m}))
			}
		}
	}
}

func TestAResizedWindowKeepsItsLatestDocuments(t *testing.T) {
	a := open(t, "", options(4))
	for _, step := range []struct {
		window int
		ids    string
		want   []string
	}{
		{4, "1 2 3 4 5 6", []string{"3", "4", "5"}},
		{3, "7", []string{"5", "6"}},
		{5, "8 9 10", []string{"6", "7", "8", "9"}},
	} {
		if err := a.Configure(options(step.window)); err != nil {
			t.Fatal(err)
		}
		var last Result
		for id := range strings.FieldsSeq(step.ids) {
			last = a.Relate([]Message{{ID: id, Terms: termsOf("same words")}})[0]
		}
		if got := last.Matches.Items(); !slices.Equal(got, step.want) {
			t.Errorf("window %d: got %v, want %v", step.window, got, step.want)
		}
	}
}

func TestLimitsOutliveACrashUntilOthersAreGiven(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct{ window, partitions, added, wantDocuments, wantPartitions int }{
		{3, 0, 5, 3, DefaultMaxPartitions},
		{6, 7, 2, 5, 7},
		{0, 0, 4, 6, 7},
		{2, 0, 0, 2, 7},
		{0, 0, 0, 2, 7},
	} {
		o := options(step.window)
		o.MaxPartitions = step.partitions
		a := open(t, dir, o)
		if err := a.Configure(o); err != nil {
			t.Fatal(err)
		}
		a.Relate(slices.Repeat([]Message{{Terms: termsOf("same words")}}, step.added))
		if a.Len() != step.wantDocuments || a.options.MaxPartitions != step.wantPartitions {
			t.Errorf("%+v: got %d documents and up to %d partitions", step, a.Len(), a.options.MaxPartitions)
		}
		dir = copyState(t, dir)
		if err := a.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnArchiveIsToldFromOtherState(t *testing.T) {
	archive, other := t.TempDir(), t.TempDir()
	defer open(t, archive, options(2)).Close()
	if err := os.WriteFile(filepath.Join(other, "snapshot-000001.bin"), store.Snapshot{{Name: "model"}}.Marshal(), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := []bool{IsIn(archive), IsIn(other), IsIn(t.TempDir())}; !store.Exists(other) || !slices.Equal(got, []bool{true, false, false}) {
		t.Errorf("got %v for an archive, a model and an empty folder", got)
	}
}

func TestLimitsAndWordlessMessages(t *testing.T) {
	huge := make([]text.Term, text.MaxTerms)
	for i := range huge {
		huge[i] = text.Term{Word: &text.Word{Stem: fmt.Sprint(i)}, Count: 1}
	}
	a := open(t, "", options(10))
	var got []string
	for _, r := range a.Relate([]Message{
		{Partition: "a", ID: "wordless"},
		{Partition: "b", Terms: termsOf("hello")},
		{Partition: "c", ID: "huge", Terms: huge},
		{Partition: "c", ID: "huge", Terms: termsOf("more")},
		{Partition: "d", Terms: termsOf("hello")},
	}) {
		got = append(got, fmt.Sprintf("%s %v", r.ID, r.Err))
	}
	want := []string{
		"wordless <nil>", "unnamed-1 <nil>", "huge <nil>",
		" the document has 50000 distinct words, and the message could take it past the limit of 50000",
		" there are 2 partitions, and max_partitions allows no more",
	}
	if !slices.Equal(got, want) || a.Len() != 2 {
		t.Errorf("%d documents; got %q, want %q", a.Len(), got, want)
	}
}

func TestAnotherLanguageIsRefused(t *testing.T) {
	dir, other := t.TempDir(), options(10)
	other.Language = "english"
	a := open(t, dir, options(10))
	reloadErr := a.Configure(other)
	if err := a.Close(); err != nil {
		t.Fatal(err)
	}
	_, restartErr := Open(dir, other, testLog{t})
	for _, err := range []error{reloadErr, restartErr} {
		if err == nil || !strings.Contains(err.Error(), `language is "english", but the window was made with "none"`) {
			t.Errorf("got %v", err)
		}
	}
}

// FuzzDecode checks that whatever the decoders accept is safe to go on with.
func FuzzDecode(f *testing.F) {
	o, messages := options(6), randomMessages(30)
	o.Vectors = someVectors(f)
	seed := open(f, "", o)
	results := seed.Relate(messages[:10])
	encode, _ := stored{seed}.Capture()
	var record wire.Writer
	encodeRecord(&record, messages[9], results[9].Answer)
	f.Add(encode()[0].Data, encode()[1].Data, encode()[2].Data, record.Data)

	f.Fuzz(func(t *testing.T, limits, windows, receipts, record []byte) {
		a, snapshot := open(t, "", o), encode()
		snapshot[0].Data, snapshot[1].Data, snapshot[2].Data = limits, windows, receipts
		if (stored{a}).Restore(snapshot) != nil {
			return
		}
		stored{a}.Replay(wire.NewReader(record))
		for _, result := range a.Relate(messages[10:]) {
			if slices.ContainsFunc(result.Matches, func(m topk.Scored[string]) bool { return math.IsNaN(m.Score) }) {
				t.Fatalf("got %v", result)
			}
		}
	})
}
