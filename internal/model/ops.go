package model

import (
	"github.com/benthos-topics/benthos-topics/internal/store"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// An opCode opens each journal record. A code never changes its meaning or its layout.
type opCode int

const (
	opLearn opCode = iota
	opSettings
	opEdit
	opErase
	opRoutes
	opTeach
	opCodes
)

// An op is a change to the state whose outcome is settled before it is applied.
// Learning a message is the one change that is not; see learn.go.
type op interface {
	code() opCode
	encode(*wire.Writer)
	// decode fails the reader unless the op can be applied to the state.
	decode(*state, *wire.Reader)
	apply(*state)
}

// A journal is where operations are recorded. For a model in memory it records nothing.
type journal struct {
	store *store.Store
}

// record starts a record, or returns nil.
func (j journal) record(code opCode) *wire.Writer {
	if j.store == nil {
		return nil
	}
	w := j.store.Record()
	w.Count(int(code))
	return w
}

func (j journal) flush() error {
	if j.store == nil {
		return nil
	}
	return j.store.Flush()
}

func (j journal) charge(bytes int64) {
	if j.store != nil {
		j.store.Charge(bytes)
	}
}

// run applies an op and records it.
func (j journal) run(s *state, o op) {
	s.revision++
	o.apply(s)
	if w := j.record(o.code()); w != nil {
		o.encode(w)
	}
}

// replay applies the next record.
func (s *state) replay(r *wire.Reader) {
	var o op
	switch opCode(r.Below(int(opCodes))) {
	case opLearn:
		s.replayLearn(r)
		return
	case opSettings:
		o = &settingsOp{}
	case opEdit:
		o = &editOp{}
	case opRoutes:
		o = &routesOp{}
	case opTeach:
		o = &teachOp{}
	case opErase:
		o, s.erasedInJournal = &eraseOp{}, true
	}
	if o.decode(s, r); r.Err() == nil {
		journal{}.run(s, o)
	}
}
