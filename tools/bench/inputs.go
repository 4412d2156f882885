package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/benthos-topics/benthos-topics/internal/records"
	"github.com/benthos-topics/benthos-topics/internal/sample"
)

type input struct {
	name, preset string
	lines        [][]byte
}

func readInputs(files []string) ([]input, error) {
	if len(files) == 0 {
		return []input{generated("generated, 10 words", 10, 20_000), generated("generated, 300 words", 300, 2_000)}, nil
	}
	var inputs []input
	for _, file := range files {
		in := input{preset: "default"}
		if in.name, _, _ = strings.Cut(filepath.Base(file), "."); strings.Contains(filepath.Base(file), "log") {
			in.preset = "logs"
		}
		for r := range records.ReadFile(file, records.Options{}) {
			if r.Err != nil {
				return nil, r.Err
			}
			in.lines = append(in.lines, fmt.Appendf(nil, "%s\n", r.Data))
		}
		if len(in.lines) == 0 {
			return nil, fmt.Errorf("%s has no records", file)
		}
		inputs = append(inputs, in)
	}
	return inputs, nil
}

func generated(name string, words, messages int) input {
	in, stream := input{name: name, preset: "default"}, sample.New(1)
	for stream.Words = words; len(in.lines) < messages; {
		text, _ := stream.Next()
		in.lines = append(in.lines, fmt.Appendf(nil, "{\"text\": %q}\n", text))
	}
	return in
}
