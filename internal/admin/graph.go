package admin

import (
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

type graphView struct {
	model.Overview
	Edges []edgeView `json:"edges"`
}

type edgeView struct {
	From       graph.ID `json:"from"`
	To         graph.ID `json:"to"`
	Similarity float64  `json:"similarity"`
}

func graphOf(m *model.Model, key string) (g graphView, err error) {
	if g.Overview, err = m.Overview(key); err != nil {
		return g, err
	}
	ids := map[int]graph.ID{}
	for _, t := range g.Topics {
		ids[t.Node] = t.ID
	}
	edges, err := m.Edges(key)
	g.Edges = []edgeView{}
	for _, e := range edges {
		if ids[e.From] != 0 && ids[e.To] != 0 {
			g.Edges = append(g.Edges, edgeView{ids[e.From], ids[e.To], e.Similarity})
		}
	}
	return g, err
}
