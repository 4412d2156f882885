// Package evaluate is the eval command, which scores topics against the labels in a file.
//
// Every method reads the same records, as a pipeline would read them, and no stored state is
// touched. A record that is left out is reported on standard error.
package evaluate

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/lateflags"
	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/textflags"
	"github.com/benthos-topics/benthos-topics/internal/eval"
	"github.com/benthos-topics/benthos-topics/internal/records"
)

const (
	flagLabel   = "label"
	flagMethod  = "method"
	flagAgainst = "against"
	flagTune    = "tune"
	flagPoints  = "points"
	flagStep    = "step"
	flagFormat  = "format"

	maxPoints  = 1000
	maxRecords = 1_000_000 // they are all held in memory
)

// Command returns the eval command.
func Command() *cli.Command {
	return &cli.Command{
		Name:      "eval",
		Usage:     "Score topics against the labels in a file, compare settings, or find a threshold",
		ArgsUsage: "FILE",
		Description: `Reads a .jsonl, .json, .csv or .tsv file, or a .gz of one, as a stream. At points along
it, it scores the clusters so far against the labels, and prints the mean of each measure.

A method is a name, or a name and its settings as YAML. topic_graph takes the processor's
fields. is_tfidf and textrank take threshold, word_vectors, and clustering, which is
complete_linkage or communities.

  benthos-topics eval tickets.jsonl --label queue --step 0
  benthos-topics eval tickets.jsonl --label queue --tune
  benthos-topics eval tickets.jsonl --label queue --against 'topic_graph: {threshold: 0.2}'
  benthos-topics eval news.csv --label desk --method is_tfidf --against textrank`,
		HideHelpCommand: true,
		Flags: append(textflags.Flags(),
			&cli.StringFlag{Name: flagLabel, Usage: "the `FIELD` that holds each record's true class"},
			&cli.StringFlag{Name: flagMethod, Usage: "the `METHOD` to score: " + strings.Join(methodNames, ", "), Value: topicGraph},
			&cli.StringFlag{Name: flagAgainst, Usage: "a second `METHOD`, to compare by Wilcoxon's signed-rank test"},
			&cli.BoolFlag{Name: flagTune, Usage: "find the best threshold on the file's first half, and score it on the second"},
			&cli.IntFlag{Name: flagPoints, Usage: "the `NUMBER` of points", Value: eval.DefaultPoints},
			&cli.IntFlag{Name: flagStep, Usage: "the `RECORDS` between points; 0 spreads them over the whole file", Value: eval.DefaultStep, DefaultText: "25, or 0 with --tune"},
			&cli.StringFlag{Name: flagFormat, Usage: "the output's `FORMAT`: table, or json with every point's scores", Value: "table"},
		),
		Action: lateflags.Action(action),
	}
}

// A job is the command line, checked.
type job struct {
	path         string
	read         records.Options
	methods      []*method
	points, step int
	tune, json   bool
}

func action(c *cli.Context, paths []string) error {
	j, err := newJob(c, paths)
	if err != nil {
		return err
	}
	return j.run(c.App.Writer, c.App.ErrWriter)
}

func newJob(c *cli.Context, paths []string) (j *job, err error) {
	j = &job{points: c.Int(flagPoints), step: c.Int(flagStep), tune: c.Bool(flagTune), json: c.String(flagFormat) == "json"}
	switch {
	case len(paths) != 1:
		return nil, fmt.Errorf("eval takes one file, and was given %d", len(paths))
	case c.String(flagLabel) == "":
		return nil, errors.New("--label must name the field that holds each record's true class")
	case j.points < 1 || j.points > maxPoints:
		return nil, fmt.Errorf("--points is %d; it must be from 1 to %d", j.points, maxPoints)
	case j.step < 0 || j.step > maxRecords:
		return nil, fmt.Errorf("--step is %d; it must be from 0 to %d", j.step, maxRecords)
	case !j.json && c.String(flagFormat) != "table":
		return nil, fmt.Errorf("--format is %q; it must be table or json", c.String(flagFormat))
	case j.tune && c.IsSet(flagAgainst):
		return nil, errors.New("--tune compares a method with itself, so it takes no --against")
	case j.tune && !c.IsSet(flagStep):
		j.step = 0
	}
	text, err := textflags.Read(c)
	if err != nil {
		return nil, err
	}
	j.path = paths[0]
	j.read = records.Options{Encoding: text.Encoding, Columns: append([]string{c.String(flagLabel)}, text.Fields...)}
	for _, flag := range []string{flagMethod, flagAgainst} {
		if flag == flagMethod || c.IsSet(flag) {
			m, err := parseMethod(c.String(flag), text.Processor, c.String(flagLabel))
			if err != nil {
				return nil, fmt.Errorf("--%s: %w", flag, err)
			}
			j.methods = append(j.methods, m)
		}
	}
	return j, nil
}

func (j *job) run(out, log io.Writer) error {
	data, err := j.load(log)
	if err != nil {
		return err
	}
	score := j.score
	if j.tune {
		score = j.tuneAndScore
	}
	r, err := score(data)
	if err != nil {
		return err
	}
	write := r.writeTable
	if j.json {
		write = r.writeJSON
	}
	if err := write(out); err != nil || data.bad == 0 {
		return err
	}
	return fmt.Errorf("bad records were left out: %d", data.bad)
}
