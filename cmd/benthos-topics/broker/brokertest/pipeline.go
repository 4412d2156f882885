// Package brokertest runs real Benthos pipelines around the broker components.
package brokertest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/redpanda-data/benthos/v4/public/components/pure" // noop, fallback and the like
	"github.com/redpanda-data/benthos/v4/public/service"
)

// Patience is how long a test waits for something that must happen.
const Patience = time.Minute

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if t.Failed() || time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Must fails the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Pipeline is a running stream, which ends with the test at the latest.
type Pipeline struct {
	// Stop shuts it down as a signal would.
	Stop func()

	t     testing.TB
	write service.MessageBatchHandlerFunc

	mu    sync.Mutex
	log   strings.Builder
	taken service.MessageBatch
}

func run(t testing.TB, build func(*Pipeline, *service.StreamBuilder) error) *Pipeline {
	t.Helper()
	p := &Pipeline{t: t}
	builder := service.NewStreamBuilder()
	builder.SetThreads(1)
	builder.SetLogger(slog.New(slog.NewTextHandler(logWriter{p}, nil)))
	Must(t, build(p, builder))
	stream, err := builder.Build()
	Must(t, err)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := stream.Run(context.Background()); err != nil {
			t.Errorf("running: %v", err)
		}
	}()
	p.Stop = sync.OnceFunc(func() {
		defer func() {
			if t.Failed() {
				t.Logf("%.4000s", p.logged())
			}
		}()
		// A stream cannot be stopped before Run has set it up.
		Eventually(t, "the stream runs", func() bool {
			err = stream.StopWithin(Patience)
			return err == nil || !strings.Contains(err.Error(), "not been run")
		})
		if <-ended; err != nil {
			t.Errorf("stopping: %v", err)
		}
	})
	t.Cleanup(p.Stop)
	return p
}

// Read runs an input. A batch is taken unless output, which may be nil and is
// called for up to four batches at once, returns an error for it.
func Read(t testing.TB, input string, output func(service.MessageBatch) error) *Pipeline {
	t.Helper()
	return run(t, func(p *Pipeline, b *service.StreamBuilder) error {
		return errors.Join(b.AddInputYAML(input), b.AddOutputYAML(p.taker(output)))
	})
}

// Write runs an output, for Send.
func Write(t testing.TB, output string) *Pipeline {
	t.Helper()
	return write(t, func(*Pipeline) string { return output })
}

// WriteWithFallback is Write, but takes the messages that the output, in flow style, refuses.
func WriteWithFallback(t testing.TB, output string) *Pipeline {
	t.Helper()
	return write(t, func(p *Pipeline) string { return fmt.Sprintf("fallback: [{%s}, {%s}]", output, p.taker(nil)) })
}

func write(t testing.TB, output func(*Pipeline) string) *Pipeline {
	t.Helper()
	return run(t, func(p *Pipeline, b *service.StreamBuilder) (err error) {
		p.write, err = b.AddBatchProducerFunc()
		return errors.Join(err, b.AddOutputYAML(output(p)))
	})
}

// taker returns the config of an output that adds to Taken what check lets pass.
func (p *Pipeline) taker(check outputFunc) string {
	return "brokertest: " + register(func(batch service.MessageBatch) error {
		if check != nil {
			if err := check(batch); err != nil {
				return err
			}
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.taken = append(p.taken, batch...)
		return nil
	})
}

// Relay runs an input, a processor and an output.
func Relay(t testing.TB, input, processor, output string) *Pipeline {
	t.Helper()
	return run(t, func(_ *Pipeline, b *service.StreamBuilder) error {
		return errors.Join(b.AddInputYAML(input), b.AddProcessorYAML(processor), b.AddOutputYAML(output))
	})
}

// Send returns the output's result for a batch.
func (p *Pipeline) Send(batch ...*service.Message) error {
	ctx, cancel := context.WithTimeout(p.t.Context(), Patience)
	defer cancel()
	return p.write(ctx, batch)
}

// Taken returns the messages taken so far.
func (p *Pipeline) Taken() service.MessageBatch {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.taken[:len(p.taken):len(p.taken)]
}

// Await returns the messages taken, once there are at least n.
func (p *Pipeline) Await(n int) service.MessageBatch {
	p.t.Helper()
	Eventually(p.t, fmt.Sprintf("%d messages are taken", n), func() bool { return len(p.Taken()) >= n })
	return p.Taken()
}

// AwaitLog waits for the log to hold text.
func (p *Pipeline) AwaitLog(text string) {
	p.t.Helper()
	Eventually(p.t, "the log says "+text, func() bool { return strings.Contains(p.logged(), text) })
}

func (p *Pipeline) logged() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

type logWriter struct{ p *Pipeline }

func (w logWriter) Write(line []byte) (int, error) {
	w.p.mu.Lock()
	defer w.p.mu.Unlock()
	return w.p.log.Write(line)
}

// The builder's own consumer function takes one batch at a time, so batches
// could never finish out of order. This output finds its function by number.
var (
	outputs    sync.Map
	lastOutput atomic.Int64
)

type outputFunc func(service.MessageBatch) error

func register(f outputFunc) string {
	n := lastOutput.Add(1)
	outputs.Store(int(n), f)
	return strconv.FormatInt(n, 10)
}

func init() {
	service.MustRegisterBatchOutput("brokertest", service.NewConfigSpec().Field(service.NewIntField("")),
		func(conf *service.ParsedConfig, _ *service.Resources) (service.BatchOutput, service.BatchPolicy, int, error) {
			n, err := conf.FieldInt()
			f, _ := outputs.LoadAndDelete(n)
			return f.(outputFunc), service.BatchPolicy{}, 4, err
		})
}

func (f outputFunc) WriteBatch(_ context.Context, batch service.MessageBatch) error { return f(batch) }
func (outputFunc) Connect(context.Context) error                                    { return nil }
func (outputFunc) Close(context.Context) error                                      { return nil }
