// Package tag is the command that tags files with no YAML.
//
// It guarantees that every path and setting is checked before anything is
// tagged; that each record is either written to standard output, in the order
// read, or reported on standard error, which makes the command fail; and that
// memory does not grow with the number of records.
package tag

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/lateflags"
	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/textflags"
	"github.com/benthos-topics/benthos-topics/internal/records"
)

const (
	flagPreset      = "preset"
	flagID          = "id"
	flagRoutes      = "routes"
	flagState       = "state"
	flagReport      = "report"
	flagFormat      = "format"
	flagInputFormat = "input-format"
)

// Command returns the tag command. The binary must also import the plugin package.
func Command() *cli.Command {
	return &cli.Command{
		Name:      "tag",
		Usage:     "Tag the tickets, mail or lines in files with their topics",
		ArgsUsage: "[FILE | FOLDER | -]...",
		Description: `Prints each record with its tags under "topic_graph", then lists the largest
topics on standard error. Reads .jsonl, .json, .csv, .tsv, .txt, .log, .eml and
.mbox files, .gz of these, folders, Maildirs, and standard input if no path is
given. A bad record is reported, the rest are tagged, and the exit code is 1.

  benthos-topics tag tickets.jsonl > tagged.jsonl
  benthos-topics tag export.csv --fields Summary,Details --format csv > tagged.csv
  tail -f app.log | benthos-topics tag --preset logs`,
		HideHelpCommand: true,
		Flags: append(textflags.Flags(),
			&cli.StringFlag{Name: flagPreset, Usage: "the engine's `SETTINGS`: default, logs or paper"},
			&cli.StringFlag{Name: flagID, Usage: "the `FIELD` that identifies a record, so that a repeat is learned once"},
			&cli.StringFlag{Name: flagRoutes, Usage: "also pick a queue, from a `FILE` of labelled records or a YAML list of routes", TakesFile: true},
			&cli.StringFlag{Name: flagState, Usage: "keep the topics in `DIR` and go on from them next time", DefaultText: "keep nothing", TakesFile: true},
			&cli.StringFlag{Name: flagReport, Usage: "also write the topics' dashboard as one `FILE.html` that can be mailed", TakesFile: true},
			&cli.StringFlag{Name: flagFormat, Usage: "the output's `FORMAT`: json (an object a line) or csv", Value: "json"},
			&cli.StringFlag{Name: flagInputFormat, Usage: "the input's `FORMAT`: " + strings.Join(inputFormats, ", "), Value: string(records.Auto)},
		),
		Action: lateflags.Action(action),
	}
}

func action(c *cli.Context, paths []string) error {
	s, err := readSettings(c)
	if err != nil {
		return err
	}
	// Catching SIGPIPE lets the state be saved when the reader of the output leaves.
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	return run(ctx, s, paths, streams{in: c.App.Reader, out: c.App.Writer, log: c.App.ErrWriter})
}
