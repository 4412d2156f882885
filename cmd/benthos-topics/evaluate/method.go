package evaluate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/benthos-topics/benthos-topics/internal/eval"
	"github.com/benthos-topics/benthos-topics/internal/related"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/vector"
	"github.com/benthos-topics/benthos-topics/plugin"
)

const (
	topicGraph = "topic_graph"
	isTFIDF    = "is_tfidf"
	textRank   = "textrank"

	settingThreshold  = "threshold"
	settingClustering = "clustering"
)

var (
	methodNames = []string{topicGraph, isTFIDF, textRank}
	// paperSettings mean what they do in topic_graph, which therefore checks them.
	paperSettings = []string{settingThreshold, "word_vectors", "fields", "text_mapping", "language", "stop_words", "mask"}
)

// A method is a name and its settings, ready to run at any threshold.
type method struct {
	name      string
	settings  map[string]any
	reader    *plugin.LabelledReader
	threshold float64
	at        func(threshold float64) eval.Method
}

// parseMethod reads "NAME" or "NAME: {SETTINGS}". Its own settings override the shared ones.
func parseMethod(spec string, shared map[string]any, label string) (m *method, err error) {
	name, own, _ := strings.Cut(spec, ":")
	m = &method{name: strings.TrimSpace(name), settings: maps.Clone(shared)}
	if !slices.Contains(methodNames, m.name) {
		return nil, fmt.Errorf("the method is %q; it must be one of %s", m.name, strings.Join(methodNames, ", "))
	}
	var settings map[string]any
	if err := yaml.Unmarshal([]byte(own), &settings); err != nil {
		return nil, fmt.Errorf("the settings must be YAML, as in '%s: {threshold: 0.2}': %w", m.name, err)
	}
	maps.Copy(m.settings, settings)
	if m.name == topicGraph {
		return m, m.asTopicGraph(label)
	}
	return m, m.asPaper(label)
}

func (m *method) asTopicGraph(label string) (err error) {
	if m.reader, err = plugin.NewLabelledReader(m.settings, label); err != nil {
		return err
	}
	m.threshold = m.reader.Settings.Tuning.Threshold
	m.at = func(threshold float64) eval.Method {
		settings := m.reader.Settings
		settings.Tuning.Threshold = threshold
		return eval.TopicGraph(settings)
	}
	return nil
}

func (m *method) asPaper(label string) (err error) {
	paper, settings := eval.Paper{TextRank: m.name == textRank}, maps.Clone(m.settings)
	delete(settings, settingClustering)
	switch clustering := m.settings[settingClustering]; clustering {
	case nil, "complete_linkage":
	case "communities":
		paper.Communities = true
	default:
		return fmt.Errorf("%s is %v; it must be complete_linkage or communities", settingClustering, clustering)
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(paperSettings, name) {
			err = errors.Join(err, fmt.Errorf("%s has no setting %q; it has %s, %s", m.name, name, settingClustering, strings.Join(paperSettings, ", ")))
		}
	}
	if err != nil {
		return err
	}
	if m.reader, err = plugin.NewLabelledReader(settings, label); err != nil {
		return err
	}

	s := m.reader.Settings
	paper.Text, m.threshold = text.Options{Language: s.Language, StopWords: s.StopWords, Mask: s.Mask}, related.DefaultMinSimilarity
	if s.WordVectors != "" {
		if paper.Vectors, err = vector.Load(s.WordVectors); err != nil {
			return fmt.Errorf("word_vectors: %w", err)
		}
		m.threshold = related.DefaultMinVectorSimilarity
	}
	if _, stated := settings[settingThreshold]; stated {
		m.threshold = s.Tuning.Threshold
	}
	m.at = func(threshold float64) eval.Method {
		paper := paper
		paper.Threshold = threshold
		return paper.Cluster
	}
	return nil
}

// config returns the method as a pipeline or the command line would state it at this threshold.
func (m *method) config(threshold float64) map[string]any {
	settings := maps.Clone(m.settings)
	settings[settingThreshold] = threshold
	return map[string]any{m.name: settings}
}
