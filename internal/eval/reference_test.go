package eval

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// reference holds another program's answers; the scripts in testdata write them.
type reference struct {
	Agreement []struct {
		Classes, Clusters []int
		Scores            map[string]float64
	}
	Linkage []struct {
		K         int
		Distances []float64 // The upper triangle, row by row.
		Clusters  []int
	}
	SignedRank []struct {
		A, B []float64
		P    float64
	} `json:"signed_rank"`
}

func readReference(t *testing.T, name string) (r reference) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil || len(r.Agreement) == 0 || len(r.Linkage) == 0 {
		t.Fatalf("%s has no cases: %v", name, err)
	}
	return r
}

func TestAgreementMatchesClusterRAndScikitLearn(t *testing.T) {
	var checked [MeasureCount]bool
	for name, tolerance := range map[string]float64{"r.json": 0.51e-4, "python.json": 1e-12} {
		for i, c := range readReference(t, name).Agreement {
			for m, got := range Agreement(c.Classes, c.Clusters) {
				want, defined := c.Scores[Measure(m).String()]
				checked[m] = checked[m] || defined
				if math.IsNaN(got) || math.IsInf(got, 0) || defined && math.Abs(got-want) > tolerance {
					t.Errorf("%s case %d: %v = %v, want %v", name, i, Measure(m), got, want)
				}
			}
		}
	}
	if m := slices.Index(checked[:], false); m >= 0 {
		t.Errorf("no reference covers %v", Measure(m))
	}
}

func TestCompleteLinkageMatchesHclustAndSciPy(t *testing.T) {
	for _, name := range []string{"r.json", "python.json"} {
		for i, c := range readReference(t, name).Linkage {
			n := len(c.Clusters)
			got := CompleteLinkage(n, c.K, func(i, j int) float64 { return c.Distances[i*n-i*(i+1)/2+j-i-1] })
			if !slices.Equal(got, c.Clusters) {
				t.Errorf("%s case %d:\n got %v\nwant %v", name, i, got, c.Clusters)
			}
		}
	}
}

func TestSignedRankMatchesSciPy(t *testing.T) {
	cases := readReference(t, "python.json").SignedRank
	for i, c := range cases {
		if got := SignedRank(c.A, c.B); !(math.Abs(got-c.P) <= 1e-9*c.P) {
			t.Errorf("case %d: p = %v, want %v", i, got, c.P)
		}
	}
	if p := SignedRank(cases[0].A, cases[0].A); p != 1 {
		t.Errorf("equal samples: p = %v, want 1", p)
	}
}
