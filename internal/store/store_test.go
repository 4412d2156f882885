package store

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A list is the simplest state: its records, in order.
type list struct {
	sync.Mutex
	items []string
	store *Store
	log   []string
}

var listCodecs = []Codec[*list]{{
	Name: "items", Version: 1,
	Encode: func(l *list, w *wire.Writer) { w.Texts(l.items) },
	Decode: func(l *list, r *wire.Reader) { l.items = r.Texts() },
}}

func (l *list) Restore(s Snapshot) error { return Decode(l, listCodecs, s) }
func (l *list) Replay(r *wire.Reader)    { l.items = append(l.items, r.Text()) }
func (l *list) Capture() (func() Snapshot, error) {
	c := &list{items: slices.Clone(l.items)}
	return func() Snapshot { return Encode(c, listCodecs) }, nil
}
func (l *list) Warnf(format string, args ...any)  { l.log = append(l.log, fmt.Sprintf(format, args...)) }
func (l *list) Errorf(format string, args ...any) { l.Warnf(format, args...) }

func (l *list) add(item string) error {
	l.Lock()
	defer l.Unlock()
	l.items = append(l.items, item)
	l.store.Record().Text(item)
	return l.store.Flush()
}

func openList(dir string) (*list, error) {
	l := &list{}
	var err error
	l.store, err = Open(dir, l, l, l)
	return l, err
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

type files map[string]string

func readFiles(t *testing.T, dir string) files {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	found := files{}
	for _, entry := range entries {
		if entry.Name() != "lock" {
			data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			must(t, err)
			found[entry.Name()] = string(data)
		}
	}
	return found
}

func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range f {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600))
	}
	return dir
}

var crashedItems = []string{"one", "two", "three", "four", "five"}

// crashed returns the files of a store that died with two generations and records in both.
func crashed(t *testing.T) files {
	dir := t.TempDir()
	l, err := openList(dir)
	must(t, err)
	must(t, l.add("one"), l.store.Save(), l.add("two"), l.add("three"), l.store.Save(), l.add("four"), l.add("five"))
	defer func() { must(t, l.store.Close()) }()
	return readFiles(t, dir)
}

func TestEveryCutAndFlipRecoversOrRefuses(t *testing.T) {
	whole := crashed(t)
	try := func(name, data string) {
		damaged := maps.Clone(whole)
		damaged[name] = data
		l := &list{}
		found, err := gather(damaged.write(t))
		if err == nil {
			err = found.apply(l)
		}
		lastJournal := name == fileName(journalFile, 3)
		switch {
		case err != nil && !lastJournal:
			t.Errorf("%s: one damaged file of two generations is refused: %v", name, err)
		case err != nil:
		case lastJournal && len(l.items) >= 3 && slices.Equal(l.items, crashedItems[:len(l.items)]):
		case !slices.Equal(l.items, crashedItems):
			t.Errorf("%s as %q gives %v", name, data, l.items)
		}
	}
	for name, data := range whole {
		for i := range len(data) {
			try(name, data[:i])
			try(name, data[:i]+string([]byte{data[i] ^ 0x10})+data[i+1:])
		}
	}
}

func TestRecovery(t *testing.T) {
	oldSnapshot, oldJournal := fileName(snapshotFile, 2), fileName(journalFile, 2)
	newSnapshot, newJournal := fileName(snapshotFile, 3), fileName(journalFile, 3)
	future := string(Snapshot{{Name: "telepathy", Version: 1}}.Marshal())
	for name, c := range map[string]struct {
		damage  func(files)
		items   int
		warning string
		refusal string
	}{
		"whole":            {damage: func(files) {}, items: 5},
		"torn tail":        {damage: func(f files) { f[newJournal] = f[newJournal][:len(f[newJournal])-2] }, items: 4, warning: "torn last 15 bytes"},
		"zeros after loss": {damage: func(f files) { f[newJournal] += strings.Repeat("\x00", 99) }, items: 5, warning: "torn last 99 bytes"},
		"unbegun journal":  {damage: func(f files) { f[fileName(journalFile, 4)] = "" }, items: 5},
		"snapshot unsaved": {damage: func(f files) { delete(f, newSnapshot) }, items: 5},
		"snapshot alone":   {damage: func(f files) { delete(f, newJournal) }, items: 3, warning: "is missing"},
		"bad snapshot":     {damage: func(f files) { f[newSnapshot] += "x" }, items: 5, warning: "recovering from " + oldSnapshot},
		"bad snapshots":    {damage: func(f files) { f[newSnapshot], f[oldSnapshot] = "", "" }, refusal: "no usable snapshot"},
		"no snapshots":     {damage: func(f files) { delete(f, newSnapshot); delete(f, oldSnapshot) }, refusal: "no usable snapshot"},
		"gap":              {damage: func(f files) { f[newSnapshot], f[oldJournal] = "", f[oldJournal][:40] }, refusal: "sound bytes"},
		"emptied journal":  {damage: func(f files) { f[newSnapshot], f[oldJournal], f[newJournal] = "", f[oldJournal][:40], "" }, refusal: "header"},
		"bad record":       {damage: func(f files) { f[newJournal] = strings.Replace(f[newJournal], "four", "fore", 1) }, refusal: "checksum"},
		"later release":    {damage: func(f files) { f[newSnapshot] = future }, refusal: "later release"},
	} {
		t.Run(name, func(t *testing.T) {
			damaged := crashed(t)
			c.damage(damaged)
			dir := damaged.write(t)
			l, err := openList(dir)
			if c.refusal != "" {
				if err == nil || !strings.Contains(err.Error(), c.refusal) || !maps.Equal(readFiles(t, dir), damaged) {
					t.Fatalf("got %v, want a refusal with %q that changes no file", err, c.refusal)
				}
				return
			}
			must(t, err)
			if log := strings.Join(l.log, "\n"); !strings.Contains(log, c.warning) || (log == "") != (c.warning == "") {
				t.Errorf("logged %q, want %q", log, c.warning)
			}
			must(t, l.add("more"))
			want := append(slices.Clone(crashedItems[:c.items]), "more")
			for _, next := range []func() error{l.store.Sync, l.store.Close} {
				must(t, next())
				again := &list{}
				if _, err := Read(dir, again); err != nil || !slices.Equal(again.items, want) {
					t.Errorf("read %v, %v; want %v", again.items, err, want)
				}
			}
		})
	}
}

func TestOneWriterAndPrivateFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	l, err := openList(dir)
	must(t, err)
	if _, err := openList(dir); !errors.Is(err, ErrLocked) {
		t.Errorf("a second writer gets %v", err)
	}
	must(t, l.add("one"), l.store.Close())
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range append(paths, dir) {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
	l, err = openList(dir)
	must(t, err)
	must(t, l.store.Close())
}

func TestFailedWriteLosesNothing(t *testing.T) {
	dir := t.TempDir()
	l, err := openList(dir)
	must(t, err)
	swap := func(file *os.File) *os.File {
		must(t, l.store.Sync())
		l.Lock()
		defer l.Unlock()
		file, l.store.journal.file = l.store.journal.file, file
		return file
	}
	readOnly, err := os.Open(filepath.Join(dir, fileName(journalFile, 1)))
	must(t, err)
	writable := swap(readOnly)
	if l.add("one") == nil || l.store.Save() == nil {
		t.Error("no error from a journal that cannot be written")
	}
	must(t, swap(writable).Close(), l.add("two"))
	again := &list{}
	if _, err := Read(dir, again); err != nil || !slices.Equal(again.items, []string{"one", "two"}) {
		t.Errorf("read %v, %v", again.items, err)
	}
	must(t, l.store.Close())
}

func TestRewriteLeavesNoOldContent(t *testing.T) {
	dir := crashed(t).write(t)
	must(t, os.WriteFile(filepath.Join(dir, fileName(snapshotFile, 3)+"12345"), []byte("three"), 0o600))
	l, err := openList(dir)
	must(t, err)
	l.items = nil
	must(t, l.store.Rewrite())
	for name, data := range readFiles(t, dir) {
		if strings.Contains(data, "three") || strings.Contains(data, "five") {
			t.Errorf("%s holds %q", name, data)
		}
	}
	must(t, l.store.Close())
}

func TestReadBesideAWriter(t *testing.T) {
	dir := t.TempDir()
	l, err := openList(dir)
	must(t, err)
	done := make(chan error, 1)
	go func() {
		var err error
		for i := range 300 {
			if err = errors.Join(err, l.add(fmt.Sprint(i))); i%20 == 0 {
				err = errors.Join(err, l.store.Save())
			}
		}
		done <- errors.Join(err, l.store.Close())
	}()
	for len(done) == 0 {
		seen := &list{}
		_, err := Read(dir, seen)
		must(t, err)
		for i, item := range seen.items {
			if item != fmt.Sprint(i) {
				t.Fatalf("item %d is %q", i, item)
			}
		}
	}
	must(t, <-done)
}

func FuzzParse(f *testing.F) {
	j := newJournal(nil, 0, 7)
	j.record().Text("one")
	j.seal()
	f.Add(j.pending.Data)
	f.Add(Snapshot{{"items", 1, []byte{0}}}.Marshal())
	f.Fuzz(func(t *testing.T, data []byte) {
		if j, err := parseJournal(data); err == nil && j.size+j.torn != int64(len(data)) {
			t.Errorf("%d sound and %d torn bytes of %d", j.size, j.torn, len(data))
		}
		if snapshot, err := Unmarshal(data); err == nil && len(snapshot.Marshal()) > len(data) {
			t.Error("a snapshot grew")
		}
	})
}
