package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/keyword"
	"github.com/benthos-topics/benthos-topics/internal/related"
)

const (
	fieldMethod         = "method"
	fieldStreamKeywords = "stream_keywords"
	fieldThreadMemory   = "thread_memory"

	documentPrefix = "document_"

	metaDocumentKeywords = documentPrefix + "keywords"
	metaThreadKeywords   = documentPrefix + "thread_keywords"
	metaStreamKeywords   = documentPrefix + "stream_keywords"
)

var (
	keywordMethods    = []string{string(keyword.WindowTextRank), string(keyword.IncrementalTextRank), string(keyword.TFIDF)}
	threadMemoryRange = graph.Range{Min: 1000, Max: 1_000_000_000}
	errNoThread       = errors.New("method is incremental_textrank, which needs thread to be set")
)

func documentKeywordsSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Stable().
		Categories("Mapping").
		Summary("Says what a message is about, in its own top words and phrases.").
		Description(documentKeywordsDescription).
		Fields(documentFields(documentPrefix,
			"What identifies a message. One that comes again with the same id and text gets its first answer and is counted once.",
			"The conversation that a message belongs to. A message without it stands alone.",
			choiceField(fieldMethod, keywordMethods,
				"`textrank` ranks the phrases of each message alone, `incremental_textrank` those of its whole `thread` so far, "+
					"and `tfidf` its single words, against about the last 10,000 messages.").Default(string(keyword.WindowTextRank)),
			rangedField(service.NewIntField(fieldKeywords), fieldKeywords, graph.Ranges[fieldKeywords],
				"The most keywords in each list.").Default(keyword.DefaultCount),
			service.NewBoolField(fieldStreamKeywords).
				Description("Also list the keywords that have recurred most in the message's partition since start-up.").Default(false),
			rangedField(service.NewIntField(fieldThreadMemory), fieldThreadMemory, threadMemoryRange,
				"How many words, links and phrases all threads hold together, at up to about 150 bytes each. The longest idle threads make room.").Advanced().Default(500_000),
		)...).
		LintRule(`root = match { `+textLint+` this.method == "incremental_textrank" && this.thread.or("") == "" => ["`+errNoThread.Error()+`"] }`).
		Example("Describe tickets", "Writes each ticket's keywords into it, as `about.keywords`.", `
pipeline:
  threads: 1
  processors:
    - document_keywords:
        fields: [subject, body]
        target: about
`).
		Example("Follow conversations", "Gives each reply the keywords of its whole conversation.", `
pipeline:
  threads: 1
  processors:
    - document_keywords:
        method: incremental_textrank
        id: comment_id
        thread: ticket_id
`)
}

const documentKeywordsDescription = `
Every message comes out: with keywords, or with an error that names the cause. One that already has an error passes untouched.
Threads, word frequencies and the stream's keywords are kept in memory, and start empty after a restart or a reload.

| Metadata | Value |
| --- | --- |
| document_keywords | The keywords in lower case, best first. Empty only if the message has no usable word. |
| document_thread_keywords | For a message in a thread: the keywords that have recurred most in it. |
| document_stream_keywords | With stream_keywords: the same for the whole stream. |
`

func init() {
	service.MustRegisterBatchProcessor("document_keywords", documentKeywordsSpec(),
		func(conf *service.ParsedConfig, res *service.Resources) (service.BatchProcessor, error) {
			return newDocumentKeywords(conf, res)
		})
}

type documentKeywords struct {
	reader    *documentReader
	target    target
	extractor *keyword.Extractor
}

func newDocumentKeywords(conf *service.ParsedConfig, res *service.Resources) (p *documentKeywords, err error) {
	p = &documentKeywords{}
	if p.reader, err = parseDocumentReader(conf, res.Logger()); err != nil {
		return nil, err
	}
	if p.target, err = parseTarget(conf, documentPrefix); err != nil {
		return nil, err
	}
	s := keyword.Settings{Language: p.reader.options.Language, MaxPartitions: cmp.Or(p.reader.maxPartitions, related.DefaultMaxPartitions)}
	err = errors.Join(
		optional(conf.FieldString, conf, (*string)(&s.Method), fieldMethod),
		optional(conf.FieldBool, conf, &s.Stream, fieldStreamKeywords),
		rangedValue(conf.FieldInt, conf, &s.Count, fieldKeywords, graph.Ranges[fieldKeywords]),
		rangedValue(conf.FieldInt, conf, &s.ThreadMemory, fieldThreadMemory, threadMemoryRange),
	)
	switch {
	case err != nil:
		return nil, err
	case !slices.Contains(keywordMethods, string(s.Method)):
		return nil, fmt.Errorf("method is %q; it must be one of %s", s.Method, strings.Join(keywordMethods, ", "))
	case s.Method == keyword.IncrementalTextRank && p.reader.thread.path == "":
		return nil, errNoThread
	}
	p.extractor = keyword.NewExtractor(s)
	return p, nil
}

func (p *documentKeywords) ProcessBatch(_ context.Context, batch service.MessageBatch) ([]service.MessageBatch, error) {
	for _, doc := range p.reader.read(batch, metaDocumentKeywords, metaThreadKeywords, metaStreamKeywords) {
		found, err := p.extractor.Extract(keyword.Message{Partition: doc.partition, Thread: doc.thread, Delivery: doc.delivery, Document: &doc.Document})
		if err == nil {
			err = p.target.write(doc.source, keywordTags(found))
		}
		if err != nil {
			p.reader.failures.mark(doc.source, err)
		}
	}
	return []service.MessageBatch{batch}, nil
}

func keywordTags(found keyword.Keywords) []tag {
	tags := []tag{{metaDocumentKeywords, anyList(found.Message)}}
	if found.Thread != nil {
		tags = append(tags, tag{metaThreadKeywords, anyList(found.Thread)})
	}
	if found.Stream != nil {
		tags = append(tags, tag{metaStreamKeywords, anyList(found.Stream)})
	}
	return tags
}

func (*documentKeywords) Close(context.Context) error { return nil }
