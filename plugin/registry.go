package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// Benthos builds a processor any number of times, closes it once for each thread while others
// still use it, and sometimes never. So a model belongs to no processor: it lives in a slot, under
// its name, and processors hold leases on the slot.

const (
	fieldName     = "name"
	fieldStateDir = "state_dir"

	namePattern = `^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$`
	nameRule    = "it must be up to 100 letters, digits, _, - and ., and not start with - or ."
)

func stateFields(defaultName string) []*service.ConfigField {
	return []*service.ConfigField{
		service.NewStringField(fieldName).
			Description("Processors of one name and `state_dir` share one model. The default is the processor's label, or else `" + defaultName +
				"`, which only one processor may go by without saying so.").
			LintRule(fmt.Sprintf(`root = if !this.string().re_match(%q) { ["name is %%q; %s".format(this.string())] }`, namePattern, nameRule)).
			Optional(),
		service.NewStringField(fieldStateDir).
			Description("The directory that holds a folder of state for each name. With `\"\"` the model is kept in memory only.").
			Default("./topic-state"),
	}
}

var isolated atomic.Bool

// Isolate keeps every processor built from now on away from stored state and from the network:
// models start empty, in memory. Call it before running config tests.
func Isolate() { isolated.Store(true) }

// A resident is what a slot holds. One that is kept in memory is never closed.
type resident interface {
	Save() error
	Close() error
}

type slot[T resident] struct {
	dir string // "" for a model in memory

	mu       sync.Mutex
	holders  int
	loaded   bool
	value    T
	services map[string]io.Closer
	claims   map[string][]weak.Pointer[lease[T]] // by role; see roles.go
}

// storedSlots holds, by absolute path, the slots of stored models. Those of models in memory are
// in the resources of their config, under a memoryKey.
var storedSlots sync.Map

type memoryKey string

// A lease is a processor's hold on a slot. It can be used again after Close.
type lease[T resident] struct {
	slot *slot[T]
	open func(dir string) (T, error)
	log  *service.Logger

	mu    sync.RWMutex
	held  bool
	value T

	resigned atomic.Bool // from its roles, at the first Close
}

// A home is where a processor's model lives.
type home struct {
	name    string
	dir     string // absolute, or "" for memory
	unnamed bool
}

func parseHome(conf *service.ParsedConfig, res *service.Resources, defaultName string) (h home, err error) {
	h.name = res.Label()
	if err := optional(conf.FieldString, conf, &h.name, fieldName); err != nil {
		return h, err
	}
	h.unnamed = h.name == ""
	if h.name = cmp.Or(h.name, defaultName); !regexp.MustCompile(namePattern).MatchString(h.name) {
		return h, fmt.Errorf("name is %q; %s", h.name, nameRule)
	}
	stateDir, err := conf.FieldString(fieldStateDir)
	if err == nil && stateDir != "" && !isolated.Load() {
		h.dir, err = filepath.Abs(filepath.Join(stateDir, h.name))
	}
	return h, err
}

// newLease finds the slot that conf names and holds it. If the slot is empty, open fills it from
// a directory, or from nothing if that is "".
func newLease[T resident](conf *service.ParsedConfig, res *service.Resources, defaultName string, open func(dir string) (T, error)) (*lease[T], error) {
	h, err := parseHome(conf, res, defaultName)
	if err != nil {
		return nil, err
	}
	return leaseAt(h, res, open)
}

func leaseAt[T resident](h home, res *service.Resources, open func(dir string) (T, error)) (*lease[T], error) {
	var found any
	if h.dir == "" {
		found, _ = res.GetOrSetGeneric(memoryKey(h.name), &slot[T]{})
	} else {
		found, _ = storedSlots.LoadOrStore(h.dir, &slot[T]{dir: h.dir})
	}
	s, ok := found.(*slot[T])
	if !ok {
		return nil, fmt.Errorf("name is %q, which another kind of processor has", h.name)
	}
	l := &lease[T]{slot: s, open: open, log: res.Logger()}
	if h.unnamed && !l.claimAlone(roleUnnamed) {
		return nil, errors.New("two processors have no name, and would share a model by accident; give each its own name, or both the same one")
	}
	if err := l.hold(); err != nil {
		l.resigned.Store(true)
		return nil, err
	}
	return l, nil
}

func (l *lease[T]) hold() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held {
		return nil
	}
	s := l.slot
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.loaded {
		if s.value, err = l.open(s.dir); err != nil {
			return err
		}
	}
	s.holders++
	s.loaded, l.held, l.value = true, true, s.value
	return nil
}

// use runs work on the model, which stays open meanwhile.
func (l *lease[T]) use(work func(T)) error {
	for !l.useIfHeld(work) {
		if err := l.hold(); err != nil {
			return err
		}
	}
	return nil
}

func (l *lease[T]) useIfHeld(work func(T)) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.held {
		work(l.value)
	}
	return l.held
}

// Close saves the model, and closes it if no other lease holds it. It logs a failure and does not
// return it, since Benthos would drop the error and skip closing the processors after this one.
func (l *lease[T]) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.held {
		return
	}
	var none T
	l.held, l.value = false, none
	s := l.slot
	s.mu.Lock()
	defer s.mu.Unlock()
	l.resigned.Store(true)
	s.holders--
	err := s.stopUnclaimed()
	if s.holders > 0 || s.dir == "" {
		err = errors.Join(err, s.value.Save())
	} else {
		err = errors.Join(err, s.value.Close())
		s.value, s.loaded = none, false
	}
	if err != nil {
		l.log.Errorf("Could not save the state in %s; its journal stands: %v", s.dir, err)
	}
}
