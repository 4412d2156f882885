package model

import (
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/ring"
)

// aliases remembers where the last maxAliases merged topics went. The zero value is empty.
type aliases struct {
	order ring.Ring[alias]
	into  map[graph.ID]graph.ID
}

type alias struct{ from, into graph.ID }

func (a *aliases) add(from, into graph.ID) {
	if a.into == nil {
		a.into = map[graph.ID]graph.ID{}
	}
	if _, dropped, full := a.order.Push(alias{from, into}, maxAliases); full {
		delete(a.into, dropped.from)
	}
	a.into[from] = into
}

// resolve follows id through its merges.
func (a *aliases) resolve(id graph.ID) graph.ID {
	for range len(a.into) {
		into, merged := a.into[id]
		if !merged {
			break
		}
		id = into
	}
	return id
}
