// Command embed is a Benthos build of its own, in a module of its own, that has our processors and scanners.
package main

import (
	"context"

	_ "github.com/redpanda-data/benthos/v4/public/components/io"
	_ "github.com/redpanda-data/benthos/v4/public/components/pure"
	"github.com/redpanda-data/benthos/v4/public/service"

	_ "github.com/benthos-topics/benthos-topics/plugin"
)

func main() { service.RunCLI(context.Background()) }
