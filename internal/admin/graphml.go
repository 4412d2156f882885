package admin

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

type (
	graphML struct {
		XMLName xml.Name     `xml:"http://graphml.graphdrawing.org/xmlns graphml"`
		Keys    []graphMLKey `xml:"key"`
		Graph   struct {
			EdgeDefault string        `xml:"edgedefault,attr"`
			Nodes       []graphMLNode `xml:"node"`
			Edges       []graphMLEdge `xml:"edge"`
		} `xml:"graph"`
	}
	graphMLKey struct {
		ID   string `xml:"id,attr"`
		For  string `xml:"for,attr"`
		Name string `xml:"attr.name,attr"`
		Type string `xml:"attr.type,attr"`
	}
	graphMLNode struct {
		ID   graph.ID      `xml:"id,attr"`
		Data []graphMLData `xml:"data"`
	}
	graphMLEdge struct {
		Source graph.ID    `xml:"source,attr"`
		Target graph.ID    `xml:"target,attr"`
		Data   graphMLData `xml:"data"`
	}
	graphMLData struct {
		Key   string `xml:"key,attr"`
		Value string `xml:",chardata"`
	}
)

// Graph tools look for a node's `label` and an edge's `weight`.
const edgeAttribute = "weight"

var nodeAttributes = []struct {
	name, kind string
	of         func(model.TopicView) any
}{
	{"label", "string", func(t model.TopicView) any { return t.Name }},
	{"keywords", "string", func(t model.TopicView) any { return strings.Join(t.Keywords, " ") }},
	{"messages", "double", func(t model.TopicView) any { return t.Messages }},
	{"growth", "double", func(t model.TopicView) any { return t.Growth }},
	{"theme", "string", func(t model.TopicView) any { return t.Theme }},
	{"route", "string", func(t model.TopicView) any { return t.Route }},
	{"pinned", "boolean", func(t model.TopicView) any { return t.Pinned }},
	{"node", "int", func(t model.TopicView) any { return t.Node }},
}

func marshalGraphML(g model.GraphView) ([]byte, error) {
	doc := graphML{Keys: []graphMLKey{{edgeAttribute, "edge", edgeAttribute, "double"}}}
	for _, a := range nodeAttributes {
		doc.Keys = append(doc.Keys, graphMLKey{a.name, "node", a.name, a.kind})
	}
	doc.Graph.EdgeDefault = "undirected"
	for _, t := range g.Topics {
		node := graphMLNode{ID: t.ID}
		for _, a := range nodeAttributes {
			node.Data = append(node.Data, graphMLData{a.name, fmt.Sprint(a.of(t))})
		}
		doc.Graph.Nodes = append(doc.Graph.Nodes, node)
	}
	for _, e := range g.Edges {
		doc.Graph.Edges = append(doc.Graph.Edges, graphMLEdge{e.From, e.To, graphMLData{edgeAttribute, fmt.Sprint(e.Similarity)}})
	}
	content, err := xml.MarshalIndent(doc, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, content), err
}
