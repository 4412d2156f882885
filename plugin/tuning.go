package plugin

import (
	"errors"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/graph"
)

const (
	fieldPreset     = "preset"
	fieldThreshold  = "threshold"
	fieldAlpha      = "alpha"
	fieldBeta       = "beta"
	fieldMaxNodes   = "max_nodes"
	fieldMaxLexicon = "max_lexicon"
	fieldKeywords   = "keywords"
)

// tuningFields have no defaults in the spec, because the preset gives them.
func tuningFields() []*service.ConfigField {
	ranged := func(newField func(string) *service.ConfigField, name, description string) *service.ConfigField {
		return rangedField(newField(name), name, graph.Ranges[name], description).Optional()
	}
	return []*service.ConfigField{
		choiceField(fieldPreset, []string{"default", "paper", "logs"},
			"A set of defaults for the tuning fields: `default` for prose, `logs` for log lines, `paper` for Hohman and Marchette's model as published. "+
				"A stored model keeps its preset for life.").Optional(),
		ranged(service.NewFloatField, fieldThreshold,
			"How close a message must be to a topic to join it: the paper's τ. Higher gives more and narrower topics. The default is 0.1, or 0.6 under `logs`."),
		ranged(service.NewFloatField, fieldAlpha,
			"How fast word frequencies forget: the paper's α. They remember about 1/α messages. The default is 0.0001, or 0.1 under `paper`.").Advanced(),
		ranged(service.NewFloatField, fieldBeta,
			"Under `paper`, how far a node moves towards a message that joins it. The default, 0, means 1 - similarity.").Advanced(),
		ranged(service.NewIntField, fieldMaxNodes,
			"The most topics that a partition holds at once; a new one then resets the stalest. The default is 500, or 200 under `paper`."),
		ranged(service.NewIntField, fieldMaxLexicon,
			"The most words that a partition knows; the least used make room. The default is 50000.").Advanced(),
		ranged(service.NewIntField, fieldKeywords, "How many words `topic_keywords` lists. The default is 6.").Advanced(),
	}
}

// parseTuning overrides a preset's tuning with the fields that conf has.
func parseTuning(conf *service.ParsedConfig, t *graph.Tuning) error {
	return errors.Join(
		optional(conf.FieldFloat, conf, &t.Threshold, fieldThreshold),
		optional(conf.FieldFloat, conf, &t.Alpha, fieldAlpha),
		optional(conf.FieldFloat, conf, &t.Beta, fieldBeta),
		optional(conf.FieldInt, conf, &t.MaxNodes, fieldMaxNodes),
		optional(conf.FieldInt, conf, &t.MaxLexicon, fieldMaxLexicon),
		optional(conf.FieldInt, conf, &t.Keywords, fieldKeywords),
	)
}
