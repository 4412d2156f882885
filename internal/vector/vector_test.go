package vector

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

// lookup returns a word's vector as the file gave it, or nil.
func (t *Table) lookup(word string) []float32 {
	if rank, ok := t.ranks[word]; ok {
		return t.row(int(rank))
	}
	return nil
}

func mustRead(t testing.TB, content string) *Table {
	t.Helper()
	table, err := Read(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestReadAcceptsEachFormat(t *testing.T) {
	for name, content := range map[string]string{
		"GloVe":              "cat 1 -2.5 3e-2\ndog 4 5 6\n",
		"fastText":           "2 3\ncat 1 -2.5 3e-2 \ndog 4 5 6 \n",
		"shortened by head":  "2000000 3\ncat 1 -2.5 0.03\ndog 4 5 6",
		"saved on Windows":   "\ufeff2 3\r\ncat 1 -2.5 0.03\r\n\r\ndog 4 5 6\r\n",
		"tabs":               "cat\t1\t-2.5  0.03\ndog\t4 5 6\n",
		"cased":              "Cat 1 -2.5 0.03\ncat 9 9 9\ndog 4 5 6\nDOG 9 9 9\n",
		"a word with spaces": "cat 1 -2.5 0.03\n. . . 7 8 9\ndog 4 5 6\n",
	} {
		table := mustRead(t, content)
		cat, dog := table.lookup("cat"), table.lookup("dog")
		if table.Len() != 2 || !slices.Equal(cat, []float32{1, -2.5, 0.03}) || !slices.Equal(dog, []float32{4, 5, 6}) || table.lookup("eel") != nil {
			t.Errorf("%s: %d words, cat %v, dog %v", name, table.Len(), cat, dog)
		}
	}
}

func TestReadNamesTheFault(t *testing.T) {
	for content, want := range map[string]string{
		"":                           "no word vectors",
		"5 3\n":                      "no word vectors",
		"cat 1 2\ndog 1\n":           `line 2: word "dog" has 1 numbers, but the file's dimension is 2`,
		"1 2\ncat 1 2 3\n":           `line 2: word "cat" has 3 numbers`,
		"cat 1 2\n\ndog 1 NaN\n":     `line 3: word "dog": "NaN" is not a finite number`,
		"cat 1 1e30\n":               "not a finite number",
		"1 2\ncat \x00\x00\x80?\n":   "not a binary model",
		"1 99999\n":                  "2 to 8192 are allowed",
		"cat,1,2\n":                  "separated by spaces",
		strings.Repeat("x", maxLine): "line 1: bufio.Scanner: token too long",
	} {
		if _, err := Read(strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", content, err, want)
		}
	}
}

func numberedWords(words, dimension int) string {
	var content strings.Builder
	for word := range words {
		fmt.Fprintf(&content, "w%d %d%s\n", word, word, strings.Repeat(" -0.12345", dimension-1))
	}
	return content.String()
}

func TestLoadSharesATableUntilItsFileChanges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "words.vec.gz")
	write := func(words, cut int) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		fmt.Fprint(w, numberedWords(words, 4))
		w.Close()
		if err := os.WriteFile(path, packed.Bytes()[:packed.Len()-cut], 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(3000, 0)
	first, err := Load(path)
	if err != nil || first.lookup("w2999")[0] != 2999 {
		t.Fatal(err)
	}
	if second, _ := Load(path); second != first {
		t.Error("the file was read twice")
	}
	write(10, 0)
	if changed, err := Load(path); err != nil || changed.Len() != 10 || first.Len() != 3000 {
		t.Errorf("the changed file was not read: %v", err)
	}
	write(3000, 500)
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "unexpected EOF") || !strings.Contains(err.Error(), path) {
		t.Errorf("a cut download gave %v", err)
	}
}

func TestMeanTellsSubjectsApart(t *testing.T) {
	// The first axis is what all words share; plain cosines are all over 0.98.
	table := mustRead(t, "cat 9 1 0\ndog 9 1 0.1\ninvoice 9 0 1\nrefund 9 0.1 1\n")
	analyzer, err := text.NewAnalyzer(text.Options{Language: "english"})
	if err != nil {
		t.Fatal(err)
	}
	var doc text.Document
	mean := func(message string) []float32 {
		if err := analyzer.Analyze(&doc, nil, []byte(message)); err != nil {
			t.Fatal(err)
		}
		return table.Mean(nil, &doc)
	}
	if unknown := mean("the zebra"); len(unknown) != 0 {
		t.Errorf("unknown words gave %v", unknown)
	}
	cats, dog, bill := mean("my cats"), mean("a dog"), mean("refund this invoice")
	if near, far := Dot(cats, dog), Dot(cats, bill); near < 0.9 || far > 0 {
		t.Errorf("cats to dog %v, cats to bill %v", near, far)
	}
	if n := testing.AllocsPerRun(10, func() { table.Mean(bill, &doc) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestArithmeticMatchesPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 130 {
		x, y := make([]float32, n), make([]float32, n)
		var dot float64
		for i := range x {
			x[i], y[i] = random.Float32()-0.5, random.Float32()-0.5
			dot += float64(x[i]) * float64(y[i])
		}
		if got := Dot(x, y); math.Abs(float64(got)-dot) > 1e-5 {
			t.Errorf("length %d: dot %v, want %v", n, got, dot)
		}
		sum := slices.Clone(y)
		AddScaled(sum, 2, x)
		for i := range sum {
			if sum[i] != y[i]+2*x[i] {
				t.Fatalf("length %d: sum[%d] is %v", n, i, sum[i])
			}
		}
		if ok := Normalize(x); ok != (n > 0) || ok && math.Abs(float64(Dot(x, x))-1) > 1e-5 {
			t.Errorf("length %d: normalised %v to %v", n, ok, Dot(x, x))
		}
	}
	if Normalize([]float32{0, 0}) || Normalize([]float32{1, float32(math.NaN())}) || Normalize([]float32{1, float32(math.Inf(1))}) {
		t.Error("normalised a vector without a direction")
	}
}

func FuzzRead(f *testing.F) {
	f.Add("2 3\ncat 1 2 3\ndog 4 5 6\n")
	f.Add("\ufeffcat\t1e3 -.5\r\n. . 1 2\n 3 4")
	f.Fuzz(func(t *testing.T, content string) {
		table, err := Read(strings.NewReader(content))
		if err != nil {
			return
		}
		for word := range table.ranks {
			v := table.lookup(word)
			if dot := float64(Dot(v, table.common)); len(v) != table.Dimension() || math.IsNaN(dot) || math.IsInf(dot, 0) {
				t.Fatalf("%q is %v", word, v)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	content := numberedWords(10_000, 100)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		if n := mustRead(b, content).Len(); n != 10_000 {
			b.Fatalf("%d words", n)
		}
	}
}
