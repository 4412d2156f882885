// Package lateflags lets flags follow a command's arguments, where the CLI library stops parsing.
package lateflags

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Action returns an action that applies such flags, and then calls run with the arguments alone.
// Everything after "--" is an argument, and so is "-".
func Action(run func(c *cli.Context, args []string) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		rest := c.Args().Slice()
		if endedEarly(c) {
			return run(c, rest)
		}
		var args []string
		for len(rest) > 0 {
			arg := rest[0]
			rest = rest[1:]
			if arg == "--" {
				break
			}
			if arg == "-" || !strings.HasPrefix(arg, "-") {
				args = append(args, arg)
				continue
			}
			name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
			known := slices.IndexFunc(c.Command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
			switch {
			case name == "help" || name == "h":
				return cli.ShowSubcommandHelp(c)
			case known < 0:
				return fmt.Errorf("unknown flag %s: see %s --help", arg, c.Command.HelpName)
			case hasValue:
			case !c.Command.Flags[known].(cli.DocGenerationFlag).TakesValue():
				value = "true"
			case len(rest) == 0:
				return fmt.Errorf("the flag %s needs a value", arg)
			default:
				value, rest = rest[0], rest[1:]
			}
			if err := c.Set(c.Command.Flags[known].Names()[0], value); err != nil {
				return fmt.Errorf("the flag %s: %w", arg, err)
			}
		}
		return run(c, append(args, rest...))
	}
}

// endedEarly reports whether "--" came before the first argument, in which case the library has dropped it.
func endedEarly(c *cli.Context) bool {
	given := c.Lineage()[1].Args()
	return given.Get(max(0, given.Len()-c.NArg()-1)) == "--"
}
