package evaluate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"gopkg.in/yaml.v3"

	"github.com/benthos-topics/benthos-topics/internal/eval"
)

// significance is the paper's level.
const significance = 0.05

// A report is the scores of one method, or of two on the same part.
type report struct {
	part    part
	columns []column
	tuned   bool // the second column is the first at the threshold found
}

type column struct {
	config map[string]any
	series eval.Series
}

func (r *report) add(m *method, stream int, threshold float64) error {
	series, err := r.part.run(m.at(threshold), stream)
	if err != nil {
		return fmt.Errorf("%s: %w", m.name, err)
	}
	r.columns = append(r.columns, column{m.config(threshold), series})
	return nil
}

func (r *report) writeTable(w io.Writer) error {
	var out bytes.Buffer
	last := r.part.points[len(r.part.points)-1]
	if r.tuned {
		fmt.Fprintf(&out, "B's threshold had the best B3F1 on records 1 to %d.\n", r.part.from)
	}
	fmt.Fprintf(&out, "Records %d to %d, in %d classes: means over %d points.\n", r.part.from+1, r.part.from+last.Documents, last.Classes, len(r.part.points))
	for i, c := range r.columns {
		fmt.Fprintf(&out, "%c: %s", 'A'+i, toYAML(c.config, yaml.FlowStyle))
	}

	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nmeasure\t\tA")
	if len(r.columns) == 2 {
		fmt.Fprint(table, "\tB\tp\tbetter")
	}
	for m, cells := range r.rows() {
		fmt.Fprintf(table, "\n%v\t%s\t%s", eval.Measure(m), eval.Measure(m).Title(), strings.Join(cells, "\t"))
	}
	fmt.Fprintln(table)
	_ = table.Flush() // a buffer takes everything

	if r.tuned {
		fmt.Fprintf(&out, "\n%s", r.advice())
	}
	_, err := out.WriteTo(w)
	return err
}

func (r *report) rows() (rows [eval.MeasureCount][]string) {
	for _, c := range r.columns {
		for m, mean := range c.series.Mean() {
			rows[m] = append(rows[m], fmt.Sprintf("%.3f", mean))
		}
	}
	if len(r.columns) < 2 {
		return rows
	}
	a, b := r.columns[0].series.Mean(), r.columns[1].series.Mean()
	for m, p := range eval.Compare(r.columns[0].series, r.columns[1].series) {
		better := "-"
		if p < significance {
			if better = "A"; a[m] < b[m] != eval.Measure(m).LowerIsBetter() {
				better = "B"
			}
		}
		rows[m] = append(rows[m], fmt.Sprintf("%.2g", p), better)
	}
	return rows
}

// advice gives the config to use, which keeps its threshold unless the one found also wins on
// records that it was not chosen on.
func (r *report) advice() string {
	kept, found := r.columns[0], r.columns[1]
	if found.series.Mean()[eval.BCubedF1] > kept.series.Mean()[eval.BCubedF1] {
		return "# B has the better B3F1 on the second half too.\n" + toYAML(found.config, 0)
	}
	return "# B's B3F1 is no better on the second half, so keep A.\n" + toYAML(kept.config, 0)
}

// toYAML writes a method's config, with its settings in the given style.
func toYAML(config map[string]any, style yaml.Style) string {
	var node yaml.Node
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = node.Encode(config) // it was read from YAML
	node.Content[1].Style = style
	_ = encoder.Encode(&node)
	return out.String()
}

func (r *report) writeJSON(w io.Writer) error {
	named := func(scores eval.Scores) map[string]float64 {
		byName := map[string]float64{}
		for m, score := range scores {
			byName[eval.Measure(m).String()] = score
		}
		return byName
	}
	var methods []any
	for _, c := range r.columns {
		var points []any
		for i, point := range r.part.points {
			points = append(points, map[string]any{"records": point.Documents, "classes": point.Classes, "scores": named(c.series[i])})
		}
		methods = append(methods, map[string]any{"config": c.config, "mean": named(c.series.Mean()), "points": points})
	}
	out := map[string]any{"first_record": r.part.from + 1, "methods": methods}
	if len(r.columns) == 2 {
		out["p"] = named(eval.Compare(r.columns[0].series, r.columns[1].series))
	}
	if r.tuned {
		out["yaml"] = r.advice()
	}
	return json.NewEncoder(w).Encode(out)
}
