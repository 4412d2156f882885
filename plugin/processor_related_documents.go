package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/related"
	"github.com/benthos-topics/benthos-topics/internal/vector"
)

const (
	fieldWindow              = "window"
	fieldMatches             = "matches"
	fieldMinSimilarity       = "min_similarity"
	fieldMinVectorSimilarity = "min_vector_similarity"

	defaultArchiveName = "related"
	relatedPrefix      = "related_"

	metaRelatedID         = relatedPrefix + "id"
	metaRelatedDocuments  = relatedPrefix + "documents"
	metaRelatedSimilarity = relatedPrefix + "similarity"
)

var (
	windowRange     = graph.Range{Min: 2, Max: related.MaxWindow}
	matchesRange    = graph.Range{Min: 1, Max: 100}
	similarityRange = graph.Range{Min: 0, Max: 0.9999}
)

func relatedDocumentsSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Stable().
		Categories("Mapping").
		Summary("Lists the earlier documents that are most like a message, such as the duplicates of a ticket.").
		Description(relatedDocumentsDescription).
		Fields(documentFields(relatedPrefix,
			"What identifies a message, and names its document unless it has a `thread`. "+
				"One that comes again with the same id and text gets its first answer and is counted once; a changed text extends the document.",
			"The conversation that a message belongs to. Its messages make one document, of that name.",
			append(stateFields(defaultArchiveName),
				rangedField(service.NewIntField(fieldWindow), fieldWindow, windowRange,
					"How many of a partition's last messages have their documents kept. The default is 10000.").Optional(),
				rangedField(service.NewIntField(fieldMatches), fieldMatches, matchesRange, "The most documents to list.").Default(5),
				rangedField(service.NewFloatField(fieldMinSimilarity), fieldMinSimilarity, similarityRange,
					"The TF-IDF cosine that a related document must exceed.").Default(related.DefaultMinSimilarity),
				service.NewStringField(fieldWordVectors).
					Description("A fastText, word2vec or GloVe text file, which may be gzipped. Documents are then compared by the mean vector of their top 8 words, "+
						"and by TF-IDF only where one of the two has no word in the file. That finds like subjects in other words, but fewer duplicates, and it reads the whole window for each message.").
					Example("glove.6B.100d.txt.gz").Optional(),
				rangedField(service.NewFloatField(fieldMinVectorSimilarity), fieldMinVectorSimilarity, similarityRange,
					"With `word_vectors`, the cosine of mean vectors that a related document must exceed.").Advanced().Default(related.DefaultMinVectorSimilarity),
			)...,
		)...).
		LintRule("root = match { "+textLint+" }").
		Example("Flag duplicate tickets", "Names the earlier ticket that each one most likely repeats.", `
pipeline:
  threads: 1
  processors:
    - related_documents:
        fields: [subject, body]
        id: ticket_id
    - mutation: root.possible_duplicate_of = if !errored() && @related_similarity >= 0.6 { @related_documents.index(0).id }
`)
}

const relatedDocumentsDescription = `
Every message comes out: with its related documents, or with an error that names the cause. One that already has an error passes untouched.
No answer leaves before it is in the journal under ` + "`state_dir`" + `. A stored window keeps its language for life,
and its ` + "`window` and `max_partitions`" + ` until a config states others. Where processors share a name, the other settings come from the last one built.

| Metadata | Value |
| --- | --- |
| related_documents | The most similar documents in the window, each with id and similarity: best first, and of equals the oldest first. |
| related_similarity | The similarity of the first, or 0 if there is none. |
| related_id | The name that later messages will know this document by: its thread, else its id, else one made up. |

A message with no usable word has no related documents and is not kept.
`

func init() {
	service.MustRegisterBatchProcessor("related_documents", relatedDocumentsSpec(),
		func(conf *service.ParsedConfig, res *service.Resources) (service.BatchProcessor, error) {
			return newRelatedDocuments(conf, res)
		})
}

