package model

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/route"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/trend"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// Settings belong to a model, and are stored with it. The preset and the language are fixed for
// its life; the rest may change.
type Settings struct {
	Tuning      graph.Tuning
	Language    string
	StopWords   []string
	Mask        bool
	WordVectors string // the path of a file, or ""

	// Routes are not stored as settings, but as the classifier that is trained on them.
	Routes             []Route
	MinRouteConfidence float64
	FallbackRoute      string

	Titles        bool // keep the titles of each node's last messages
	MinEventSize  int
	MaxIDs        int
	MaxPartitions int
}

// The ranges of the model's own numeric settings.
var (
	ConfidenceRange    = graph.Range{Min: 0, Max: 1}
	MinEventSizeRange  = graph.Range{Min: 2, Max: trend.MaxReporters}
	MaxIDsRange        = graph.Range{Min: 1, Max: 100_000_000}
	MaxPartitionsRange = graph.Range{Min: 1, Max: 1_000_000}
)

// Defaults returns the settings of a preset.
func Defaults(preset string) (Settings, error) {
	tuning, err := graph.Preset(preset)
	s := Settings{
		Tuning: tuning, Language: "english", Mask: true, MinRouteConfidence: route.DefaultMinConfidence, FallbackRoute: "fallback",
		Titles: true, MinEventSize: 5, MaxIDs: 100_000, MaxPartitions: 10_000,
	}
	if tuning.Style() == text.Log {
		s.Language = "none"
	}
	return s, err
}

func (s Settings) textOptions() text.Options {
	return text.Options{Style: s.Tuning.Style(), Language: s.Language, StopWords: s.StopWords, Mask: s.Mask}
}

// Check returns an error that names each bad setting, its value and what is allowed.
func (s Settings) Check() error {
	_, err := text.NewAnalyzer(s.textOptions())
	if s.FallbackRoute == "" || checkName(s.FallbackRoute) != nil {
		err = errors.Join(err, fmt.Errorf("fallback_route is %.60q; it must be one line of 1 to %d bytes", s.FallbackRoute, MaxNameBytes))
	}
	return errors.Join(err, s.Tuning.Check(),
		ConfidenceRange.Check("min_route_confidence", s.MinRouteConfidence),
		MinEventSizeRange.Check("min_event_size", float64(s.MinEventSize)),
		MaxIDsRange.Check("max_ids", float64(s.MaxIDs)),
		MaxPartitionsRange.Check("max_partitions", float64(s.MaxPartitions)))
}

// Settings returns the settings in force.
func (m *Model) Settings() Settings {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.state.settings
}

// Admit returns an error that names the setting if s would change what the model's contents mean.
func (m *Model) Admit(s Settings) error {
	current := m.Settings()
	for _, fixed := range [][3]string{{"preset", s.Tuning.Preset, current.Tuning.Preset}, {"language", s.Language, current.Language}} {
		if fixed[1] != fixed[2] {
			return fmt.Errorf("%s is %q, but the model was made with %q; set that, or use another name or state_dir", fixed[0], fixed[1], fixed[2])
		}
	}
	return nil
}

// Configure puts new settings in force.
func (m *Model) Configure(s Settings) error {
	if err := errors.Join(s.Check(), m.Admit(s)); err != nil {
		return err
	}
	configured := s.Routes
	s.Routes = nil
	next, err := newAnalysis(s)
	if err != nil {
		return err
	}
	w, err := next.borrow()
	if err != nil {
		return err
	}
	defer w.release()
	routes, err := w.readRoutes(configured)
	if err != nil {
		return err
	}
	clearsTitles := m.Settings().Titles && !s.Titles
	err = m.commit(func(st *state, j journal) error {
		if err := st.admit(s, next); err != nil {
			return err
		}
		if err := st.configureRoutes(j, routes); err != nil {
			return err
		}
		m.analysis.Store(next)
		if !s.Equal(st.settings) {
			j.run(st, &settingsOp{s})
		}
		return nil
	})
	if err != nil || !clearsTitles {
		return err
	}
	return m.rewrite()
}

func (st *state) admit(s Settings, a *analysis) error {
	if a.vectors != nil {
		if err := st.checkDimension(a.vectors.Dimension()); err != nil {
			return fmt.Errorf("word_vectors: %w", err)
		}
	}
	return st.checkPins(s.Tuning.MaxNodes)
}

func (st *state) checkPins(maxNodes int) error {
	for _, p := range st.partitions {
		if pins := p.pins(); pins >= maxNodes {
			return fmt.Errorf("max_nodes is %d; it must be above the %d pinned topics", maxNodes, pins)
		}
	}
	return nil
}

// Equal reports whether two sets of settings are the same, their routes apart.
func (s Settings) Equal(other Settings) bool {
	var a, b wire.Writer
	s.encode(&a)
	other.encode(&b)
	return bytes.Equal(a.Data, b.Data)
}

func (s Settings) encode(w *wire.Writer) {
	s.Tuning.Encode(w)
	w.Text(s.Language)
	w.Texts(s.StopWords)
	w.Bool(s.Mask)
	w.Text(s.WordVectors)
	w.Float(s.MinRouteConfidence)
	w.Text(s.FallbackRoute)
	w.Bool(s.Titles)
	w.Count(s.MinEventSize)
	w.Count(s.MaxIDs)
	w.Count(s.MaxPartitions)
}

func decodeSettings(r *wire.Reader) Settings {
	s := Settings{
		Tuning: graph.DecodeTuning(r), Language: r.Text(), StopWords: r.Texts(), Mask: r.Bool(), WordVectors: r.Text(),
		MinRouteConfidence: r.Float(), FallbackRoute: r.Text(),
		Titles: r.Bool(), MinEventSize: int(r.Uint()), MaxIDs: int(r.Uint()), MaxPartitions: int(r.Uint()),
	}
	if err := s.Check(); err != nil {
		r.Failf("%w", err)
	}
	return s
}

// A settingsOp changes the settings.
type settingsOp struct{ Settings }

func (*settingsOp) code() opCode { return opSettings }

func (op *settingsOp) decode(st *state, r *wire.Reader) {
	op.Settings = decodeSettings(r)
	if err := st.checkPins(op.Tuning.MaxNodes); err != nil || op.Tuning.Preset != st.settings.Tuning.Preset {
		r.Failf("the settings do not fit the model")
	}
}

func (op *settingsOp) apply(st *state) {
	st.settings = op.Settings
	st.deliveries.Resize(op.MaxIDs)
	st.fleeting.Resize(op.MaxIDs)
	for _, p := range st.partitions {
		p.retune(op.Settings)
	}
}
