package plugin

import (
	"slices"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

const (
	topicPrefix = "topic_"

	metaID           = topicPrefix + "id"
	metaNode         = topicPrefix + "node"
	metaStatus       = topicPrefix + "status"
	metaSimilarity   = topicPrefix + "similarity"
	metaReset        = topicPrefix + "reset"
	metaName         = topicPrefix + "name"
	metaKeywords     = topicPrefix + "keywords"
	metaTheme        = topicPrefix + "theme"
	metaRoute        = topicPrefix + "route"
	metaConfidence   = topicPrefix + "route_confidence"
	metaAlternatives = topicPrefix + "alternatives"
	metaEvents       = topicPrefix + "events"
	metaLearned      = topicPrefix + "learned"
	metaSuperseded   = topicPrefix + "superseded"
)

// clearTopicTags removes the tags of an earlier processor, which must not pass for ours.
func clearTopicTags(m *service.Message) {
	if _, tagged := m.MetaGetMut(metaStatus); !tagged {
		return
	}
	for _, key := range [...]string{
		metaID, metaNode, metaStatus, metaSimilarity, metaReset, metaName, metaKeywords, metaTheme, metaRoute, metaConfidence, metaAlternatives, metaEvents,
		metaLearned, metaSuperseded,
	} {
		m.MetaDelete(key)
	}
}

// A tagMaker turns a model's tags into Benthos values. Putting a string into an interface
// allocates, so it keeps the values of each node's last label.
type tagMaker struct {
	labels [1024]labelValues
	tags   []tag
}

type labelValues struct {
	label           *model.Label
	id, name, theme any
	keywords        []any
}

var statusValues = func() (values [len(model.Statuses)]any) {
	for i, name := range model.Statuses {
		values[i] = name
	}
	return values
}()

func valuesOf(l *model.Label) labelValues {
	v := labelValues{label: l, id: l.ID.String(), name: l.Name(), keywords: anyList(l.Keywords)}
	if l.Theme != 0 {
		v.theme = l.Theme.String()
	}
	return v
}

func anyList[T any](items []T) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	return list
}

// make returns the tags in a slice that the next call reuses.
func (t *tagMaker) make(in *model.Tags, alternatives bool) []tag {
	tags := t.tags[:0]
	if in.Label == nil {
		tags = append(tags, tag{metaKeywords, []any{}})
	} else {
		v := &t.labels[int(in.Node)%len(t.labels)]
		if v.label != in.Label {
			*v = valuesOf(in.Label)
		}
		tags = append(tags, tag{metaID, v.id}, tag{metaNode, int64(in.Node)}, tag{metaName, v.name}, tag{metaKeywords, slices.Clone(v.keywords)})
		if v.theme != nil {
			tags = append(tags, tag{metaTheme, v.theme})
		}
	}
	tags = append(tags, tag{metaStatus, statusValues[in.Status]}, tag{metaSimilarity, in.Similarity}, tag{metaReset, in.Reset})
	if in.Route != "" {
		tags = append(tags, tag{metaRoute, in.Route}, tag{metaConfidence, in.Confidence})
	}
	var extras model.Extras
	if in.Extras != nil {
		extras = *in.Extras
	}
	if alternatives {
		tags = append(tags, tag{metaAlternatives, alternativeValues(extras.Alternatives)})
	}
	if len(extras.Events) > 0 {
		tags = append(tags, tag{metaEvents, eventValues(extras.Events)})
	}
	t.tags = tags
	return tags
}

func alternativeValues(alternatives []model.Alternative) []any {
	values := make([]any, len(alternatives))
	for i, a := range alternatives {
		values[i] = map[string]any{"id": a.Label.ID.String(), "node": int64(a.Node), "name": a.Label.Name(), "similarity": a.Similarity}
	}
	return values
}

func eventValues(events []model.Event) []any {
	values := make([]any, len(events))
	for i, e := range events {
		value := map[string]any{
			"id": e.ID.String(), "type": e.Type.String(), "topic": e.Label.ID.String(),
			"name": e.Label.Name(), "keywords": anyList(e.Label.Keywords), "messages": e.Size,
		}
		if e.Other != 0 {
			value["other"] = e.Other.String()
		}
		if e.Stated { // the time of arrival would differ in a replay
			value["time"] = time.UnixMilli(e.Time).UTC().Format(time.RFC3339Nano)
		}
		values[i] = value
	}
	return values
}
