// Command bench times benthos-topics through its interfaces and prints the table of docs/performance.md.
//
//	go run ./tools/bench [-rounds 5] [-megabytes 30] [FILE...]
//
// A file holds a record a line, text or JSON, and may be gzipped. One whose name has "log" in it
// is tagged with the logs preset. Without files, it makes its own.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var (
	rounds    = flag.Int("rounds", 5, "runs of each way, of which the median counts")
	messages  = flag.Int("messages", 100_000, "repeat each input up to this many messages")
	megabytes = flag.Int("megabytes", 30, "or up to this size, if that comes first")
)

// A way is one way to pass a file through the program: a pipeline, or without a scanner the tag command.
type way struct {
	name, scanner, processor string
}

const linesScanner = "lines: {max_buffer_size: 16777216}"

// The first way is the floor that the others are compared with.
var ways = []way{
	{"`lines`, `noop`", linesScanner, "noop: {}"},
	{"`lines`", linesScanner, "topic_graph: {preset: PRESET}"},
	{"`records`", "records: {}", "topic_graph: {preset: PRESET}"},
	{"`records`, in memory", "records: {}", "topic_graph: {preset: PRESET, state_dir: ''}"},
	{name: "`tag`"},
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(files []string) error {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "benthos-topics.exe") // which Windows needs and others ignore
	if out, err := exec.Command("go", "build", "-o", program, "github.com/benthos-topics/benthos-topics/cmd/benthos-topics").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	inputs, err := readInputs(files)
	if err != nil {
		return err
	}

	fmt.Print("| input | messages |")
	for _, w := range ways {
		fmt.Printf(" %s |", w.name)
	}
	fmt.Printf("\n| --- |%s\n", strings.Repeat(" ---: |", len(ways)+1))
	for _, in := range inputs {
		if err := printRow(program, dir, in); err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
	}
	return nil
}

// printRow prints each way's messages a CPU-second, start-up apart, and its ratio to the floor.
func printRow(program, dir string, in input) error {
	once := bytes.Join(in.lines, nil)
	repeats := max(1, min(*messages/len(in.lines), *megabytes*1_000_000/len(once)))
	all, one := filepath.Join(dir, "all.log"), filepath.Join(dir, "one.log")
	for path, content := range map[string][]byte{all: bytes.Repeat(once, repeats), one: in.lines[0]} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	speeds, ratios := make([][]float64, len(ways)), make([][]float64, len(ways))
	for round := range *rounds {
		for i, w := range ways {
			var seconds [2]float64
			for k, file := range [...]string{all, one} {
				var err error
				if seconds[k], err = w.cpuSeconds(program, file, in.preset); err != nil {
					return err
				}
			}
			speeds[i] = append(speeds[i], float64(repeats*len(in.lines))/(seconds[0]-seconds[1]))
			ratios[i] = append(ratios[i], speeds[i][round]/speeds[0][round])
		}
	}
	fmt.Printf("| %s | %d |", in.name, repeats*len(in.lines))
	for i := range ways {
		fmt.Printf(" %.0fk (%.2f) |", median(speeds[i])/1000, median(ratios[i]))
	}
	fmt.Println()
	return nil
}

// cpuSeconds runs the program in an empty folder. A warning fails the run, since a message that
// passes with an error is quicker than one that is tagged.
func (w way) cpuSeconds(program, file, preset string) (float64, error) {
	dir, err := os.MkdirTemp(filepath.Dir(program), "run")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	var warnings, stderr bytes.Buffer
	cmd := exec.Command(program, "tag", "--preset", preset, file)
	if w.scanner != "" {
		config := fmt.Sprintf("{logger: {level: warn}, input: {file: {paths: [%q], scanner: {%s}}}, pipeline: {processors: [%s]}, output: {drop: {}}}",
			file, w.scanner, strings.ReplaceAll(w.processor, "PRESET", preset))
		if err := os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o600); err != nil {
			return 0, err
		}
		cmd = exec.Command(program, "run", "config.yaml")
		cmd.Stdout = &warnings
	}
	cmd.Dir, cmd.Stderr = dir, &stderr
	if err := cmd.Run(); err != nil || warnings.Len() > 0 {
		return 0, fmt.Errorf("%s ended with %v and printed:\n%.2000s%.2000s", w.name, cmd.ProcessState, &warnings, &stderr)
	}
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
