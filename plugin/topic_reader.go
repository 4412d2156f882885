package plugin

import (
	"errors"
	"fmt"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/bloblang"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

const (
	fieldID           = "id"
	fieldPartition    = "partition"
	fieldLearn        = "learn"
	fieldFeedback     = "feedback"
	fieldTime         = "time"
	fieldReporter     = "reporter"
	fieldWeight       = "weight"
	fieldEmbedding    = "embedding"
	fieldAlternatives = "alternatives"
)

var alternativesRange = graph.Range{Min: 0, Max: model.MaxAlternatives}

func identityFields() []*service.ConfigField {
	return []*service.ConfigField{
		referenceField(fieldID, "What identifies a message. One that comes again with the same id, text and feedback gets its first tags and is learned once. "+
			"A message without it falls back on the `delivery_id` that our scanners and inputs set, which covers a retry but not a file that is read again.",
			"ticket_id", "@kafka_key"),
		referenceField(fieldPartition, "Keeps an independent model for each value; no word or id crosses between them. A message without it is an error.", "tenant"),
	}
}

// deliveryReference finds the identity that a message's source gave it, which stands in for an id.
var deliveryReference = reference{path: "@" + metaDeliveryID}

func topicReaderFields() []*service.ConfigField {
	return []*service.ConfigField{
		service.NewBloblangField(fieldLearn).
			Description("`true`, `false`, or a check on each message. A message that is not learned changes nothing, and threads tag such messages in parallel. " +
				"Automatic mail from `parse_mail` is never learned.").
			Example("false").Example(`this.source != "monitoring"`).Default("true"),
		referenceField(fieldFeedback, "The message's right route, which teaches the routes at once. Most messages have none.", "corrected_queue"),
		referenceField(fieldTime, "When the message was written, for events and trends: RFC 3339, a mail date or a Unix time. Without it, the time of arrival.", "created_at"),
		referenceField(fieldReporter, "Who sent the message. Events then count distinct reporters, so one noisy sender raises none. Only a hash is stored.", "customer"),
		referenceField(fieldWeight, "How many messages this one stands for in volumes and spikes, if the stream is a sample. Without it, 1.", "@sample_weight").Advanced(),
		referenceField(fieldEmbedding, "A ready embedding, an array of numbers, to mix into topics and routes in place of `word_vectors`.", "embedding").Advanced(),
		rangedField(service.NewIntField(fieldAlternatives), fieldAlternatives, alternativesRange,
			"How many runner-up topics `topic_alternatives` lists.").Default(0),
	}
}

// A topicReader turns a Benthos message into a model's.
type topicReader struct {
	text                                                       *textSource
	id, partition, feedback, time, reporter, weight, embedding reference
	learn                                                      bool
	learnCheck                                                 *bloblang.Executor // in place of learn
	alternatives                                               int
	doubts                                                     *doubts
}

func parseTopicReader(conf *service.ParsedConfig) (r *topicReader, err error) {
	r = &topicReader{}
	if r.text, err = parseTextSource(conf); err != nil {
		return nil, err
	}
	for name, ref := range map[string]*reference{
		fieldID: &r.id, fieldPartition: &r.partition, fieldFeedback: &r.feedback, fieldTime: &r.time,
		fieldReporter: &r.reporter, fieldWeight: &r.weight, fieldEmbedding: &r.embedding,
	} {
		if *ref, err = parseReference(conf, name); err != nil {
			return nil, err
		}
	}
	r.doubts = newDoubts(conf.Resources().Logger(), append(r.text.named, r.id, r.time, r.reporter, r.weight, r.embedding)...)
	learn, err := conf.FieldString(fieldLearn)
	if r.learn = learn == "true"; err == nil && !r.learn && learn != "false" {
		r.learnCheck, err = conf.FieldBloblang(fieldLearn)
	}
	if err != nil {
		return nil, err
	}
	if r.alternatives, err = conf.FieldInt(fieldAlternatives); err != nil {
		return nil, err
	}
	return r, alternativesRange.Check(fieldAlternatives, float64(r.alternatives))
}

// read fills out, whose slices may point into buffer.
func (r *topicReader) read(m *service.Message, in *record, buffer *[]byte, out *model.Message) error {
	if err := in.open(m); err != nil {
		return err
	}
	r.doubts.check(in)
	*out = model.Message{Feedback: strings.TrimSpace(r.feedback.text(in)), Alternatives: r.alternatives}
	keep := func(text string) []byte {
		*buffer = append(*buffer, text...)
		return (*buffer)[len(*buffer)-len(text):]
	}
	id := r.id.text(in)
	if id == "" {
		id = deliveryReference.text(in)
		out.Fleeting = strings.HasPrefix(id, scannedPrefix)
	}
	out.ID, out.Reporter = keep(id), keep(r.reporter.text(in))

	var errs [6]error
	out.Title, out.Body, errs[0] = r.text.read(in, buffer)
	out.Partition, errs[1] = r.partition.required(in)
	out.Time, errs[2] = r.time.unixMilli(in)
	out.Weight, errs[3] = r.weight.number(in)
	out.Vector, errs[4] = r.embedding.vector(in)
	out.Learn, errs[5] = r.learns(in)
	return errors.Join(errs[:]...)
}

func (r *topicReader) learns(in *record) (bool, error) {
	if (reference{path: "@" + metaAutomatic}).text(in) == "true" {
		return false, nil
	}
	if r.learnCheck == nil {
		return r.learn, nil
	}
	result, err := in.message.BloblangQuery(r.learnCheck)
	if err != nil {
		return false, fmt.Errorf("%s: %w", fieldLearn, err)
	}
	if result != nil {
		if value, _ := result.AsStructured(); value == true || value == false {
			return value == true, nil
		}
	}
	return false, fmt.Errorf("%s: the check must give true or false", fieldLearn)
}
