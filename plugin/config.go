package plugin

import (
	"fmt"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/graph"
)

// optional reads a field into value if the config has it, with one of conf's Field methods.
func optional[T any](read func(...string) (T, error), conf *service.ParsedConfig, value *T, path ...string) (err error) {
	if conf.Contains(path...) {
		*value, err = read(path...)
	}
	return err
}

// rangedField describes a numeric field and makes `lint` check its range.
func rangedField(field *service.ConfigField, name string, r graph.Range, description string) *service.ConfigField {
	return field.Description(fmt.Sprintf("%s It must be %v.", description, r)).
		LintRule(fmt.Sprintf(`root = if this.type() == "number" && (this < %.10f || this > %.10f) { ["%s is %%v; it must be %v".format(this)] }`, r.Min, r.Max, name, r))
}

// choiceField is a string field that `lint` holds to a list, which its message gives.
func choiceField(name string, choices []string, description string) *service.ConfigField {
	list := strings.Join(choices, ", ")
	return service.NewStringEnumField(name, choices...).Description(description).
		LintRule(fmt.Sprintf(`root = if !"%s".split(", ").contains(this.string()) { ["%s is %%q; it must be one of %s".format(this.string())] }`, list, name, list))
}
