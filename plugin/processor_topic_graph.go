package plugin

import (
	"context"
	"slices"
	"sync"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

const defaultModelName = "default"

func topicGraphSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Stable().
		Categories("Mapping").
		Summary("Finds the topics in a stream of text as it flows, and tags each message with its own.").
		Description(topicGraphDescription).
		Fields(slices.Concat(
			textFields(), identityFields(), []*service.ConfigField{targetField(topicPrefix)}, topicReaderFields(),
			stateFields(defaultModelName), tuningFields(), languageFields(), routeFields(), modelFields(), replicaFields(),
			[]*service.ConfigField{adminField()},
		)...).
		LintRule("root = match { "+textLint+replicaLint+" }").
		Example("Tag tickets", "Writes each ticket's topic into it.", `
input:
  file: { paths: [tickets.jsonl], scanner: { records: {} } }
pipeline:
  threads: 1
  processors:
    - topic_graph:
        fields: [subject, body]
        id: ticket_id
        target: topic
`).
		Example("Group log lines", "Keeps one model for each service, and passes only the first line of each kind.", `
pipeline:
  threads: 1
  processors:
    - topic_graph:
        preset: logs
        partition: service
    - mapping: root = if !errored() && @topic_status != "new" { deleted() }
`)
}

const topicGraphDescription = `
A message joins the closest topic, or starts one. Every message comes out: tagged, or with an error that names the cause.
One that already has an error passes untouched. Results repeat only with ` + "`pipeline.threads: 1`" + `.

Fields up to ` + "`alternatives`" + ` belong to the processor, and the rest to the model. Where processors share a model, each gives the same
preset and language, and the other settings come from the last one built that sets any. A setting that is left out has its
default, except that the max_ limits and keep_titles stay as they are stored.

| Metadata | Value |
| --- | --- |
| topic_status | joined, new, empty (no usable word) or unmatched (not learning, and nothing close). The last two have no topic. |
| topic_id | The topic: 16 hexadecimal digits that never mean two things. |
| topic_node | The place that holds the topic, from 0 to max_nodes - 1. It is reused after a reset. |
| topic_similarity | The cosine to the node joined, before the update; otherwise the highest cosine to any node. |
| topic_reset | True when this message made a node drop its former topic. |
| topic_keywords | The topic's top words as people write them, best first. |
| topic_name | The name that a person gave the topic, or else its top three keywords. |
| topic_theme | The id of the topic's theme, a group of related topics. |
| topic_route, topic_route_confidence | With routes: the route, and the probability that the best route is right. |
| topic_alternatives | With alternatives: the runner-up topics, each with id, node, name and similarity. |
| topic_events | Only when the message caused some: each with id, type (new_topic, spike, merge, split or retire), topic, name, keywords, messages and, where they apply, other and time. |
| topic_learned | Only with follow: how many messages the learner has learned the topic from; 0 with no topic. A sample can favour young topics by it. |
| topic_superseded | Only with publish, once another learner has taken over: true. What this one learns then reaches no follower. |

| Metric | Value |
| --- | --- |
| topic_messages | Messages tagged, by status. |
| topic_routed, topic_events | Messages by route; events by type. |
| topic_resets, topic_redeliveries | Nodes reset; messages that were given their first tags again. |
| topic_nodes, topic_lexicon_words, topic_partitions | The size of the model. |
| topic_snapshot_age_seconds | The age of the last snapshot saved; on a follower, the time since the learner last vouched for its snapshot. |
| topic_revision | Rises with every change. A follower has that of its snapshot. |
`

func init() {
	service.MustRegisterBatchProcessor("topic_graph", topicGraphSpec(),
		func(conf *service.ParsedConfig, res *service.Resources) (service.BatchProcessor, error) {
			return newTopicGraph(conf, res)
		})
}

type topicGraph struct {
	reader   *topicReader
	target   target
	follows  bool
	model    *topicModel
	counters topicCounters
	failures failures
	batches  sync.Pool // of *topicBatch
}

// A topicBatch is the memory that one batch passes through.
type topicBatch struct {
	record   record
	text     []byte
	sources  []*service.Message
	messages []model.Message
	results  []model.Result
	maker    tagMaker
}

func newTopicGraph(conf *service.ParsedConfig, res *service.Resources) (p *topicGraph, err error) {
	p = &topicGraph{counters: newTopicCounters(res.Metrics()), failures: failures{log: res.Logger()}}
	p.batches.New = func() any { return &topicBatch{} }
	if p.reader, err = parseTopicReader(conf); err != nil {
		return nil, err
	}
	if p.target, err = parseTarget(conf, topicPrefix); err != nil {
		return nil, err
	}
	if p.model, err = newTopicModel(conf, res, p.reader); err != nil {
		return nil, err
	}
	if p.follows = conf.Contains(fieldFollow); p.follows {
		p.reader.learn, p.reader.learnCheck = false, nil
	}
	return p, nil
}

func (p *topicGraph) ProcessBatch(_ context.Context, batch service.MessageBatch) ([]service.MessageBatch, error) {
	b := p.batches.Get().(*topicBatch)
	defer p.batches.Put(b)
	p.read(b, batch)

	p.model.tag(b.messages, b.results)
	superseded := p.model.publish.isSuperseded()
	for i, m := range b.sources {
		if superseded {
			m.MetaSetMut(metaSuperseded, true)
		}
		result := &b.results[i]
		if p.follows {
			m.MetaSetMut(metaLearned, result.Learned)
		}
		if result.Err == nil {
			result.Err = p.target.write(m, b.maker.make(&result.Tags, p.reader.alternatives > 0))
		}
		if result.Err != nil {
			p.failures.mark(m, result.Err)
		}
	}
	p.counters.count(b.results)
	clear(b.sources)
	return []service.MessageBatch{batch}, nil
}

// read fills b with the messages of batch that can be tagged.
func (p *topicGraph) read(b *topicBatch, batch service.MessageBatch) {
	b.text, b.sources, b.messages = b.text[:0], b.sources[:0], slices.Grow(b.messages[:0], len(batch))
	for _, m := range batch {
		if m.GetError() != nil {
			continue
		}
		next := b.messages[:len(b.messages)+1]
		err := p.reader.read(m, &b.record, &b.text, &next[len(b.messages)])
		clearTopicTags(m)
		if err != nil {
			p.failures.mark(m, err)
			continue
		}
		b.sources, b.messages = append(b.sources, m), next
	}
	b.results = slices.Grow(b.results[:0], len(b.messages))[:len(b.messages)]
}

func (p *topicGraph) Close(context.Context) error {
	p.model.lease.Close()
	return nil
}
