package eval

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/vector"
)

func TestPoints(t *testing.T) {
	labels := strings.Split("aabbcab", "")
	for _, c := range []struct {
		count, step int
		want        []Point
	}{
		{2, 2, []Point{{2, 1}, {4, 2}}},
		{30, 3, []Point{{3, 2}, {6, 3}, {7, 3}}},
		{3, 1, []Point{{2, 1}, {3, 2}}},
		{2, 0, []Point{{3, 2}, {7, 3}}},
	} {
		if got := Points(labels, c.count, c.step); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%d points, step %d: got %v, want %v", c.count, c.step, got, c.want)
		}
	}
}

// streamOf reads lines of a label, a colon and a text.
func streamOf(lines ...string) (stream []model.Message, labels []string) {
	for _, line := range lines {
		label, body, _ := strings.Cut(line, ":")
		stream, labels = append(stream, model.Message{Body: []byte(body), Learn: true}), append(labels, label)
	}
	return stream, labels
}

func meanARI(t *testing.T, method Method, lines ...string) float64 {
	t.Helper()
	stream, labels := streamOf(lines...)
	series, err := Run(method, stream, labels, Points(labels, DefaultPoints, 3))
	if err != nil {
		t.Fatal(err)
	}
	return series.Mean()[AdjustedRand]
}

func TestEveryMethodFindsPlainSubjects(t *testing.T) {
	settings, err := model.Defaults("default")
	if err != nil {
		t.Fatal(err)
	}
	methods := map[string]Method{"topic graph": TopicGraph(settings)}
	for i := range 4 {
		p := Paper{Text: text.Options{Language: "english"}, Threshold: 0.12, TextRank: i&1 != 0, Communities: i&2 != 0}
		methods[fmt.Sprintf("%+v", p)] = p.Cluster
	}
	for name, method := range methods {
		ari := meanARI(t, method, "a:receipt printer jam", "b:late parcel delivery", "a:printer jam today",
			"c:the", "b:parcel delivery date", "d:and", "a:receipt printer paper jam")
		if ari != 1 {
			t.Errorf("%s: ARI is %v, want 1", name, ari)
		}
	}
}

func TestUnknownWordsFallBackOnTFIDFButNotUnderTextRank(t *testing.T) {
	table, err := vector.Read(strings.NewReader("the 0 0 90\nrefund 1 0 0\nreimbursement 1 0.1 0\nparcel 0 1 0\n"))
	if err != nil {
		t.Fatal(err)
	}
	stream, _ := streamOf(":refund", ":zzz", ":parcel", ":reimbursement", ":zzz")
	for textRank, want := range map[bool][]int{false: {0, 1, 2, 0, 1}, true: {0, 1, 2, 0, 3}} {
		p := Paper{Text: text.Options{Language: "english"}, Vectors: table, Threshold: 0.6, TextRank: textRank, Communities: true}
		if got, err := p.Cluster(stream, []Point{{Documents: 5}}); err != nil || !reflect.DeepEqual(got[0], want) {
			t.Errorf("TextRank %t: got %v, %v; want %v", textRank, got, err, want)
		}
	}
}

func TestTuneKeepsTheCurrentThresholdOnATie(t *testing.T) {
	for peak, want := range map[float64]float64{0.31: 0.3, math.NaN(): 0.11} {
		got, err := Tune(0.11, func(threshold float64) (Series, error) {
			if math.IsNaN(peak) {
				return Series{{}}, nil
			}
			return Series{{BCubedF1: 1 - math.Abs(threshold-peak)}}, nil
		})
		if err != nil || got != want {
			t.Errorf("peak at %v: got %v, %v; want %v", peak, got, err, want)
		}
	}
}