type relatedDocuments struct {
	reader *documentReader
	target target
	lease  *lease[*related.Archive]
}

func newRelatedDocuments(conf *service.ParsedConfig, res *service.Resources) (p *relatedDocuments, err error) {
	p = &relatedDocuments{}
	if p.reader, err = parseDocumentReader(conf, res.Logger()); err != nil {
		return nil, err
	}
	if p.target, err = parseTarget(conf, relatedPrefix); err != nil {
		return nil, err
	}
	options := related.Options{Language: p.reader.options.Language, MaxPartitions: p.reader.maxPartitions}
	if options.Settings, err = parseRelatedSettings(conf); err != nil {
		return nil, err
	}
	p.lease, err = newLease(conf, res, defaultArchiveName, func(dir string) (*related.Archive, error) {
		return openArchive(dir, options, res.Logger())
	})
	if err != nil {
		return nil, err
	}
	if err := p.lease.value.Configure(options); err != nil {
		p.lease.Close()
		return nil, err
	}
	return p, nil
}

func parseRelatedSettings(conf *service.ParsedConfig) (s related.Settings, err error) {
	var vectors string
	err = errors.Join(
		rangedValue(conf.FieldInt, conf, &s.Window, fieldWindow, windowRange),
		rangedValue(conf.FieldInt, conf, &s.Matches, fieldMatches, matchesRange),
		rangedValue(conf.FieldFloat, conf, &s.MinSimilarity, fieldMinSimilarity, similarityRange),
		rangedValue(conf.FieldFloat, conf, &s.MinVectorSimilarity, fieldMinVectorSimilarity, similarityRange),
		optional(conf.FieldString, conf, &vectors, fieldWordVectors),
	)
	if err != nil || vectors == "" {
		return s, err
	}
	if s.Vectors, err = vector.Load(vectors); err != nil {
		return s, fmt.Errorf("%s: %w", fieldWordVectors, err)
	}
	return s, nil
}

func openArchive(dir string, options related.Options, log *service.Logger) (*related.Archive, error) {
	archive, err := related.Open(dir, options, log)
	switch {
	case err != nil || dir == "":
	case archive.Created():
		log.Infof("Related documents in %s: created", dir)
	default:
		log.Infof("Related documents in %s: loaded %d documents", dir, archive.Len())
	}
	return archive, err
}

func (p *relatedDocuments) ProcessBatch(_ context.Context, batch service.MessageBatch) ([]service.MessageBatch, error) {
	documents := p.reader.read(batch, metaRelatedID, metaRelatedDocuments, metaRelatedSimilarity)
	messages := make([]related.Message, len(documents))
	for i, doc := range documents {
		messages[i] = related.Message{Partition: doc.partition, ID: cmp.Or(doc.thread, doc.id), Delivery: doc.delivery, Terms: doc.Terms}
	}
	var results []related.Result
	openErr := p.lease.use(func(archive *related.Archive) { results = archive.Relate(messages) })
	for i, doc := range documents {
		err := openErr
		if err == nil {
			err = results[i].Err
		}
		if err == nil {
			err = p.target.write(doc.source, relatedTags(results[i].Answer))
		}
		if err != nil {
			p.reader.failures.mark(doc.source, err)
		}
	}
	return []service.MessageBatch{batch}, nil
}

func relatedTags(answer related.Answer) []tag {
	documents, best := make([]any, len(answer.Matches)), 0.0
	for i, match := range answer.Matches {
		documents[i], best = map[string]any{"id": match.Item, "similarity": match.Score}, max(best, match.Score)
	}
	tags := []tag{{metaRelatedDocuments, documents}, {metaRelatedSimilarity, best}}
	if answer.ID != "" {
		tags = append(tags, tag{metaRelatedID, answer.ID})
	}
	return tags
}

func (p *relatedDocuments) Close(context.Context) error {
	p.lease.Close()
	return nil
}
