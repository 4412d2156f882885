package tag

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"sync/atomic"

	_ "github.com/redpanda-data/benthos/v4/public/components/pure" // the host's default tracer and metrics
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/plugin"
)

// The processors, which are also their labels.
const (
	mailProcessor  = "parse_mail"
	topicProcessor = "topic_graph"
)

// tagger runs the same processors as a pipeline does.
type tagger struct {
	resources *service.Resources
	release   func(context.Context) error
	log       *hostLog
}

// lintPosition points into a config that the user never sees.
var lintPosition = regexp.MustCompile(`^lint errors: |\(\d+,\d+\) `)

func newTagger(ctx context.Context, config map[string]any, console *console) (*tagger, error) {
	plugin.KeepStoredSettings()
	t := &tagger{log: &hostLog{console: console}}
	builder := service.NewResourceBuilder()
	builder.SetLogger(slog.New(t.log))
	if err := builder.SetMetricsYAML("none: {}"); err != nil { // left unset, the host may pick an exporter
		return nil, err
	}
	for name, fields := range map[string]map[string]any{mailProcessor: {}, topicProcessor: config} {
		text, err := json.Marshal(map[string]any{"label": name, name: fields})
		if err != nil {
			return nil, err
		}
		// Escaped, so that the host does not take "${...}" in a path or an example for a variable.
		if err := builder.AddProcessorYAML(string(bytes.ReplaceAll(text, []byte("$"), []byte(`\u0024`)))); err != nil {
			return nil, errors.New(lintPosition.ReplaceAllString(err.Error(), ""))
		}
	}
	var err error
	if t.resources, t.release, err = builder.Build(); err != nil {
		return nil, err
	}
	// A resource is built on first use, and its settings should fail before any input is read.
	if err := t.resources.AccessProcessor(ctx, topicProcessor, func(*service.ResourceProcessor) {}); err != nil {
		return nil, errors.Join(err, t.release(ctx))
	}
	t.log.quiet.Store(true)
	return t, nil
}

// tag gives each message of b its tags or an error.
func (t *tagger) tag(ctx context.Context, b *batch) error {
	if b.rawMail {
		if err := t.process(ctx, mailProcessor, b); err != nil {
			return err
		}
	}
	return t.process(ctx, topicProcessor, b)
}

func (t *tagger) process(ctx context.Context, name string, b *batch) error {
	var results []service.MessageBatch
	var err error
	accessErr := t.resources.AccessProcessor(ctx, name, func(p *service.ResourceProcessor) {
		results, err = p.ProcessBatch(ctx, b.messages)
	})
	if err := errors.Join(accessErr, err); err != nil {
		return err
	}
	if len(results) != 1 || len(results[0]) != len(b.messages) {
		return fmt.Errorf("%s did not return one message for each that it was given", name)
	}
	b.messages = results[0]
	return nil
}

// close saves the state. A processor only logs a failure to save, so a logged error counts.
func (t *tagger) close(ctx context.Context) error {
	t.log.quiet.Store(false)
	if err := t.release(ctx); err != nil {
		return err
	}
	if t.log.failed.Load() {
		return errors.New("the run had errors: see above")
	}
	return nil
}

// hostLog shows the processors' warnings and errors on the console.
type hostLog struct {
	console *console
	quiet   atomic.Bool // hide warnings: while tagging they repeat our reports of bad records
	failed  atomic.Bool
}

func (l *hostLog) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError || level >= slog.LevelWarn && !l.quiet.Load()
}

func (l *hostLog) Handle(_ context.Context, r slog.Record) error {
	if r.Level >= slog.LevelError {
		l.failed.Store(true)
	}
	l.console.println(r.Message)
	return nil
}

func (l *hostLog) WithAttrs([]slog.Attr) slog.Handler { return l }
func (l *hostLog) WithGroup(string) slog.Handler      { return l }
