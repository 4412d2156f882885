package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

const (
	fieldThread = "thread"

	// maxKeyBytes limits an id, thread or partition, which is kept in memory. A mail header's line fits.
	maxKeyBytes = 1024
)

// documentFields are those that document_keywords and related_documents share, around a processor's own.
func documentFields(prefix, aboutID, aboutThread string, own ...*service.ConfigField) []*service.ConfigField {
	return slices.Concat(textFields(), []*service.ConfigField{
		referenceField(fieldID, aboutID+" Without it, the `delivery_id` that our scanners and inputs set covers a retry, but not a file that is read again.", "ticket_id"),
		referenceField(fieldThread, aboutThread, "conversation_id"),
		referenceField(fieldPartition, "Keeps each value's messages apart; no word or id crosses between them. A message without it is an error.", "tenant"),
		targetField(prefix),
	}, own, []*service.ConfigField{
		choiceField(fieldLanguage, text.Languages(), "The stemmer and stop list; `none` has neither.").Default("english"),
		service.NewStringListField(fieldStopWords).Description("Words to ignore, in every inflection, besides the language's own.").Optional(),
		service.NewBoolField(fieldMask).Description("Ignore e-mail addresses, URL paths and queries, and long numbers.").Advanced().Default(true),
		rangedField(service.NewIntField(fieldMaxPartitions), fieldMaxPartitions, model.MaxPartitionsRange,
			"The most partitions; a message of one more passes with an error. The default is 10000.").Advanced().Optional(),
	})
}

// rangedValue reads a numeric field, if conf has it, and checks its range.
func rangedValue[T int | float64](read func(...string) (T, error), conf *service.ParsedConfig, value *T, name string, r graph.Range) error {
	if err := optional(read, conf, value, name); err != nil || !conf.Contains(name) {
		return err
	}
	return r.Check(name, float64(*value))
}

// A documentReader analyses the messages of a processor that works on whole documents.
type documentReader struct {
	text                  *textSource
	id, thread, partition reference
	options               text.Options
	maxPartitions         int // 0 if not stated
	failures              failures
	analyzers             sync.Pool // of *text.Analyzer
}

// A document is a message that has been read.
type document struct {
	text.Document
	source                *service.Message
	id, thread, partition string
	delivery              delivery.Key
}

func parseDocumentReader(conf *service.ParsedConfig, log *service.Logger) (*documentReader, error) {
	r := &documentReader{failures: failures{log: log}}
	var errs [7]error
	r.text, errs[0] = parseTextSource(conf)
	r.id, errs[1] = parseReference(conf, fieldID)
	r.thread, errs[2] = parseReference(conf, fieldThread)
	r.partition, errs[3] = parseReference(conf, fieldPartition)
	errs[4] = rangedValue(conf.FieldInt, conf, &r.maxPartitions, fieldMaxPartitions, model.MaxPartitionsRange)
	errs[5] = parseLanguage(conf, &r.options.Language, &r.options.StopWords, &r.options.Mask)
	_, errs[6] = text.NewAnalyzer(r.options)
	r.analyzers.New = func() any {
		analyzer, _ := text.NewAnalyzer(r.options) // checked above
		return analyzer
	}
	return r, errors.Join(errs[:]...)
}

// read returns the documents of a batch, and marks each message that it cannot read. It removes
// the given metadata, so that an earlier processor's does not pass for ours.
func (r *documentReader) read(batch service.MessageBatch, metadata ...string) []document {
	analyzer := r.analyzers.Get().(*text.Analyzer)
	defer r.analyzers.Put(analyzer)
	var in record
	documents := make([]document, 0, len(batch))
	for _, m := range batch {
		if m.GetError() != nil {
			continue
		}
		doc, err := r.readOne(m, &in, analyzer)
		for _, key := range metadata {
			m.MetaDelete(key)
		}
		if err != nil {
			r.failures.mark(m, err)
			continue
		}
		documents = append(documents, doc)
	}
	return documents
}

func (r *documentReader) readOne(m *service.Message, in *record, analyzer *text.Analyzer) (doc document, err error) {
	if err := in.open(m); err != nil {
		return doc, err
	}
	doc = document{source: m, id: r.id.text(in), thread: r.thread.text(in)}
	if doc.partition, err = r.partition.required(in); err != nil {
		return doc, err
	}
	if err := errors.Join(keepKey(fieldID, &doc.id), keepKey(fieldThread, &doc.thread), keepKey(fieldPartition, &doc.partition)); err != nil {
		return doc, err
	}
	title, body, err := r.text.read(in, new([]byte))
	if err != nil {
		return doc, err
	}
	if id := cmp.Or(r.id.text(in), deliveryReference.text(in)); id != "" {
		var identity wire.Writer
		identity.Texts([]string{doc.partition, doc.thread, id})
		identity.Bytes(title)
		identity.Bytes(body)
		doc.delivery = xxh3.Hash128(identity.Data)
	}
	err = analyzer.Analyze(&doc.Document, title, body)
	return doc, err
}

// keepKey makes a key fit to keep: of bounded size, and sharing no memory with its message.
func keepKey(setting string, key *string) error {
	if len(*key) > maxKeyBytes {
		return fmt.Errorf("%s: the value has %d bytes; the limit is %d", setting, len(*key), maxKeyBytes)
	}
	*key = strings.Clone(*key)
	return nil
}
