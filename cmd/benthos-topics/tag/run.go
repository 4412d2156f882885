package tag

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/store"
	"github.com/benthos-topics/benthos-topics/plugin"
)

var errOutput = errors.New("the output is incomplete")

type streams struct {
	in       io.Reader
	out, log io.Writer
}

// job is one run of the command.
type job struct {
	tagger  *tagger
	output  output
	console *console
	summary summary
	bad     int
}

func run(ctx context.Context, s *settings, paths []string, std streams) error {
	plan, err := makePlan(paths, std.out)
	if err != nil {
		return err
	}
	j := &job{output: newOutput(std.out, s.csv), console: newConsole(std)}
	if j.tagger, err = newTagger(ctx, s.processor, j.console); err != nil {
		return err
	}
	if n := len(plan.skipped); n > 0 {
		j.console.println(fmt.Sprintf("Skipping %s of other kinds, such as %s", count(n, "file"), plan.skipped[0]))
	}
	if isTerminal(std.in) && slices.Contains(plan.sources, source{path: stdinPath}) {
		j.console.println("Reading standard input, a record a line. For files, see tag --help.")
	}

	err = j.tagAll(ctx, plan, &reader{settings: s, stdin: std.in, batches: make(chan *batch)})
	if s.report != "" { // also after Ctrl-C, which is how an endless input ends
		err = errors.Join(err, j.writeReport(s))
	}
	err = errors.Join(err, j.tagger.close(context.WithoutCancel(ctx)))
	if !errors.Is(err, errOutput) { // it would count records that nobody received
		j.console.println(j.summary.String())
	}
	if j.bad > 0 {
		err = errors.Join(err, fmt.Errorf("%s could not be tagged: see above", count(j.bad, "record")))
	}
	return err
}

func (j *job) writeReport(s *settings) error {
	page, err := plugin.Report(j.tagger.resources, modelName, s.stateDir)
	if err == nil {
		err = store.WriteFile(s.report, page)
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

// tagAll tags one batch while the next is read.
func (j *job) tagAll(ctx context.Context, plan *plan, r *reader) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	go r.readAll(reading, plan.sources)
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case b, more := <-r.batches:
			if !more && ctx.Err() == nil {
				return nil
			}
			if !more || len(b.messages) == 0 {
				continue
			}
			// What the model has learned is also written, signal or not.
			if err := j.tagBatch(context.WithoutCancel(ctx), b); err != nil {
				return err
			}
			j.console.progress(j.summary.tagged, plan.share(r.bytesRead.Load()))
		}
	}
	return errors.New("interrupted before the end of the input")
}

func (j *job) tagBatch(ctx context.Context, b *batch) error {
	if err := j.tagger.tag(ctx, b); err != nil {
		return err
	}
	good := make(service.MessageBatch, 0, len(b.messages))
	for i, message := range b.messages {
		if err := b.problem(i); err != nil {
			j.bad++
			j.console.println(err.Error())
			continue
		}
		good = append(good, message)
		j.summary.add(message)
	}
	j.console.makeRoomForOutput()
	if err := j.output.write(good); err != nil {
		return fmt.Errorf("%w: %w", errOutput, err)
	}
	return nil
}
