package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

const referencePath = "../../docs/reference.md"

// components returns the specs of the components that this project adds to Benthos.
func components(t *testing.T) (specs []service.TemplateDataPlugin) {
	env := service.GlobalEnvironment()
	for _, kind := range []struct {
		get   func(string) (*service.ConfigView, bool)
		names string
	}{
		{env.GetProcessorConfig, "topic_graph parse_mail document_keywords related_documents"},
		{env.GetScannerConfig, "records mbox"},
		{env.GetInputConfig, "imap nats_jetstream kafka"},
		{env.GetOutputConfig, "nats_jetstream kafka"},
		{env.GetCacheConfig, "nats_object_store"},
		{env.GetMetricsConfig, "prometheus"},
	} {
		for name := range strings.FieldsSeq(kind.names) {
			view, found := kind.get(name)
			if !found {
				t.Fatalf("%s is not registered", name)
			}
			spec, err := view.TemplateData()
			must(t, err)
			specs = append(specs, spec)
		}
	}
	return specs
}

func reference(specs []service.TemplateDataPlugin) string {
	var page strings.Builder
	page.WriteString("# Reference\n\nGenerated from the components' specs by `go test ./cmd/benthos-topics -run Reference -update`.\n" +
		"Processors and scanners come with the `plugin` package; the rest are in the binary only.\n" +
		"`benthos-topics list` names Benthos's own components too, and `benthos-topics help COMMAND` gives a command's flags.\n\n")
	for _, spec := range specs {
		fmt.Fprintf(&page, "- [`%s` %s](#%[1]s-%[2]s)\n", spec.Name, spec.Type)
	}
	for _, spec := range specs {
		fmt.Fprintf(&page, "\n## `%s` %s\n\n%s\n", spec.Name, spec.Type, strings.TrimSpace(spec.Summary+"\n\n"+strings.TrimSpace(spec.Description)))
		if len(spec.Fields) > 0 {
			page.WriteString("\n| Field | Type | Default | Meaning |\n| --- | --- | --- | --- |\n")
		}
		for _, field := range spec.Fields {
			page.WriteString(referenceRow(field))
		}
		for _, example := range spec.Examples {
			fmt.Fprintf(&page, "\n### %s\n\n%s\n\n```yaml\n%s\n```\n", example.Title, example.Summary, strings.TrimSpace(example.Config))
		}
	}
	return page.String()
}

func referenceRow(field service.TemplateDataPluginField) string {
	meaning, value := strings.Join(strings.Fields(field.Description), " "), ""
	switch {
	case strings.HasPrefix(field.FullName, "tls."), strings.HasPrefix(field.FullName, "batching."):
		return "" // Benthos's standard blocks, which its own manual describes
	case field.FullName == "tls", field.FullName == "batching":
		meaning = "Benthos's standard `" + field.FullName + "` block."
	case len(field.Options) > 0:
		meaning += " One of `" + strings.Join(field.Options, "`, `") + "`."
	}
	for _, option := range field.AnnotatedOptions {
		meaning += fmt.Sprintf(" `%s`: %s", option[0], option[1])
	}
	if field.DefaultMarshalled != "" {
		value = "`" + field.DefaultMarshalled + "`"
	}
	return fmt.Sprintf("| `%s` | %s | %s | %s |\n", field.FullName, field.Type, value, strings.ReplaceAll(meaning, "|", `\|`))
}

func TestReferenceMatchesTheSpecs(t *testing.T) {
	want := reference(components(t))
	if *update {
		must(t, os.WriteFile(referencePath, []byte(want), 0o644))
	}
	if got, err := os.ReadFile(referencePath); err != nil || string(got) != want {
		t.Errorf("docs/reference.md is out of date (%v); run this test with -update", err)
	}
}

func TestSpecExamplesPassLint(t *testing.T) {
	linter := schema().NewStreamConfigLinter().SetSkipEnvVarCheck(true)
	for _, spec := range components(t) {
		for _, example := range spec.Examples {
			if lints, err := linter.LintYAML([]byte(example.Config)); err != nil || len(lints) > 0 {
				t.Errorf("%s, %q: %v %v", spec.Name, example.Title, lints, err)
			}
		}
	}
}
