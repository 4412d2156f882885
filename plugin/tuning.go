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

	fieldThemeResolution   = "theme_resolution"
	fieldMergeThreshold    = "merge_threshold"
	fieldSharedNeighbors   = "shared_neighbors"
	fieldSplitThreshold    = "split_threshold"
	fieldLearners          = "learners"
	fieldEdges             = "edges"
	fieldAdaptiveThreshold = "adaptive_threshold"
	fieldAdaptiveAlpha     = "adaptive_alpha"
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
			"How close a message must be to a topic to join it: the paper's τ. Higher gives more and narrower topics. The default is 0.115, 0.1 under `paper` and 0.74 under `logs`. Under `default` it applies to a score, and is scaled to the stream's texts: lower for long ones."),
		ranged(service.NewFloatField, fieldAlpha,
			"How fast word frequencies forget: the paper's α. They remember about 1/α messages. The default is 0.0001, or 0.1 under `paper`.").Advanced(),
		ranged(service.NewFloatField, fieldBeta,
			"Under `paper`, how far a node moves towards a message that joins it. The default, 0, means 1 - similarity.").Advanced(),
		ranged(service.NewIntField, fieldMaxNodes,
			"The most topics that a partition holds at once; a new one then resets the stalest. The default is 500, or 200 under `paper`."),
		ranged(service.NewIntField, fieldMaxLexicon,
			"The most words that a partition knows; the least used make room. The default is 50000.").Advanced(),
		ranged(service.NewIntField, fieldKeywords, "How many words `topic_keywords` lists. The default is 6.").Advanced(),
		ranged(service.NewFloatField, fieldThemeResolution,
			"How fine the themes are. Lower gives fewer and broader ones. The default is 1."),
		ranged(service.NewFloatField, fieldMergeThreshold,
			"How alike two topics must be to become one; 0 turns merging off. The default is 0.33, or 0 under `paper` and `logs`.").Advanced(),
		ranged(service.NewIntField, fieldSharedNeighbors,
			"Two topics that have this many of their six nearest neighbours in common merge at three quarters of `merge_threshold`. The default, 0, turns that off.").Advanced(),
		ranged(service.NewFloatField, fieldSplitThreshold,
			"A topic divides when its two halves are less alike than this and would not merge again; 0 turns splitting off. "+
				"The default is 0.3, or 0 under `paper` and `logs`.").Advanced(),
		ranged(service.NewIntField, fieldLearners,
			"How many nodes may learn from one message. Runners-up that pass the threshold learn a share of the words that they already hold. The default is 1.").Advanced(),
		choiceField(fieldEdges, []string{string(graph.LazyEdges), string(graph.RowEdges), string(graph.FullEdges)},
			"When the similarities between topics are computed: `lazy`, each time a topic has grown by a quarter; `row`, for the node of every message, as in the paper; "+
				"`full`, for all nodes whenever they are read. The default is `lazy`, or `row` under `paper`.").Optional().Advanced(),
		service.NewBoolField(fieldAdaptiveThreshold).Description(
			"Whether a topic of close messages asks more of a newcomer than a broad one does. The default is false.").Optional().Advanced(),
		service.NewBoolField(fieldAdaptiveAlpha).Description(
			"Whether α rises, to 0.002 at most, when the commonest words change in frequency, and sinks back to `alpha` while they hold steady. " +
				"The default is true, or false under `paper` and `logs`.").Optional().Advanced(),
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
		optional(conf.FieldFloat, conf, &t.ThemeResolution, fieldThemeResolution),
		optional(conf.FieldFloat, conf, &t.MergeThreshold, fieldMergeThreshold),
		optional(conf.FieldInt, conf, &t.SharedNeighbours, fieldSharedNeighbors),
		optional(conf.FieldFloat, conf, &t.SplitThreshold, fieldSplitThreshold),
		optional(conf.FieldInt, conf, &t.Learners, fieldLearners),
		optional(conf.FieldString, conf, (*string)(&t.Edges), fieldEdges),
		optional(conf.FieldBool, conf, &t.AdaptiveThreshold, fieldAdaptiveThreshold),
		optional(conf.FieldBool, conf, &t.AdaptiveAlpha, fieldAdaptiveAlpha),
	)
}
