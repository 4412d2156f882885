// Package topics is the command that reads and edits a model.
//
// Every operation is a call of the admin API: over HTTP to a running pipeline, or within this
// process to the model in a state directory. Reading changes no file, no directory is ever
// created, and what users wrote reaches a terminal only as plain text.
package topics

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/lateflags"
)

const (
	flagAddress   = "address"
	flagToken     = "token"
	flagState     = "state"
	flagName      = "name"
	flagPartition = "partition"
	flagJSON      = "json"
	flagFormat    = "format"

	tokenVariable = "BENTHOS_TOPICS_TOKEN"
)

// Command returns the topics command.
func Command() *cli.Command {
	command := &cli.Command{
		Name:  "topics",
		Usage: "Read and edit the topics of a pipeline, running or stopped",
		Description: `Works on a state directory or, with --address, through a running pipeline's
admin.address. A directory can be read while a pipeline writes to it, but not edited.

  benthos-topics topics list
  benthos-topics topics name 3f9c1b7e5a2d4c60 "Double charges" --address 127.0.0.1:4197
  benthos-topics topics explain "I was charged twice" --state /var/lib/topics`,
		HideHelpCommand: true,
		Flags:           commonFlags(),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return fmt.Errorf("topics has no command %q: see %s --help", c.Args().First(), c.Command.HelpName)
			}
			return cli.ShowSubcommandHelp(c)
		},
	}
	for _, op := range operations() {
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name: op.name, Usage: op.usage, ArgsUsage: op.args, HideHelpCommand: true,
			Flags: slices.Concat(op.flags, commonFlags()), Before: inheritFlags, Action: lateflags.Action(op.perform),
		})
	}
	return command
}

func commonFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: flagState, Usage: "the state `DIR`", Value: "./topic-state", TakesFile: true},
		&cli.StringFlag{Name: flagName, Usage: "the model's `NAME`, if the directory holds several"},
		&cli.StringFlag{Name: flagAddress, Usage: "go through the pipeline with this admin `ADDRESS`, in place of a directory"},
		&cli.StringFlag{Name: flagToken, Usage: "the pipeline's admin `TOKEN`", DefaultText: "$" + tokenVariable},
		&cli.StringFlag{Name: flagPartition, Usage: "the partition's `KEY`, if the model has several"},
		&cli.BoolFlag{Name: flagJSON, Usage: "print JSON, as the HTTP API does", DisableDefaultText: true},
	}
}

// inheritFlags takes over the flags that came before the subcommand's name.
func inheritFlags(c *cli.Context) (err error) {
	parent := c.Lineage()[1]
	for _, name := range parent.LocalFlagNames() {
		if !c.IsSet(name) {
			err = errors.Join(err, c.Set(name, parent.String(name)))
		}
	}
	return err
}
