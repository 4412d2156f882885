package mbox

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const envelope = "From ann@example.com Tue Mar 11 10:00:00 2025\n"

func readAll(t *testing.T, source io.Reader, maxSize int) (messages []Message) {
	for reader := NewReader(source, maxSize); ; {
		message, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return messages
		}
		require.NoError(t, err)
		messages = append(messages, message)
	}
}

func TestSplits(t *testing.T) {
	const a, b = "Subject: a\n\none\n", "Subject: b\n\ntwo\n"
	longLine := strings.Repeat("x", bufferSize) + envelope + "To: x\n"
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"empty":             {"\n", nil},
		"plain":             {envelope + a + "\n" + envelope + b + "\n", []string{a, b}},
		"no blank line":     {envelope + a + envelope + b, []string{a, b}},
		"byte order mark":   {"\ufeff" + envelope + a, []string{a}},
		"no first envelope": {a + "\n" + envelope + b, []string{a, b}},
		"Thunderbird":       {"From - Tue Mar 11 10:00:00 2025\n" + a + "\nFrom \n" + b, []string{a, b}},
		"Takeout":           {envelope + a + "\nFrom 17@xxx Tue Mar 11 10:00:00 +0000 2025\n" + b, []string{a, b}},
		"escapes":           {envelope + a + ">From x\n>>From y\n> From z\n", []string{a + "From x\n>From y\n> From z\n"}},
		"sentence":          {envelope + a + "\nFrom what I see\nNote: x\n", []string{a + "\nFrom what I see\nNote: x\n"}},
		"sentence with a date": {
			envelope + a + "\nFrom Mar 3 at 10:00 on\nError: x\n", []string{a + "\nFrom Mar 3 at 10:00 on\nError: x\n"},
		},
		"no header follows": {envelope + a + envelope + "text\n", []string{a + envelope + "text\n"}},
		"long line":         {envelope + a + longLine, []string{a + longLine}},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			file := strings.NewReader(strings.ReplaceAll(c.file, "\n", lineEnd))
			var got []string
			for _, message := range readAll(t, iotest.HalfReader(file), 1<<20) {
				got = append(got, strings.ReplaceAll(string(message.Data), lineEnd, "\n"))
			}
			assert.Equal(t, c.want, got, name)
		}
	}
}

func TestGoesOnAfterAnOversizedMessage(t *testing.T) {
	file := envelope + "To: a\n\n" + strings.Repeat("x", 100) + "\n\n" + envelope + "To: b\n"
	assert.Equal(t, []Message{{Line: 1, TooLarge: true}, {Line: 6, Data: []byte("To: b\n")}},
		readAll(t, strings.NewReader(file), 50))
}

func TestReportsAReadError(t *testing.T) {
	source := io.MultiReader(strings.NewReader(envelope+"To: a\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	_, err := NewReader(source, 50).Next()
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

// FuzzRoundTrip writes a body as mboxrd does and expects it back.
func FuzzRoundTrip(f *testing.F) {
	f.Add("text\n\n" + envelope + "To: x\n>From y")
	f.Fuzz(func(t *testing.T, body string) {
		readAll(t, strings.NewReader(body), 64)

		want := "To: a\n\n" + body + "\n"
		file := envelope
		for line := range strings.Lines(want) {
			if strings.HasPrefix(strings.TrimLeft(line, ">"), "From ") {
				file += ">"
			}
			file += line
		}
		got := readAll(t, strings.NewReader(file+"\n"+file+"\n"), 1<<30)
		require.Len(t, got, 2)
		require.Equal(t, want, string(got[0].Data))
		require.Equal(t, want, string(got[1].Data))
	})
}

// endless repeats a text.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

// BenchmarkGigabyte reads a 1 GiB file and reports the largest heap it saw.
func BenchmarkGigabyte(b *testing.B) {
	one := envelope + "Subject: a\n\n" + strings.Repeat(strings.Repeat("word ", 14)+"\n", 100) + "\n"
	count := 1<<30/len(one) + 1
	b.SetBytes(int64(count * len(one)))
	var peak uint64
	for b.Loop() {
		reader := NewReader(io.LimitReader(&endless{text: one}, int64(count*len(one))), 1<<20)
		for i := range count {
			if _, err := reader.Next(); err != nil {
				b.Fatal(err)
			}
			if i%1000 == 0 {
				var stats runtime.MemStats
				runtime.ReadMemStats(&stats)
				peak = max(peak, stats.HeapInuse)
			}
		}
		_, err := reader.Next()
		require.ErrorIs(b, err, io.EOF)
	}
	b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
}
