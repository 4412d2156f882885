package plugin

import (
	"context"
	"fmt"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/mail"
)

// metaAutomatic is the metadata key that is true for an auto-reply or a bounce.
// The topic processor tags such a message and does not learn it.
const metaAutomatic = "mail_automatic"

func parseMailSpec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Categories("Parsing").
		Summary("Turns a raw e-mail into an object with its headers and the text that its sender wrote.").
		Description(fmt.Sprintf(`The object has these fields. One that the mail lacks is empty.

- `+"`subject`"+`: decoded, as sent.
- `+"`body`"+`: what the sender wrote, with HTML as text. Quoted history, signatures and legal footers are removed; inline answers and forwarded text are kept.
- `+"`full_body`"+`: all the text.
- `+"`from`, `from_name`"+`: the sender's address and name.
- `+"`to`"+`: a list of addresses.
- `+"`date`"+`: in RFC 3339 form.
- `+"`message_id`, `in_reply_to`"+`: without angle brackets.
- `+"`attachments`"+`: a list of file names.
- `+"`automatic`"+`: true for an auto-reply, a bounce or a receipt. The metadata `+"`%s`"+` says the same, and `+"`topic_graph`"+` does not learn such mail.

A message that is not mail, or that passes a limit, keeps its bytes and gets an error that names the cause. The limits are %d MiB as sent, %d MiB for one text part with its markup, %d MiB of text, %d MiB of headers, %d parts and %d levels of nesting. A message that already has an error passes unchanged.`,
			metaAutomatic, mail.MaxSize>>20, mail.MaxTextPart>>20, mail.MaxTextSize>>20, mail.MaxHeaderSize>>20, mail.MaxParts, mail.MaxDepth)).
		Field(service.NewObjectField("").Default(map[string]any{})).
		Example("Read a Maildir", "Each file is one message.", `
input:
  file:
    paths: [Maildir/cur/*, Maildir/new/*]
    scanner:
      to_the_end: {}
pipeline:
  processors:
    - parse_mail: {}
`)
}

func init() {
	service.MustRegisterBatchProcessor("parse_mail", parseMailSpec(),
		func(*service.ParsedConfig, *service.Resources) (service.BatchProcessor, error) {
			return mailParser{}, nil
		})
}

type mailParser struct{}

func (mailParser) ProcessBatch(_ context.Context, batch service.MessageBatch) ([]service.MessageBatch, error) {
	for _, message := range batch {
		if message.GetError() != nil {
			continue
		}
		if err := parseMail(message); err != nil {
			message.SetError(err)
		}
	}
	return []service.MessageBatch{batch}, nil
}

func (mailParser) Close(context.Context) error { return nil }

func parseMail(message *service.Message) error {
	raw, err := message.AsBytes()
	if err != nil {
		return err
	}
	parsed, err := mail.Parse(raw)
	if err != nil {
		return err
	}
	date := ""
	if !parsed.Date.IsZero() {
		date = parsed.Date.Format(time.RFC3339)
	}
	message.SetStructuredMut(map[string]any{
		"subject":     parsed.Subject,
		"body":        parsed.Body,
		"full_body":   parsed.FullBody,
		"from":        parsed.From,
		"from_name":   parsed.FromName,
		"to":          anyList(parsed.To),
		"date":        date,
		"message_id":  parsed.MessageID,
		"in_reply_to": parsed.InReplyTo,
		"attachments": anyList(parsed.Attachments),
		"automatic":   parsed.Automatic,
	})
	message.MetaSetMut(metaAutomatic, parsed.Automatic)
	return nil
}
