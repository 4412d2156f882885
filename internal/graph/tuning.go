package graph

import (
	"fmt"

	"github.com/benthos-topics/benthos-topics/internal/lexicon"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A Tuning is a preset with the settings that a user may change, also between runs.
type Tuning struct {
	Preset     string
	Threshold  float64 // the paper's τ
	Alpha      float64
	Beta       float64 // of equation 4; 0 means 1 - similarity, which is equation 5
	MaxNodes   int
	MaxLexicon int
	Keywords   int

	Edges             EdgeScheme
	MergeThreshold    float64 // 0 for no merges
	SharedNeighbours  int     // that let two topics merge a little under the threshold; 0 for never
	SplitThreshold    float64 // 0 for no splits
	ThemeResolution   float64
	Learners          int  // the most nodes that learn from one message
	AdaptiveThreshold bool // a node asks more of a newcomer the closer its members are
	AdaptiveAlpha     bool
}

// rules are the settings that come with a preset.
type rules struct {
	style     text.Style
	weighting lexicon.Weighting

	blend        bool    // a node is equation 4's moving average, not the sum of its messages
	adaptive     bool    // see score.go
	templates    bool    // a node prefers lines of as many words as its first
	maxTerms     int     // of a node; 0 for no limit
	lastingClaim bool    // a large node is reset later than a small one
	counterFade  float64 // of the lexicon's counters, at each pruning
}

type preset struct {
	Tuning
	rules
}

var presets = map[string]preset{
	"default": {
		Tuning{
			Threshold: 0.115, Alpha: 1e-4, Edges: LazyEdges, MaxNodes: 500,
			MergeThreshold: 0.33, SplitThreshold: 0.3, AdaptiveAlpha: true,
		},
		rules{
			style: text.Prose, weighting: lexicon.Weighting{Unbiased: true, MaxDF: 0.9, Learned: true},
			adaptive: true, maxTerms: 400, lastingClaim: true, counterFade: 0.9,
		},
	},
	"paper": {
		Tuning{Threshold: 0.1, Alpha: 0.1, Edges: RowEdges, MaxNodes: 200},
		rules{style: text.Letters, weighting: lexicon.Weighting{MaxDF: 1 - 1e-12}, blend: true, counterFade: 1},
	},
	"logs": {
		Tuning{Threshold: 0.74, Alpha: 1e-4, Edges: LazyEdges, MaxNodes: 500},
		rules{
			style: text.Log, weighting: lexicon.Weighting{Flat: true, MaxDF: 0.9},
			templates: true, maxTerms: 300, lastingClaim: true, counterFade: 0.9,
		},
	},
}

// Preset returns the tuning that a preset stands for.
func Preset(name string) (Tuning, error) {
	p, known := presets[name]
	if !known {
		return Tuning{}, fmt.Errorf("preset is %q; it must be default, paper or logs", name)
	}
	p.Preset, p.MaxLexicon, p.Keywords, p.ThemeResolution, p.Learners = name, 50_000, 6, 1, 1
	return p.Tuning, nil
}

// Style returns the kind of text analysis that the preset expects.
func (t Tuning) Style() text.Style { return presets[t.Preset].style }

func (t Tuning) weighting() lexicon.Weighting {
	w := presets[t.Preset].rules.weighting
	w.Alpha, w.AdaptiveAlpha = t.Alpha, t.AdaptiveAlpha
	return w
}

// A Range is what a numeric setting allows, both ends included.
type Range struct {
	Min, Max float64
}

// Ranges holds the range of each numeric setting, by its name in YAML.
var Ranges = map[string]Range{
	"threshold":   {0, 1},
	"alpha":       {1e-9, 0.9},
	"beta":        {0, 1},
	"max_nodes":   {1, 100_000},
	"max_lexicon": {10, 10_000_000},
	"keywords":    {1, 50},

	"merge_threshold":  {0, 1},
	"shared_neighbors": {0, neighbourhood},
	"split_threshold":  {0, 1},
	"theme_resolution": {0.01, 100},
	"learners":         {1, MaxLearners},
}

// Check returns an error that names the first setting out of its range.
func (t Tuning) Check() error {
	if _, err := Preset(t.Preset); err != nil {
		return err
	}
	for _, setting := range []struct {
		name  string
		value float64
	}{
		{"threshold", t.Threshold}, {"alpha", t.Alpha}, {"beta", t.Beta},
		{"max_nodes", float64(t.MaxNodes)}, {"max_lexicon", float64(t.MaxLexicon)}, {"keywords", float64(t.Keywords)},
		{"merge_threshold", t.MergeThreshold}, {"shared_neighbors", float64(t.SharedNeighbours)}, {"split_threshold", t.SplitThreshold},
		{"theme_resolution", t.ThemeResolution}, {"learners", float64(t.Learners)},
	} {
		if err := Ranges[setting.name].Check(setting.name, setting.value); err != nil {
			return err
		}
	}
	if t.Edges != LazyEdges && t.Edges != RowEdges && t.Edges != FullEdges {
		return fmt.Errorf("edges is %q; it must be lazy, row or full", t.Edges)
	}
	return nil
}

// Check returns an error with the setting's name, its value and the range, unless the value is in range.
func (r Range) Check(name string, value float64) error {
	if value >= r.Min && value <= r.Max {
		return nil
	}
	return fmt.Errorf("%s is %.10g; it must be %v", name, value, r)
}

func (r Range) String() string { return fmt.Sprintf("from %.10g to %.10g", r.Min, r.Max) }

// Encode writes t.
func (t Tuning) Encode(w *wire.Writer) {
	w.Text(t.Preset)
	w.Float(t.Threshold)
	w.Float(t.Alpha)
	w.Float(t.Beta)
	w.Count(t.MaxNodes)
	w.Count(t.MaxLexicon)
	w.Count(t.Keywords)
	w.Text(string(t.Edges))
	w.Float(t.MergeThreshold)
	w.Count(t.SharedNeighbours)
	w.Float(t.SplitThreshold)
	w.Float(t.ThemeResolution)
	w.Count(t.Learners)
	w.Bool(t.AdaptiveThreshold)
	w.Bool(t.AdaptiveAlpha)
}

// DecodeTuning reads what [Tuning.Encode] wrote.
func DecodeTuning(r *wire.Reader) Tuning {
	t := Tuning{
		Preset: r.Text(), Threshold: r.Float(), Alpha: r.Float(), Beta: r.Float(),
		MaxNodes: int(r.Uint()), MaxLexicon: int(r.Uint()), Keywords: int(r.Uint()),
		Edges: EdgeScheme(r.Text()), MergeThreshold: r.Float(), SharedNeighbours: int(r.Uint()), SplitThreshold: r.Float(),
		ThemeResolution: r.Float(), Learners: int(r.Uint()), AdaptiveThreshold: r.Bool(), AdaptiveAlpha: r.Bool(),
	}
	if err := t.Check(); err != nil {
		r.Failf("%w", err)
	}
	return t
}
