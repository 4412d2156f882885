package records

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
)

const benchRows = 20000

func benchmark(b *testing.B, name string, text []byte, read func([]byte) int) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			if n := read(text); n != benchRows {
				b.Fatalf("%d records", n)
			}
		}
	})
}

func readRecords(text []byte) int { return count(bytes.NewReader(text)) }

func readStandardCSV(text []byte) (rows int) {
	for r := csv.NewReader(bytes.NewReader(text)); ; rows++ {
		if _, err := r.Read(); err != nil {
			return rows - 1
		}
	}
}

// BenchmarkCSV compares making JSON objects of the rows with encoding/csv only splitting them.
func BenchmarkCSV(b *testing.B) {
	const paragraph = "Since Monday the export stops halfway, and the page says \"\"try later\"\". We need it for the audit at the end of this week.\n"
	for name, body := range map[string]string{"short": "The export stops halfway", "long": `"` + strings.Repeat(paragraph, 8) + `"`} {
		text := []byte("id,created,customer,subject,body\n")
		for i := range benchRows {
			text = fmt.Appendf(text, "%d,2025-03-10 09:15,ana@example.com,Export fails,%s\n", i, body)
		}
		benchmark(b, name+"/records", text, readRecords)
		benchmark(b, name+"/encoding_csv", text, readStandardCSV)
	}
}

func BenchmarkLines(b *testing.B) {
	const text = "I was charged twice for my March invoice, please refund one payment"
	benchmark(b, "text", bytes.Repeat([]byte(text+"\n"), benchRows), readRecords)
	benchmark(b, "json", bytes.Repeat([]byte(`{"id":1041,"text":"`+text+"\"}\n"), benchRows), readRecords)
}
