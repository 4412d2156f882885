package records

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// describe gives each good record as it is, and each bad one as "!" and its error.
func describe(r io.Reader, opts Options) []string {
	var got []string
	for record := range Read(r, opts) {
		if record.Err != nil {
			got = append(got, "!"+record.Err.Error())
		} else {
			got = append(got, string(record.Data))
		}
	}
	return got
}

// expect compares good records exactly and errors by their start.
func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w string) bool { return g == w || w[0] == '!' && strings.HasPrefix(g, w) }) {
		t.Errorf("got  %.300q\nwant %.300q", got, want)
	}
}

func TestTicketCases(t *testing.T) {
	const dir = "../../testdata/cases"
	raw, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected struct {
		Tickets map[string]struct {
			Good     int
			BadLines []int `json:"bad_lines"`
			First    map[string]any
		}
	}
	if err := json.Unmarshal(raw, &expected); err != nil || len(expected.Tickets) == 0 {
		t.Fatal("no cases: ", err)
	}
	for name, want := range expected.Tickets {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		for how, records := range map[string][]Record{
			"file": slices.Collect(ReadFile(filepath.Join(dir, name), Options{})),
			"pipe": slices.Collect(Read(bytes.NewReader(content), Options{})),
		} {
			var good []Record
			var badLines []int
			for _, r := range records {
				if r.Err != nil {
					badLines = append(badLines, r.Line)
				} else {
					good = append(good, r)
				}
			}
			if len(good) != want.Good || !slices.Equal(badLines, want.BadLines) {
				t.Fatalf("%s as a %s: %d good, bad lines %v; want %d, %v", name, how, len(good), badLines, want.Good, want.BadLines)
			}
			var first map[string]any
			if err := json.Unmarshal(good[0].Data, &first); err != nil || !reflect.DeepEqual(first, want.First) {
				t.Errorf("%s as a %s: first record is %s, want %v", name, how, good[0].Data, want.First)
			}
		}
	}
}

