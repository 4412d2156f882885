package records

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzRead checks the package's guarantees on any bytes, in every format.
func FuzzRead(f *testing.F) {
	for _, e := range examples {
		if len(e.text) < 1000 {
			f.Add([]byte(e.text))
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, format := range []Format{Auto, Lines, JSON, CSV} {
			line := 1
			for _, r := range slices.Collect(Read(bytes.NewReader(text), Options{Format: format})) {
				if r.Line < line {
					t.Fatalf("%s: line %d after line %d", format, r.Line, line)
				}
				line = r.Line
				if r.Err != nil {
					continue
				}
				if len(r.Data) == 0 || !utf8.Valid(r.Data) || bytes.ContainsAny(r.Data, "\r\n") || r.Object && !json.Valid(r.Data) {
					t.Fatalf("%s: %q passed as good", format, r.Data)
				}
			}
		}
	})
}

// FuzzTableRoundTrip reads back what encoding/csv wrote.
func FuzzTableRoundTrip(f *testing.F) {
	f.Add("plain", "a \"b\",\nc;\t\\ and more than eight bytes\x01", uint8(0))
	f.Add("\"", "", uint8(2))
	f.Fuzz(func(t *testing.T, subject, body string, separator uint8) {
		for _, cell := range []string{subject, body} {
			if !utf8.ValidString(cell) || strings.ContainsAny(cell, "\r\x00") || strings.TrimRight(cell, " \t") != cell {
				t.Skip("changed on purpose")
			}
		}
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma = rune(",;\t|"[separator%4])
		if err := w.WriteAll([][]string{{"id", "subject", "body"}, {"1", subject, body}, {"1", subject, body}}); err != nil {
			t.Fatal(err)
		}
		records := slices.Collect(Read(&text, Options{Format: CSV}))
		if len(records) != 2 {
			t.Fatalf("%d records", len(records))
		}
		for _, r := range records {
			var got map[string]string
			if json.Unmarshal(r.Data, &got) != nil || !maps.Equal(got, map[string]string{"id": "1", "subject": subject, "body": body}) {
				t.Fatalf("got %q, %v", r.Data, r.Err)
			}
		}
	})
}
