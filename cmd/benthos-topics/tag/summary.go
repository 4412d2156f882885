package tag

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/redpanda-data/benthos/v4/public/service"
)

const (
	topicsShown   = 15
	keywordsShown = 6
	// topicsCounted bounds the summary. Past it the smaller half is forgotten,
	// which leaves the large topics' counts as they are.
	topicsCounted = 20000
)

// summary counts the records of this run by the topic that they were tagged with.
type summary struct {
	tagged, noTopic int
	topics          map[string]*topic
	forgot          bool
}

type topic struct {
	id       string
	records  int
	name     any
	keywords any // as of its latest record
}

func (s *summary) add(message *service.Message) {
	s.tagged++
	id, ok := message.MetaGet("topic_id")
	if !ok {
		s.noTopic++
		return
	}
	t := s.topics[id]
	if t == nil {
		t = s.newTopic(id)
	}
	t.records++
	t.name, _ = message.MetaGetMut("topic_name")
	t.keywords, _ = message.MetaGetMut("topic_keywords")
}

func (s *summary) newTopic(id string) *topic {
	if s.topics == nil {
		s.topics = map[string]*topic{}
	}
	if len(s.topics) == topicsCounted {
		for _, t := range s.largestFirst()[topicsCounted/2:] {
			delete(s.topics, t.id)
		}
		s.forgot = true
	}
	s.topics[id] = &topic{id: id}
	return s.topics[id]
}

func (s *summary) largestFirst() []*topic {
	return slices.SortedFunc(maps.Values(s.topics), func(a, b *topic) int {
		return cmp.Or(cmp.Compare(b.records, a.records), cmp.Compare(a.id, b.id))
	})
}

func (s *summary) String() string {
	topics := count(len(s.topics), "topic id")
	if s.forgot {
		topics = "over " + count(topicsCounted, "topic id")
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Tagged %s with %s", count(s.tagged, "record"), topics)
	if s.noTopic > 0 {
		fmt.Fprintf(&text, "; %s got no topic", count(s.noTopic, "record"))
	}
	text.WriteString(".")
	largest := s.largestFirst()
	if len(largest) == 0 {
		return text.String()
	}
	row := func(records, id, words string) {
		fmt.Fprintf(&text, "\n%9s  %-*s  %s", records, len(largest[0].id), id, words)
	}
	row("records", "topic", "keywords")
	for _, t := range largest[:min(len(largest), topicsShown)] {
		row(humanize.Comma(int64(t.records)), t.id, t.description())
	}
	return text.String()
}

func (t *topic) description() string {
	keywords, _ := t.keywords.([]any)
	words := make([]string, min(len(keywords), keywordsShown))
	for i := range words {
		words[i] = fmt.Sprint(keywords[i])
	}
	list := strings.Join(words, ", ")
	if name, _ := t.name.(string); !strings.HasPrefix(list, name) { // a person named it
		return name + ": " + list
	}
	return list
}