var examples = []struct {
	what, name, text string
	want             []string
}{
	{"empty", "a.csv", "", nil},
	{"line ends", "", "a\r\nb\rc\n \n  d ", []string{"a", "b", "c", "  d"}},
	{"log in brackets", "", "[INFO] up\n[1, 2]\n", []string{"[INFO] up", "[1, 2]"}},
	{"log in braces", "", "{main} up\n{}\n", []string{"{main} up", "{}"}},
	{"log with commas", "", "INFO,db,up\nWARN,db,slow\n", []string{"INFO,db,up", "WARN,db,slow"}},
	{"log with a column's name", "", "10:01 sent,message,ok\n10:02 sent,mail,ok\n", []string{"10:01 sent,message,ok", "10:02 sent,mail,ok"}},
	{"prose with a column's name", "", "I cannot edit the subject, body, or footer\n", []string{"I cannot edit the subject, body, or footer"}},
	{"short prose with a column's name", "", "Wrong title, description, price\n", []string{"Wrong title, description, price"}},
	{"mixed log", "a.log", "{\"a\":1}\npanic\n{\"a\":\n", []string{`{"a":1}`, "panic", "!a.log:3: broken JSON"}},
	{"JSON Lines", "", "// note\n{\"a\":1},\n[1]\n\uFEFF{}\n", []string{`{"a":1}`, "!line 3: the record is not a JSON object", "{}"}},
	{"comma after the last item", "", `{"a":",}",}`, []string{`{"a":",}"}`}},
	{"broken first line", "a.jsonl", "{\"a\":1,\n{\"a\":2}\n", []string{"!a.jsonl:1: broken JSON", `{"a":2}`}},
	{"array", "", `[{"a":"}\""},{"a":[{"b":{}}]}]`, []string{`{"a":"}\""}`, `{"a":[{"b":{}}]}`}},
	{"empty array", "", "[ ]\n", nil},
	{"indented array", "", "```json\n[\n {\n \"a\": 1,\n },\n]\n```\n", []string{`{"a":1}`}},
	{"indented objects", "", "{\n \"a\": 1\n}\n{\n \"a\": 2\n}\n", []string{`{"a":1}`, `{"a":2}`}},
	{"broken items", "a.json", "[{\"a\":\"cut\n,{\"a\":2},\n7,{\"a\":3,\n{\"a\":4}]", []string{
		"!a.json:1: broken JSON", `{"a":2}`, "!a.json:3: the record is not", "!a.json:3: broken JSON", `{"a":4}`}},
	{"cut array", "a.json", `[{"a":1},`, []string{`{"a":1}`, "!a.json:1: the JSON array has no closing"}},
	{"deep nesting", "a.jsonl", `{"a":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + "}", []string{"!a.jsonl:1: broken JSON"}},
	{"sep line", "", "sep=;\na,b;c\n1,2;3\n", []string{`{"a,b":"1,2","c":"3"}`}},
	{"Excel's Unicode text", "a.txt", "\xff\xfei\x00d\x00\t\x00b\x00\n\x001\x00\t\x00\xe9\x00", []string{`{"id":"1","b":"é"}`}},
	{"unknown names", "A.CSV", "Nr;Anliegen\n1;kalt, nass\n2;laut, eng\n", []string{`{"Nr":"1","Anliegen":"kalt, nass"}`, `{"Nr":"2","Anliegen":"laut, eng"}`}},
	{"padded title", "a.csv", "Report,,\n,,\nGroup,,More\na,b,c\n1,2,3\n", []string{`{"a":"1","b":"2","c":"3"}`}},
	{"export details", "a.csv", "# By: Ann\nDate,today\na,b,c\n1,2,3\n", []string{`{"a":"1","b":"2","c":"3"}`}},
	{"export details as wide as the table", "a.csv", "Report,Open\nDate,today\n\nid,subject\n1,lid\n", []string{`{"id":"1","subject":"lid"}`}},
	{"title above one column", "a.csv", "Open tickets\n\nsubject\nlid\n", []string{`{"subject":"lid"}`}},
	{"German header", "a.txt", "Nr\tBetreff\n1\tDeckel\n", []string{`{"Nr":"1","Betreff":"Deckel"}`}},
	{"separator after one row", "a.csv", "id,body,note\n1,a, b,\n2,b,\n", []string{"!a.csv:2: the row has 4", `{"id":"2","body":"b","note":""}`}},
	{"separator after the header", "a.csv", "id,body,\n1,a\n2\n", []string{`{"id":"1","body":"a"}`, "!a.csv:3: the row has 1 cell"}},
	{"unnamed columns", "a.csv", ",a,b,\n0,x,y,\n1,x,y,\n", []string{`{"column_1":"0","a":"x","b":"y"}`, `{"column_1":"1","a":"x","b":"y"}`}},
	{"wide row is no header", "a.csv", "a,b\nx,y\nx,y,z\nx,y\n", []string{`{"a":"x","b":"y"}`, "!a.csv:3: the row has 3 cells, but the header on line 1 has 2", `{"a":"x","b":"y"}`}},
	{"one column", "a.csv", "text\nslow, very\n\"a, b\"\n", []string{`{"text":"slow, very"}`, `{"text":"a, b"}`}},
	{"spaces", "a.csv", "id , body\n 1 , \" a,b\" \n", []string{`{"id":"1","body":" a,b"}`}},
	{"quotes as text", "a.tsv", "id\tbody\n1\t5\" disk\n2\t\"Save\" is grey\n", []string{`{"id":"1","body":"5\" disk"}`, `{"id":"2","body":"\"Save\" is grey"}`}},
	{"stray quote", "a.csv", "id,body\n1,\"cut\n2,ok\n3,\"a\nb\"\n4,\"cut\n5,ok", []string{
		"!a.csv:2: a cell opens", `{"id":"2","body":"ok"}`, `{"id":"3","body":"a\nb"}`, "!a.csv:6: a cell opens", `{"id":"5","body":"ok"}`}},
	{"concatenated exports", "a.csv", "id,body\n1,a\n\uFEFFid,body\n2,b\n", []string{`{"id":"1","body":"a"}`, `{"id":"2","body":"b"}`}},
	{"legacy bytes", "a.csv", "id,body\n1,caf\xe9\n2,tea\n", []string{"!a.csv:2: " + errNotUTF8.Error(), `{"id":"2","body":"tea"}`}},
	{"UTF-16 without a mark", "", "u\x00p\x00", []string{"!line 1: " + errWideText.Error()}},
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		t.Run(e.what, func(t *testing.T) {
			expect(t, describe(strings.NewReader(e.text), Options{Name: e.name}), e.want...)
			expect(t, describe(iotest.OneByteReader(strings.NewReader(e.text)), Options{Name: e.name}), e.want...)
		})
	}
}

func TestEncoding(t *testing.T) {
	for _, c := range []struct{ label, text, want string }{
		{"windows-1252", "caf\xe9", "café"},
		{"windows-1252", "\uFEFFcafé", "café"},
		{"utf-16le", "u\x00p\x00", "up"},
		{"shift_jis", "abc\x81", "!line 1: " + errWrongEncoding.Error()},
		{"UTF-8", "a \uFFFD", "a \uFFFD"},
	} {
		enc, err := ParseEncoding(c.label)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, describe(strings.NewReader(c.text), Options{Encoding: enc}), c.want)
	}
}

func TestLongRecords(t *testing.T) {
	long, tooLong := strings.Repeat("x", MaxBytes), strings.Repeat("x", MaxBytes+1)
	const refusal = ": the record is longer than the limit of 16 MiB"
	expect(t, describe(strings.NewReader(long+"\n"+tooLong+"\nend"), Options{}), long, "!line 2"+refusal, "end")
	expect(t, describe(strings.NewReader("id,body\n1,"+tooLong+"\n2,b"), Options{}), "!line 2"+refusal, `{"id":"2","body":"b"}`)
	expect(t, describe(strings.NewReader(`[{"a":"`+tooLong+`"},{"a":2}]`), Options{}), "!line 1"+refusal, `{"a":2}`)
}

func TestGzip(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, "a,b\n1,2\n3,4")
	w.Close()
	opts := Options{Name: "a.csv.gz"}
	expect(t, describe(bytes.NewReader(packed.Bytes()), opts), `{"a":"1","b":"2"}`, `{"a":"3","b":"4"}`)
	expect(t, describe(bytes.NewReader(packed.Bytes()[:packed.Len()-4]), opts), `{"a":"1","b":"2"}`, "!a.csv.gz:3: reading stopped: unexpected EOF")
}

func TestMissingFile(t *testing.T) {
	got := slices.Collect(ReadFile(filepath.Join(t.TempDir(), "none.csv"), Options{}))
	if len(got) != 1 || !errors.Is(got[0].Err, os.ErrNotExist) {
		t.Errorf("got %v", got)
	}
}

func TestBatcherDoesNotWaitOnAQuietPipe(t *testing.T) {
	for _, writes := range [][]string{
		{"[INFO] up\n", "down\r"},
		{"{\"a\":1}\n", "{\"a\":2}\n{\"a\""},
		{"id,body\n1,a\n", "2,\"b\nc\"\n"},
		{"[\n{\"a\":1}", ",{\"a\":2}"},
	} {
		r, w := io.Pipe()
		b := NewBatcher(r, Options{})
		for _, text := range writes {
			go fmt.Fprint(w, text)
			if batch, err := b.Next(t.Context()); err != nil || len(batch) != 1 || batch[0].Err != nil {
				t.Fatalf("after %q: %v, %v", text, batch, err)
			}
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := b.Next(cancelled); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled wait gave %v", err)
		}
		b.Close()
		w.Close()
	}
}

func TestRecordsAllocateNothingOfTheirOwn(t *testing.T) {
	const n = 50000
	for _, text := range []string{
		strings.Repeat("the printer is on fire\n", n),
		strings.Repeat(`{"body":"the printer is on fire"}`+"\n", n),
		"id,body\n" + strings.Repeat("1,\"the printer, again\"\n", n),
	} {
		allocs := testing.AllocsPerRun(1, func() { count(strings.NewReader(text)) })
		if allocs > n/20 {
			t.Errorf("%.0f allocations for %d records like %.30q", allocs, n, text)
		}
	}
}

func count(r io.Reader) (good int) {
	for record := range Read(r, Options{}) {
		if record.Err == nil {
			good++
		}
	}
	return good
}
