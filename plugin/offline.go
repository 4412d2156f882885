package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/service"
	"gopkg.in/yaml.v3"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

// A LabelledReader is a `topic_graph` config taken apart, for the eval command, which runs many
// models over the same labelled records. It is not safe for concurrent use.
type LabelledReader struct {
	Settings model.Settings

	reader *topicReader
	label  reference
	record record
}

// ErrNoLabel says that a record is sound but has no label.
var ErrNoLabel = errors.New("no label")

// NewLabelledReader checks the fields of a `topic_graph` as `lint` and start-up would. The label is
// a field or a dot path.
func NewLabelledReader(fields map[string]any, label string) (*LabelledReader, error) {
	conf, err := parseTopicGraph(fields)
	if err != nil {
		return nil, err
	}
	r := &LabelledReader{label: reference{path: label}}
	if r.reader, err = parseTopicReader(conf); err != nil {
		return nil, err
	}
	if r.reader.text.mapping == nil && slices.ContainsFunc(r.reader.text.fields, func(f string) bool { return strings.EqualFold(f, label) }) {
		return nil, fmt.Errorf("the label %q would also be read as text; name the text fields", label)
	}
	r.Settings, err = parseSettings(conf)
	return r, err
}

func parseTopicGraph(fields map[string]any) (*service.ParsedConfig, error) {
	component, err := yaml.Marshal(map[string]any{"topic_graph": fields})
	if err != nil {
		return nil, err
	}
	lints, err := service.GlobalEnvironment().NewComponentConfigLinter().SetSkipEnvVarCheck(true).LintProcessorYAML(component)
	for _, lint := range lints {
		err = errors.Join(err, errors.New(lint.What))
	}
	if err != nil {
		return nil, err
	}
	own, err := yaml.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return topicGraphSpec().ParseYAML(string(own), nil)
}

// Read returns a record's message and label.
func (r *LabelledReader) Read(data []byte) (m model.Message, label string, err error) {
	if err := r.reader.read(service.NewMessage(data), &r.record, new([]byte), &m); err != nil {
		return m, "", err
	}
	if label = strings.TrimSpace(r.label.text(&r.record)); label == "" {
		return m, "", fmt.Errorf("%w: %q is missing or empty, and the record's fields are [%s]", ErrNoLabel, r.label.path, r.record.keys())
	}
	return m, label, nil
}
