package plugin

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"weak"
)

// A processor can claim a role in its model, such as that of running a service beside it. A claim
// lasts until the processor is first closed. Benthos abandons the processors of a config that fails
// to build without closing them, so claims are weak pointers, and end with a collection too.

const (
	roleUnnamed  = "unnamed"  // goes by the default name without saying so
	roleSettings = "settings" // states the model's settings
)

// claimed reports whether a role is claimed. The caller holds the slot's lock.
func (s *slot[T]) claimed(role string) bool {
	if len(s.claims[role]) > 0 {
		s.claims[role] = slices.DeleteFunc(s.claims[role], func(claim weak.Pointer[lease[T]]) bool {
			l := claim.Value()
			return l == nil || l.resigned.Load()
		})
	}
	return len(s.claims[role]) > 0
}

// surelyClaimed is claimed, after a collection if that could change the answer.
func (s *slot[T]) surelyClaimed(role string) bool {
	if s.claimed(role) {
		runtime.GC()
	}
	return s.claimed(role)
}

func (s *slot[T]) addClaim(role string, l *lease[T]) {
	if s.claims == nil {
		s.claims, s.services = map[string][]weak.Pointer[lease[T]]{}, map[string]io.Closer{}
	}
	s.claims[role] = append(s.claims[role], weak.Make(l))
}

func (l *lease[T]) claim(role string) {
	l.slot.mu.Lock()
	defer l.slot.mu.Unlock()
	l.slot.addClaim(role, l)
}

// claimAlone claims a role unless another processor has it.
func (l *lease[T]) claimAlone(role string) bool {
	l.slot.mu.Lock()
	defer l.slot.mu.Unlock()
	taken := l.slot.surelyClaimed(role)
	if !taken {
		l.slot.addClaim(role, l)
	}
	return !taken
}

// taken reports whether any processor has a role.
func (l *lease[T]) taken(role string) bool {
	l.slot.mu.Lock()
	defer l.slot.mu.Unlock()
	return l.slot.surelyClaimed(role)
}

// serve starts a service in place of any of that role. It runs for as long as the role is
// claimed, and must not refer to the lease.
func (l *lease[T]) serve(role string, start func() (io.Closer, error)) error {
	s := l.slot
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.stop(role); err != nil {
		return err
	}
	service, err := start()
	if err != nil {
		return err
	}
	s.addClaim(role, l)
	s.services[role] = service
	return nil
}

// stopAbandoned stops the services that only abandoned processors have asked for.
func (l *lease[T]) stopAbandoned() error {
	s := l.slot
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holders > 1 {
		runtime.GC()
	}
	return s.stopUnclaimed()
}

func (s *slot[T]) stopUnclaimed() (err error) {
	for role := range s.services {
		if !s.claimed(role) {
			err = errors.Join(err, s.stop(role))
		}
	}
	return err
}

func (s *slot[T]) stop(role string) error {
	service := s.services[role]
	if service == nil {
		return nil
	}
	delete(s.services, role)
	return service.Close()
}
