package model

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// The errors of a request that is wrong, as against one that failed.
var (
	ErrNotFound = errors.New("not found")
	ErrRefused  = errors.New("refused")
)

func refusef(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRefused, fmt.Sprintf(format, args...))
}

// An Action is what an [Edit] does to a topic.
type Action uint8

// The actions. To name or route a topic also pins it.
const (
	Rename Action = iota // to Text; "" gives it back its keywords
	Pin
	Unpin // and drop its name and route
	Send  // to the route Text; "" leaves it to the classifier
	Merge // with Other; the pinned one survives, or else the older
	Delete
	actions
)

// An Edit is a person's change to a topic. An alias stands for the topic it was merged into.
type Edit struct {
	Action       Action
	Partition    string
	Topic, Other graph.ID
	Text         string
}

// MaxNameBytes limits the name of a topic or a route.
const MaxNameBytes = 200

// Edit makes a change durably, and returns the topic that it leaves.
func (m *Model) Edit(e Edit) (survivor graph.ID, err error) {
	e.Text = strings.TrimSpace(e.Text)
	err = m.commit(func(s *state, j journal) error {
		op := &editOp{e, time.Now().UnixMilli()}
		if p := s.partitions[e.Partition]; p != nil {
			op.Topic, op.Other = p.resolve(e.Topic), p.resolve(e.Other)
		}
		if err := op.check(s); err != nil {
			return err
		}
		if e.Action == Rename && len(s.erased) > 0 && newSifter(s.settings, s.erased).holds(e.Text) {
			return refusef("the name holds a word that has been erased")
		}
		if e.Action == Merge {
			merge := s.partitions[e.Partition].graph.MergeOf(op.Topic, op.Other)
			op.Topic, op.Other = merge.Topic, merge.Other
		}
		j.run(s, op)
		survivor = op.Topic
		return nil
	})
	return survivor, err
}

type editOp struct {
	Edit
	time int64
}

func (op *editOp) pins() bool {
	return op.Action == Pin || op.Text != "" && (op.Action == Rename || op.Action == Send)
}

func (op *editOp) check(s *state) error {
	p, err := s.findPartition(op.Partition)
	if err != nil {
		return err
	}
	t := p.find(op.Topic)
	switch {
	case t == nil:
		return fmt.Errorf("topic %v: %w", op.Topic, ErrNotFound)
	case op.Action == Merge && p.find(op.Other) == nil:
		return fmt.Errorf("topic %v: %w", op.Other, ErrNotFound)
	case op.Action == Merge && op.Topic == op.Other:
		return refusef("both ids stand for topic %v", op.Topic)
	case op.pins() && !t.Pinned && p.pins()+1 >= s.settings.Tuning.MaxNodes:
		return refusef("max_nodes is %d, and one node must stay unpinned", s.settings.Tuning.MaxNodes)
	case op.Action == Send && op.Text != "" && !s.isRoute(op.Text):
		return refusef("%v", s.checkRoute(op.Text))
	case op.Action >= actions:
		return refusef("action %d is unknown", op.Action)
	}
	return checkName(op.Text)
}

func checkName(name string) error {
	if len(name) > MaxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return refusef("a name must be one line of UTF-8, of at most %d bytes", MaxNameBytes)
	}
	return nil
}

func (op *editOp) apply(s *state) {
	p := s.partitions[op.Partition]
	p.beginEvents(op.time, false)
	if op.pins() {
		p.graph.Pin(op.Topic, true)
	}
	switch t := p.topics[op.Topic]; op.Action {
	case Rename:
		t.name = op.Text
	case Send:
		t.route = op.Text
	case Unpin:
		t.name, t.route = "", ""
		p.graph.Pin(op.Topic, false)
	case Merge:
		p.apply(graph.Change{Kind: graph.Merge, Topic: op.Topic, Other: op.Other})
	case Delete:
		p.apply(graph.Change{Kind: graph.Retire, Topic: op.Topic})
		return
	}
	p.relabel(p.find(op.Topic))
}

func (*editOp) code() opCode { return opEdit }

func (op *editOp) encode(w *wire.Writer) {
	w.Count(int(op.Action))
	w.Text(op.Partition)
	w.Uint(uint64(op.Topic))
	w.Uint(uint64(op.Other))
	w.Text(op.Text)
	w.Int(op.time)
}

func (op *editOp) decode(s *state, r *wire.Reader) {
	*op = editOp{Edit{Action(r.Below(int(actions))), r.Text(), graph.ID(r.Uint()), graph.ID(r.Uint()), r.Text()}, r.Int()}
	if err := op.check(s); err != nil {
		r.Failf("%w", err)
	}
}

func (s *state) findPartition(key string) (*partition, error) {
	if p := s.partitions[key]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("partition %q: %w", key, ErrNotFound)
}
