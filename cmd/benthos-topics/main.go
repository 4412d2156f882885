// Command benthos-topics is a Benthos distribution that finds the topics in a stream of text.
package main

import (
	"context"
	"fmt"
	"os"

	_ "github.com/redpanda-data/benthos/v4/public/components/io"
	_ "github.com/redpanda-data/benthos/v4/public/components/pure"
	"github.com/redpanda-data/benthos/v4/public/service"

	_ "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/imap"
	_ "github.com/benthos-topics/benthos-topics/plugin"
)

func main() {
	code, err := service.RunCLIToCode(context.Background())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}
