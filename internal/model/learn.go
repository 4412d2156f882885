package model

import (
	"strings"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/history"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/trend"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A learnOp is all that is stored of a message. In the journal its outcomes follow it.
type learnOp struct {
	partition    string
	key          delivery.Key // zero if the message has no id
	message      graph.Message
	title        string
	time         int64
	stated       bool
	reporter     uint64
	weight       float64
	alternatives int

	// The outcome of the classifier, which needs the words in order. Those are not stored.
	route      string
	confidence float64
}

// outcomes gives the decisions of learning a message: read from a record if there is one,
// otherwise made now and, for a stored model, recorded.
type outcomes struct {
	recorded *wire.Reader
	record   *wire.Writer
}

func (o outcomes) choice(g *graph.Graph) (graph.Choice, bool) {
	if o.recorded != nil {
		return g.DecodeChoice(o.recorded), o.recorded.Err() == nil
	}
	choice := g.Choose()
	if o.record != nil {
		choice.Encode(o.record)
	}
	return choice, true
}

func (o outcomes) upkeep(g *graph.Graph) (change graph.Change, due bool) {
	if o.recorded != nil {
		if !o.recorded.Bool() {
			return change, false
		}
		return g.DecodeChange(o.recorded), o.recorded.Err() == nil
	}
	if change, due = g.Upkeep(); o.record != nil {
		if o.record.Bool(due); due {
			change.Encode(o.record)
		}
	}
	return change, due
}

func (j journal) learn(s *state, op *learnOp) Tags {
	const replayCost = 100 // in bytes of journal: a short message takes longer to replay than its size says
	j.charge(replayCost)
	record := j.record(opLearn)
	if record != nil {
		op.encode(record)
	}
	return s.learn(op, outcomes{record: record})
}

func (s *state) replayLearn(r *wire.Reader) {
	if op := decodeLearnOp(r); s.checkDimension(len(op.message.Vector)) != nil {
		r.Failf("a vector has the wrong dimension")
	} else if r.Err() == nil {
		s.learn(&op, outcomes{recorded: r})
	}
}

func (s *state) learn(op *learnOp, o outcomes) Tags {
	s.revision++
	s.dimension = max(s.dimension, len(op.message.Vector))
	p := s.partition(op.partition)
	p.traffic += op.weight
	p.times.Observe(op.time)
	tags := Tags{Status: Empty, Route: op.route, Confidence: op.confidence}
	if len(op.message.Terms) > 0 {
		tags = p.learn(s, op, o)
	}
	p.count(op, tags, tags.Route == s.settings.FallbackRoute)
	s.deliveries.Add(op.key, tags)
	return tags
}

func (p *partition) learn(s *state, op *learnOp, o outcomes) Tags {
	p.graph.Observe(op.message)
	choice, ok := o.choice(p.graph)
	if !ok {
		return Tags{Status: Empty}
	}
	tags := Tags{Node: int32(choice.Node), Similarity: choice.Similarity}
	alternatives := p.runnersUp(nil, choice.Node, op.alternatives)
	p.beginEvents(op.time, op.stated)
	if retired := p.graph.Learn(choice); retired.ID != 0 {
		tags.Reset = true
		p.retire(retired.ID)
	}
	if choice.Founds != 0 {
		tags.Status, p.topics[choice.Founds] = Started, &topic{}
	}

	learned := p.graph.Topic(choice.Node)
	t := p.relabel(learned)
	tags.Label = t.label
	s.setRoute(&tags, op)
	t.volume += op.weight
	p.history.Add(choice.Node, history.Entry{
		Topic: learned.ID, Time: op.time, Title: op.title, Route: tags.Route, Keywords: learned.Keywords,
		Similarity: float32(choice.Similarity), New: tags.Status == Started, Reset: tags.Reset,
	})
	arrival := trend.Arrival{Traffic: p.traffic, Weight: op.weight, Elapsed: p.times.Elapsed, Stated: op.stated, Reporter: op.reporter}
	switch t.alarm.Observe(arrival, s.settings.MinEventSize) {
	case trend.Established:
		p.raise(NewTopic, t, 0)
	case trend.Spike:
		p.raise(Spike, t, 0)
	}

	for change, due := o.upkeep(p.graph); due; change, due = o.upkeep(p.graph) {
		p.apply(change)
	}
	tags.Extras = newExtras(alternatives, p.raised)
	return tags
}

// count adds a learned message to the timeline.
func (p *partition) count(op *learnOp, tags Tags, fallback bool) {
	messages := trend.Period{Start: p.times.Recent, End: p.times.Recent, Messages: op.weight}
	switch tags.Status {
	case Started:
		messages.New = op.weight
	case Empty:
		messages.Empty = op.weight
	}
	if fallback {
		messages.Fallback = op.weight
	}
	period := p.timeline.Add(messages, p.allSeries)
	if tags.Label == nil {
		return
	}
	t := p.topics[tags.Label.ID]
	if t == nil { // the message's own upkeep has merged it
		t = p.topics[p.resolve(tags.Label.ID)]
	}
	if t != nil {
		t.series[period] += float32(op.weight)
	}
}

func (op *learnOp) encode(w *wire.Writer) {
	w.Text(op.partition)
	delivery.EncodeKey(w, op.key)
	w.Count(len(op.message.Terms))
	for _, term := range op.message.Terms {
		encodeWord(w, term.Word)
		flags := int(term.Count) << 1
		if term.InTitle {
			flags |= 1
		}
		w.Count(flags)
	}
	w.Floats(op.message.Vector)
	w.Text(op.title)
	w.Int(op.time)
	w.Bool(op.stated)
	w.Uint(op.reporter)
	if w.Bool(op.weight != 1); op.weight != 1 {
		w.Float(op.weight)
	}
	w.Count(op.alternatives)
	if w.Text(op.route); op.route != "" {
		w.Float(op.confidence)
	}
}

func decodeLearnOp(r *wire.Reader) learnOp {
	op := learnOp{partition: r.Text(), key: delivery.DecodeKey(r), weight: 1}
	op.message.Terms = wire.List(r, func(r *wire.Reader) text.Term {
		word, flags := decodeWord(r), r.Below(2*text.MaxTextBytes)
		if flags < 2 {
			r.Failf("a term has no count")
		}
		return text.Term{Word: word, Count: int32(flags >> 1), InTitle: flags&1 == 1}
	})
	op.message.Vector, op.title, op.time, op.stated, op.reporter = r.Floats(), r.Text(), r.Int(), r.Bool(), r.Uint()
	if r.Bool() {
		op.weight = r.Float()
	}
	op.alternatives = r.Below(MaxAlternatives + 1)
	if op.route = r.Text(); op.route != "" {
		op.confidence = r.Float()
	}
	return op
}

// encodeWord writes the spelling, then the stem's length if the spelling starts with it, as most
// do, or else 0 and the stem.
func encodeWord(w *wire.Writer, word *text.Word) {
	if w.Text(word.Spelling); strings.HasPrefix(word.Spelling, word.Stem) {
		w.Count(len(word.Stem))
	} else {
		w.Count(0)
		w.Text(word.Stem)
	}
}

func decodeWord(r *wire.Reader) *text.Word {
	word := &text.Word{Spelling: r.Text()}
	if word.Stem = word.Spelling[:r.Below(len(word.Spelling)+1)]; word.Stem == "" {
		word.Stem = r.Text()
	}
	if word.Stem == "" {
		r.Failf("a word has no stem")
	}
	return word
}
