package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
metadata `+"`delivery_id`"+`, by which `+"`topic_graph`"+` knows a message that comes again after a nack.`).
		Fields(
			service.NewStringAnnotatedEnumField(recordsFieldFormat, map[string]string{
				string(records.Auto): "By the extension (`.csv`, `.tsv`, `.json`, `.jsonl`, `.ndjson`, `.log`). Any other source is " +
					"`json` if it opens with an object or an array of objects, `csv` if it opens with a header that has a " +
					"column such as `id`, `subject` or `description`, and otherwise `lines`.",
				string(records.Lines): "A message a line. A line that opens with `{\"` must be a JSON object; any other is text.",
				string(records.JSON):  "JSON Lines, an array of objects, or indented objects one after another.",
				string(records.CSV):   "A table with a header, separated by commas, semicolons, tabs or `|`.",
			}).
				Description("How the source is split into records.").
				LintRule(lintChoice(recordsFieldFormat, records.Auto, records.Lines, records.JSON, records.CSV)).
				Default(string(records.Auto)),
			service.NewStringEnumField(recordsFieldEncoding, records.Encodings...).
				Description("The encoding of a source without a byte-order mark. A mark (UTF-8 or UTF-16) overrides it.").
				LintRule(lintChoice(recordsFieldEncoding, records.Encodings...)).
				Default("utf-8"),
		)
}

// lintChoice replaces the host's rule for enums, whose message does not say what is allowed.
func lintChoice[S ~string](field string, choices ...S) string {
	list, _ := json.Marshal(choices) // strings always marshal
	return fmt.Sprintf(`let choices = %s
root = if !$choices.contains(this) { [ "%s is %%v, and must be one of %%v".format(this, $choices.join(", ")) ] }`, list, field)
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
	return service.AutoAggregateBatchScannerAcks(scanner, ack), nil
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
