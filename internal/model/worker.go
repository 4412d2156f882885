package model

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/history"
	"github.com/benthos-topics/benthos-topics/internal/route"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/vector"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// Limits on one message, set far above real use.
const (
	MaxPartitionBytes = 512
	MaxWeight         = 1e6
	MaxAlternatives   = 20
)

// An analysis is how text is read under one set of settings. It lends out workers.
type analysis struct {
	settings Settings
	vectors  *vector.Table

	mu   sync.Mutex
	idle []*worker // not a sync.Pool, whose collections would cost the word caches
}

// A worker holds all that one goroutine needs to tag a batch without allocating.
type worker struct {
	*analysis
	analyzer     *text.Analyzer
	inputs       []input
	scratch      graph.Scratch
	routeScratch route.Scratch
	identity     wire.Writer
	sifter       *sifter // made once a word is erased
}

// An input is a message made ready for the lock.
type input struct {
	*Message
	learnOp
	doc      text.Document
	buffer   []float32
	feedback delivery.Key // of the message's latest correction if it has feedback, and otherwise its key
}

func newAnalysis(s Settings) (a *analysis, err error) {
	a = &analysis{settings: s}
	if s.WordVectors != "" {
		if a.vectors, err = vector.Load(s.WordVectors); err != nil {
			return nil, fmt.Errorf("word_vectors: %w", err)
		}
	}
	return a, nil
}

// borrow returns a worker, which the caller releases.
func (m *Model) borrow() (*worker, error) {
	if m.analysis.Load() == nil { // a stored model that nobody has configured
		a, err := newAnalysis(m.Settings())
		if err != nil {
			return nil, err
		}
		m.analysis.CompareAndSwap(nil, a)
	}
	return m.analysis.Load().borrow()
}

func (a *analysis) borrow() (*worker, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if last := len(a.idle) - 1; last >= 0 {
		w := a.idle[last]
		a.idle = a.idle[:last]
		return w, nil
	}
	analyzer, err := text.NewAnalyzer(a.settings.textOptions())
	return &worker{analysis: a, analyzer: analyzer}, err
}

func (w *worker) release() {
	const keptTokens = 1 << 12 // a huge message must not hold its memory for ever
	for i := range w.inputs {
		if w.inputs[i].Message = nil; cap(w.inputs[i].doc.Tokens) > keptTokens {
			w.inputs[i] = input{}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, w)
}

// prepare does all that needs no lock, and sets the error of each message that cannot be tagged.
func (w *worker) prepare(messages []Message, results []Result) {
	w.inputs = slices.Grow(w.inputs[:0], len(messages))[:len(messages)]
	now := time.Now().UnixMilli()
	for i := range messages {
		results[i] = Result{Err: w.read(&w.inputs[i], &messages[i], now)}
	}
}

func (w *worker) read(in *input, m *Message, now int64) error {
	in.Message = m
	in.learnOp = learnOp{partition: m.Partition, alternatives: min(m.Alternatives, MaxAlternatives), weight: m.Weight, time: m.Time, stated: m.Time != 0}
	if len(m.Partition) > MaxPartitionBytes {
		return fmt.Errorf("the partition key has %d bytes; the limit is %d", len(m.Partition), MaxPartitionBytes)
	}
	if in.weight == 0 {
		in.weight = 1
	} else if !(in.weight >= 1 && in.weight <= MaxWeight) {
		return fmt.Errorf("the weight is %v; it must be from 1 to %.0f", in.weight, MaxWeight)
	}
	if !in.stated {
		in.time = now
	}
	if err := w.analyzer.Analyze(&in.doc, m.Title, m.Body); err != nil {
		return err
	}
	in.message.Terms = in.doc.Terms
	if len(m.Reporter) > 0 {
		in.reporter = max(1, xxh3.Hash(m.Reporter))
	}
	if m.Learn && w.settings.Titles {
		in.title = history.Title(m.Title, m.Body)
	}
	w.identify(in)
	return w.embed(in)
}

// identify sets the keys under which a redelivery is found.
func (w *worker) identify(in *input) {
	in.feedback = delivery.Key{}
	if len(in.ID) == 0 {
		return
	}
	id := &w.identity
	id.Data = id.Data[:0]
	id.Text(in.Partition)
	id.Bytes(in.ID)
	id.Bytes(bytes.TrimSpace(in.Title))
	id.Bytes(bytes.TrimSpace(in.Body))
	in.key = xxh3.Hash128(id.Data)
	if in.feedback = in.key; in.Feedback != "" {
		id.Bool(true)
		in.feedback = xxh3.Hash128(id.Data)
	}
}

func (w *worker) embed(in *input) error {
	switch {
	case len(in.Vector) > vector.MaxDimension:
		return fmt.Errorf("the embedding has %d numbers; the limit is %d", len(in.Vector), vector.MaxDimension)
	case len(in.Vector) > 0:
		in.buffer = append(in.buffer[:0], in.Vector...)
		if !vector.Normalize(in.buffer) {
			return errors.New("the embedding is all zeros, or is not finite")
		}
	case w.vectors != nil:
		in.buffer = w.vectors.Mean(in.buffer, &in.doc)
	default:
		return nil
	}
	if len(in.buffer) > 0 {
		in.message.Vector = in.buffer
	}
	return nil
}
