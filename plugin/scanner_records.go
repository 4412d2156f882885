package plugin

import (
	"context"
	"errors"
	"io"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/records"
)

const (
	recordsFieldFormat   = "format"
	recordsFieldEncoding = "encoding"
)

func recordsSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Summary("Reads text lines, JSON Lines, a JSON array, CSV or TSV, in batches, and goes on after a bad record.").
		Description(`
A line of text or a JSON object becomes a message as it is. A table's row becomes a JSON object of strings, keyed by
the header; a repeated column name gives the list of its non-empty cells. The separator is worked out, and a
`+"`sep=`"+` line, title rows and blank rows are skipped. Gzip is unpacked.

A bad record (broken JSON, a row with more or fewer cells than the header, bytes that do not fit `+"`encoding`"+`, or
more than 16 MiB) becomes a message with an error that gives the file, the line and the cause. Catch it with
`+"`errored()`"+`.

A batch holds up to 256 messages, and is passed on at once when the source goes quiet. Each message gets the
metadata `+"`delivery_id`"+`, by which `+"`topic_graph`"+` knows a message that comes again after a nack.
A source ends only when the output has taken all of it, so an output that batches needs a period.`).
		Fields(
			choiceField(recordsFieldFormat, records.Formats, "How the source is split into records. "+
				"`lines` is a message a line; one that opens with `{\"` must be a JSON object. "+
				"`json` is JSON Lines, an array of objects, or indented objects one after another. "+
				"`csv` is a table with a header, separated by commas, semicolons, tabs or bars. "+
				"`auto` goes by the extension (`.csv`, `.tsv`, `.json`, `.jsonl`, `.ndjson`, `.log`); any other source is "+
				"`json` if it opens with an object or an array of objects, `csv` if it opens with a header that has a "+
				"column such as `id`, `subject` or `description`, and otherwise `lines`.").
				Default(string(records.Auto)),
			choiceField(recordsFieldEncoding, records.Encodings,
				"The encoding of a source without a byte-order mark. A mark (UTF-8 or UTF-16) overrides it.").
				Default("utf-8"),
		)
}

func init() {
	service.MustRegisterBatchScannerCreator("records", recordsSpec(),
		func(conf *service.ParsedConfig, _ *service.Resources) (service.BatchScannerCreator, error) {
			return newRecordsCreator(conf)
		})
}

type recordsCreator struct {
	opts records.Options
}

func newRecordsCreator(conf *service.ParsedConfig) (*recordsCreator, error) {
	format, err := conf.FieldString(recordsFieldFormat)
	if err != nil {
		return nil, err
	}
	label, err := conf.FieldString(recordsFieldEncoding)
	if err != nil {
		return nil, err
	}
	var c recordsCreator
	if c.opts.Format, err = records.ParseFormat(format); err != nil {
		return nil, err
	}
	if c.opts.Encoding, err = records.ParseEncoding(label); err != nil {
		return nil, err
	}
	return &c, nil
}

// Create reads nothing itself: an input retries a failed Create for ever.
func (c *recordsCreator) Create(source io.ReadCloser, ack service.AckFunc, details *service.ScannerSourceDetails) (service.BatchScanner, error) {
	opts := c.opts
	if details != nil {
		opts.Name = details.Name()
	}
	scanner := &recordsScanner{source: source, batcher: records.NewBatcher(source, opts), ids: newDeliveryIDs()}
	return newPatientScanner(scanner, ack), nil
}

func (*recordsCreator) Close(context.Context) error { return nil }

type recordsScanner struct {
	source  io.Closer
	batcher *records.Batcher
	ids     *deliveryIDs
	// incomplete is returned once, before io.EOF, so that the input does not
	// acknowledge, and perhaps delete, a source that was not read to its end.
	incomplete error
}

func (s *recordsScanner) NextBatch(ctx context.Context) (service.MessageBatch, error) {
	if err := s.incomplete; err != nil {
		s.incomplete = nil
		return nil, err
	}
	found, err := s.batcher.Next(ctx)
	if err != nil {
		return nil, err
	}
	batch := make(service.MessageBatch, len(found))
	for i, record := range found {
		batch[i] = service.NewMessage(record.Data)
		batch[i].MetaSetMut(metaDeliveryID, s.ids.next())
		if record.Err != nil {
			batch[i].SetError(record.Err)
			if errors.Is(record.Err, records.ErrIncomplete) {
				s.incomplete = record.Err
			}
		}
	}
	return batch, nil
}

func (s *recordsScanner) Close(context.Context) error {
	s.batcher.Close()
	return s.source.Close()
}
