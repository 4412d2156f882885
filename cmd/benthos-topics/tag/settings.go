package tag

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"gopkg.in/yaml.v3"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/textflags"
	"github.com/benthos-topics/benthos-topics/internal/dashboard"
	"github.com/benthos-topics/benthos-topics/internal/records"
)

// tagsField is where a record gets its tags.
const tagsField = "topic_graph"

// modelName is that of an unlabelled processor, so a pipeline can go on from the same state.
const modelName = "default"

// settings are the flags, checked.
type settings struct {
	processor   map[string]any // the config of topic_graph, which checks its own fields
	fields      []string
	encoding    encoding.Encoding
	inputFormat string
	stateDir    string
	report      string // the path, or ""
	logs        bool
	csv         bool
}

func readSettings(c *cli.Context) (*settings, error) {
	text, err := textflags.Read(c)
	if err != nil {
		return nil, err
	}
	s := &settings{
		processor:   map[string]any{"name": modelName, "state_dir": c.String(flagState), "target": tagsField},
		fields:      text.Fields,
		encoding:    text.Encoding,
		inputFormat: c.String(flagInputFormat),
		stateDir:    c.String(flagState),
		report:      c.String(flagReport),
		logs:        c.String(flagPreset) == "logs",
		csv:         c.String(flagFormat) == "csv",
	}
	if format := c.String(flagFormat); format != "json" && !s.csv {
		return nil, fmt.Errorf("--%s is %q, and must be json or csv", flagFormat, format)
	}
	if err := dashboard.CheckReportPath(s.report); err != nil && c.IsSet(flagReport) {
		return nil, err
	}
	if !slices.Contains(inputFormats, s.inputFormat) {
		return nil, fmt.Errorf("--%s is %q, and must be one of %s", flagInputFormat, s.inputFormat, strings.Join(inputFormats, ", "))
	}
	maps.Copy(s.processor, text.Processor)
	for _, name := range []string{flagPreset, flagID} {
		if c.IsSet(name) {
			s.processor[name] = c.String(name)
		}
	}
	if c.IsSet(flagRoutes) {
		if err := s.addRoutes(c.String(flagRoutes)); err != nil {
			return nil, fmt.Errorf("--%s: %w", flagRoutes, err)
		}
	}
	return s, nil
}

// addRoutes passes a list of routes on as `routes`, and any other file as `routes_file`.
func (s *settings) addRoutes(path string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	if !listsRoutes(path) {
		file := map[string]any{"path": path}
		if s.encoding != nil {
			file["encoding"], _ = htmlindex.Name(s.encoding) // it came from this index
		}
		s.processor["routes_file"] = file
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var content any
	if err := yaml.Unmarshal(text, &content); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if wrapper, ok := content.(map[string]any); ok && len(wrapper) == 1 { // as copied from a config
		content = wrapper["routes"]
	}
	if list, _ := content.([]any); len(list) == 0 {
		return errors.New(path + " must be a list of routes, each with `name` and `examples`")
	}
	s.processor["routes"] = content
	return nil
}

func listsRoutes(path string) bool {
	switch records.Extension(path) {
	case ".yaml", ".yml":
		return true
	case ".json":
		for first := range records.ReadFile(path, records.Options{}) {
			return first.Object && gjson.GetBytes(first.Data, "examples").IsArray()
		}
	}
	return false
}
