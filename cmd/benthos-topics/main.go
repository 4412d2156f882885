// Command benthos-topics is a Benthos distribution that finds the topics in a stream of text.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	_ "github.com/redpanda-data/benthos/v4/public/components/io"
	_ "github.com/redpanda-data/benthos/v4/public/components/pure"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/demo"
	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/evaluate"
	_ "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/imap"
	_ "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/kafka"
	_ "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/nats"
	_ "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/prometheus"
	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/tag"
	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/topics"
	"github.com/benthos-topics/benthos-topics/plugin"
)

// version is set by the release build.
var version string

func main() {
	paceCollector()
	if isTestCommand(os.Args[1:]) {
		plugin.Isolate()
	}
	code, err := service.RunCLIToCode(context.Background(),
		service.CLIOptSetBinaryName("benthos-topics"),
		service.CLIOptSetProductName("benthos-topics"),
		service.CLIOptSetDocumentationURL("https://github.com/benthos-topics/benthos-topics"),
		service.CLIOptSetVersion(buildVersion()),
		service.CLIOptSetDefaultConfigPaths(),
		service.CLIOptSetMainSchemaFrom(schema),
		service.CLIOptAddCommand(tag.Command()),
		service.CLIOptAddCommand(topics.Command()),
		service.CLIOptAddCommand(demo.Command()),
		service.CLIOptAddCommand(evaluate.Command()),
	)
	if err != nil {
		fmt.Fprintln(os.Stderr, "benthos-topics:", err)
	}
	os.Exit(code)
}

// schema is Benthos's, with safe defaults: tags that repeat from run to run, and no open port.
func schema() *service.ConfigSchema {
	s := service.GlobalEnvironment().FullConfigSchema(buildVersion())
	s.SetFieldDefault(1, "pipeline", "threads")
	s.SetFieldDefault(map[string]any{"none": map[string]any{}}, "metrics")
	s.SetFieldDefault(false, "http", "enabled")
	s.SetFieldDefault("127.0.0.1:4195", "http", "address")
	return s
}

func buildVersion() (name, date string) {
	name, date = "unknown", "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		name = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.time" {
				date = setting.Value
			}
		}
	}
	if version != "" {
		name = version
	}
	return name, date
}

// isTestCommand reports whether the arguments ask for `test`. Benthos has no hook for it, and
// takes flags before the command too.
func isTestCommand(args []string) bool {
	commands := []string{"test", "run", "streams", "tag", "topics", "eval", "demo"}
	for i, arg := range args {
		isConfigPath := i > 0 && (args[i-1] == "-c" || args[i-1] == "--config")
		if slices.Contains(commands, arg) && !isConfigPath {
			return arg == "test"
		}
	}
	return false
}
