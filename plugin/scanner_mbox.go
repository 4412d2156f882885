package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/mail"
	"github.com/benthos-topics/benthos-topics/internal/mbox"
	"github.com/benthos-topics/benthos-topics/internal/records"
)

// metaMboxLine is the metadata key for the line at which a message starts.
const metaMboxLine = "mbox_line"

func mboxSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Summary("Splits an mbox file into raw mail messages, for `parse_mail`.").
		Description(fmt.Sprintf(`The file is streamed, so its size does not matter, and gzip is unpacked. A message starts at a "From " line that a header follows; a sentence that opens with "From" does not split one, and ">From " is unescaped.

A message over %d MiB, or a read error, becomes an errored message that names the file and the line. After an oversized message reading goes on.

Each message has the metadata `+"`%s`, the line at which it starts, and `%s`, which a redelivery repeats.",
			mail.MaxSize>>20, metaMboxLine, metaDeliveryID)).
		Field(service.NewObjectField("").Default(map[string]any{})).
		Example("Read an exported mailbox", "Thunderbird, Apple Mail and Google Takeout export this format.", `
input:
  file:
    paths: [inbox.mbox]
    scanner:
      mbox: {}
pipeline:
  processors:
    - parse_mail: {}
`)
}

func init() {
	service.MustRegisterBatchScannerCreator("mbox", mboxSpec(),
		func(*service.ParsedConfig, *service.Resources) (service.BatchScannerCreator, error) {
			return mboxCreator{}, nil
		})
}

type mboxCreator struct{}

func (mboxCreator) Create(source io.ReadCloser, ack service.AckFunc, details *service.ScannerSourceDetails) (service.BatchScanner, error) {
	scanner := &mboxScanner{source: source, name: "mbox", reader: mbox.NewReader(records.Decompress(source), mail.MaxSize), ids: newDeliveryIDs()}
	if details != nil && details.Name() != "" {
		scanner.name = details.Name()
	}
	return newPatientScanner(scanner, ack), nil
}

func (mboxCreator) Close(context.Context) error { return nil }

type mboxScanner struct {
	source io.Closer
	name   string
	reader *mbox.Reader
	ids    *deliveryIDs
	end    error // why reading stopped
}

// NextBatch returns the messages that have arrived, which the reader's buffer
// bounds, and waits only for the first.
func (s *mboxScanner) NextBatch(context.Context) (service.MessageBatch, error) {
	const maxBatch = 64
	var batch service.MessageBatch
	for s.end == nil && (len(batch) == 0 || len(batch) < maxBatch && s.reader.Ready()) {
		next, err := s.reader.Next()
		s.end = err
		if errors.Is(err, io.EOF) {
			break
		}
		if next.TooLarge && err == nil {
			err = mail.ErrTooLarge
		}
		message := service.NewMessage(next.Data)
		message.MetaSetMut(metaMboxLine, int64(next.Line))
		message.MetaSetMut(metaDeliveryID, s.ids.next())
		if err != nil {
			// An error that is only returned is only logged.
			message.SetError(fmt.Errorf("%s:%d: %w", s.name, next.Line, err))
		}
		batch = append(batch, message)
	}
	if len(batch) == 0 {
		// A read error is returned once, so that the input does not acknowledge,
		// and perhaps delete, a source that was not read to its end.
		err := s.end
		s.end = io.EOF
		return nil, err
	}
	return batch, nil
}

func (s *mboxScanner) Close(context.Context) error { return s.source.Close() }
