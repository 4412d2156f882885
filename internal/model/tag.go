package model

import (
	"fmt"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/graph"
)

// Tag fills results, which is as long as messages, and learns from those that ask for it, in order.
func (m *Model) Tag(messages []Message, results []Result) {
	// A run of this much text keeps its terms in the processor's cache, and the lock for under a millisecond.
	const runBytes, messageBytes = 16 << 10, 128
	for len(messages) > 0 {
		n := 0
		for size := 0; n < len(messages) && size < runBytes; n++ {
			size += messageBytes + len(messages[n].Title) + len(messages[n].Body)
		}
		m.tagRun(messages[:n], results[:n])
		messages, results = messages[n:], results[n:]
	}
}

func (m *Model) tagRun(messages []Message, results []Result) {
	w, err := m.borrow()
	if err == nil {
		defer w.release()
		w.prepare(messages, results)
		if slices.ContainsFunc(messages, func(m Message) bool { return m.Learn }) {
			err = m.change(func(s *state, j journal) error { return w.tag(s, j, results) })
		} else {
			err = m.view(func(s *state) error { return w.tag(s, journal{}, results) })
		}
	}
	if err != nil {
		for i := range results {
			results[i] = Result{Err: err}
		}
	}
}

func (w *worker) tag(s *state, j journal, results []Result) error {
	for i := range results {
		if results[i].Err == nil {
			results[i] = w.tagOnce(s, j, &w.inputs[i])
		}
	}
	return nil
}

// tagOnce is tagOne with a guard for a fleeting id, which it keeps out of the journal.
func (w *worker) tagOnce(s *state, j journal, in *input) Result {
	if !in.Fleeting || in.Feedback != "" {
		return w.tagOne(s, j, in)
	}
	key := in.key
	if tags, known := s.fleeting.Find(key); known {
		return Result{Tags: tags, Redelivered: true}
	}
	in.key, in.feedback = delivery.Key{}, delivery.Key{}
	result := w.tagOne(s, j, in)
	if in.Learn && result.Err == nil {
		s.fleeting.Add(key, result.Tags)
	}
	return result
}

func (w *worker) tagOne(s *state, j journal, in *input) Result {
	// Only the latest correction repeats, since a person may undo one by making an earlier one again.
	if tags, known := s.deliveries.Find(in.feedback); known && (in.Feedback == "" || in.Feedback == tags.Route) {
		return Result{Tags: tags, Redelivered: true}
	}
	if err := s.checkDimension(len(in.message.Vector)); err != nil {
		return Result{Err: fmt.Errorf("the embedding %w", err)}
	}
	s.erased.filter(w, in)
	p := s.partitions[in.Partition]
	if !in.Learn {
		tags := p.match(in, &w.scratch)
		w.classify(s, in)
		s.setRoute(&tags, &in.learnOp)
		if tags.Label == nil {
			return Result{Tags: tags}
		}
		return Result{Tags: tags, Learned: p.graph.Topic(int(tags.Node)).Size}
	}
	if p == nil && len(s.partitions) >= s.settings.MaxPartitions {
		return Result{Err: fmt.Errorf("the model has %d partitions, and max_partitions allows no more", len(s.partitions))}
	}
	if in.Feedback != "" {
		return w.correct(s, j, in)
	}
	w.classify(s, in)
	return Result{Tags: j.learn(s, &in.learnOp)}
}

// match tags a message without learning it. The partition may be nil.
func (p *partition) match(in *input, scratch *graph.Scratch) Tags {
	if len(in.message.Terms) == 0 {
		return Tags{Status: Empty}
	}
	tags := Tags{Status: Unmatched}
	if p == nil {
		return tags
	}
	match, found := p.graph.Match(in.message, scratch)
	if tags.Similarity = match.Similarity; found {
		tags.Status, tags.Node, tags.Label = Joined, int32(match.Node), p.label(p.graph.Topic(match.Node))
	} else {
		match.Node = -1
	}
	tags.Extras = newExtras(p.runnersUp(scratch, match.Node, in.Alternatives), nil)
	return tags
}

func (p *partition) runnersUp(scratch *graph.Scratch, chosen, n int) []Alternative {
	if n == 0 {
		return nil
	}
	var alternatives []Alternative
	for _, match := range p.graph.RunnersUp(make([]graph.Match, 0, n), scratch, chosen, n) {
		alternatives = append(alternatives, Alternative{p.label(p.graph.Topic(match.Node)), match.Node, match.Similarity})
	}
	return alternatives
}

func newExtras(alternatives []Alternative, events []Event) *Extras {
	if len(alternatives)+len(events) == 0 {
		return nil
	}
	return &Extras{alternatives, events}
}
