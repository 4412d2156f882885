package plugin

import (
	"errors"
	"fmt"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/bloblang"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

const (
	fieldFields      = "fields"
	fieldTextMapping = "text_mapping"
)

var defaultTextFields = []string{"subject", "title", "summary", "text", "body", "description", "message", "content"}

func textFields() []*service.ConfigField {
	return []*service.ConfigField{
		service.NewStringListField(fieldFields).
			Description("Keys, or dot paths, whose values are the text; an array or object gives the strings in it. " +
				"Letter case is ignored and missing ones are skipped, but an object with none of them is an error on that message. " +
				"A `subject`, `title` or `summary` is the message's title. " +
				"Only a body that opens with `{\"` is read as JSON; any other is the text itself. " +
				"Unset or empty, it is `[" + strings.Join(defaultTextFields, ", ") + "]`.").
			Example([]string{"subject", "comments.body"}).
			Optional(),
		service.NewBloblangField(fieldTextMapping).
			Description("A mapping that gives the text, in place of `fields`.").
			Example(`root = this.comments.index(-1).body`).
			Optional(),
	}
}

var errFieldsTwice = errors.New("fields and text_mapping are both set; set only one")

// textLint is a case for the match of a spec's lint rule.
var textLint = `this.exists("fields") && this.exists("text_mapping") => ["` + errFieldsTwice.Error() + `"],`

// A textSource says where a message's text is.
type textSource struct {
	fields  []string
	isTitle []bool
	named   []reference // the fields, unless they are the default
	mapping *bloblang.Executor
}

func parseTextSource(conf *service.ParsedConfig) (*textSource, error) {
	s := &textSource{}
	if err := optional(conf.FieldBloblang, conf, &s.mapping, fieldTextMapping); err != nil {
		return nil, err
	}
	if err := optional(conf.FieldStringList, conf, &s.fields, fieldFields); err != nil {
		return nil, err
	}
	for _, field := range s.fields {
		s.named = append(s.named, reference{fieldFields, field})
	}
	if len(s.fields) == 0 {
		s.fields = defaultTextFields
	} else if s.mapping != nil {
		return nil, errFieldsTwice
	}
	for _, field := range s.fields {
		s.isTitle = append(s.isTitle, text.IsTitleField(field))
	}
	return s, nil
}

// read returns a record's title and body. Where it must join or unescape them it appends to
// buffer, whose old contents stay good.
func (s *textSource) read(in *record, buffer *[]byte) (title, body []byte, err error) {
	if s.mapping != nil {
		body, err = s.mapped(in.message)
		return nil, body, err
	}
	if !in.isObject {
		return nil, in.plain, nil
	}
	found := false
	gather := func(titles bool) []byte {
		start := len(*buffer)
		for i, field := range s.fields {
			if s.isTitle[i] == titles {
				text, there := in.appendText(*buffer, field)
				*buffer, found = text, found || there
			}
		}
		return (*buffer)[start:]
	}
	if title, body = gather(true), gather(false); !found {
		return nil, nil, fmt.Errorf("the message has none of the text fields (%s); it has %s; name its text in fields", strings.Join(s.fields, ", "), in.keys())
	}
	return title, body, nil
}

func (s *textSource) mapped(m *service.Message) ([]byte, error) {
	result, err := m.BloblangQuery(s.mapping)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fieldTextMapping, err)
	}
	if result == nil {
		return nil, nil
	}
	if result.HasStructured() {
		tree, err := result.AsStructured()
		return appendStrings(nil, tree), err
	}
	body, err := result.AsBytes()
	if string(body) == "null" { // a missing field
		return nil, err
	}
	return body, err
}

// appendStrings appends each string in value as a line.
func appendStrings(buffer []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return append(append(buffer, value...), '\n')
	case []byte:
		return append(append(buffer, value...), '\n')
	case []any:
		for _, item := range value {
			buffer = appendStrings(buffer, item)
		}
	case map[string]any:
		for _, m := range appendMembers(nil, value) {
			buffer = appendStrings(buffer, m.decoded)
		}
	}
	return buffer
}
