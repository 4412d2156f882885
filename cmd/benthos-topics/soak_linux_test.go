package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/sample"
)

// procNumber returns the nth field after a marker in a file of /proc.
func procNumber(b *testing.B, pid int, file, marker string, n int) float64 {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	must(b, err)
	_, rest, _ := strings.Cut(string(data), marker)
	value, err := strconv.ParseFloat(strings.Fields(rest)[n], 64)
	must(b, err)
	return value
}

func sizeMB(dir string) (size float64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // a save may have removed it
			size += float64(info.Size()) / 1e6
		}
	}
	return size
}

// BenchmarkSoak sends the program ten million messages in which a tenth of the words are new,
// with every default, and prints its speed, memory and disk at each million.
func BenchmarkSoak(b *testing.B) {
	const millions, ticksPerSecond = 10, 100
	dir := b.TempDir()
	writeFile(b, dir, "c.yaml", "{input: {stdin: {scanner: {records: {}}}}, pipeline: {processors: [topic_graph: {}]}, output: {drop: {}}}")
	cmd := program(b, dir, "run", "c.yaml")
	stdin, err := cmd.StdinPipe()
	must(b, err)
	launch(b, cmd)
	pid, state := cmd.Process.Pid, filepath.Join(dir, "topic-state", "default")

	stream, w := sample.New(1), bufio.NewWriterSize(stdin, 64<<10)
	stream.Subjects, stream.Novelty = 300, 0.1
	var speeds [millions]float64
	spent := 0.0
	for million := range millions {
		for range 1_000_000 {
			text, _ := stream.Next()
			fmt.Fprintln(w, text)
		}
		cpu := (procNumber(b, pid, "stat", ")", 11) + procNumber(b, pid, "stat", ")", 12)) / ticksPerSecond
		speeds[million], spent = 1e6/(cpu-spent), cpu
		fmt.Printf("million %2d: %6.0f messages a CPU-second, %3.0f MB resident, %3.0f MB on disk\n",
			million+1, speeds[million], procNumber(b, pid, "status", "VmRSS:", 0)*1024/1e6, sizeMB(state))
	}
	b.ReportMetric(procNumber(b, pid, "status", "VmHWM:", 0)*1024/1e6, "peak-MB")
	b.ReportMetric(speeds[millions-1]/speeds[1], "last/second")
	must(b, w.Flush())
	must(b, stdin.Close())
	must(b, cmd.Wait())

	m, _, err := model.Read(state)
	must(b, err)
	must(b, m.Check())
	if o, _ := m.Overview(""); o.Messages != millions*1e6 {
		b.Errorf("%v messages were learned", o.Messages)
	}
}
