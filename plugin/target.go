package plugin

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/Jeffail/gabs/v2"
	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const fieldTarget = "target"

func targetField(prefix string) *service.ConfigField {
	return service.NewStringField(fieldTarget).
		Description("Also write the tags into the body, as an object at this dot path, without the `" + prefix + "` prefix. " +
			"A body of plain text becomes an object that holds it as `text`. Unset, the body is untouched, byte for byte.").
		Example("topic").
		Optional()
}

// A tag is a metadata key and its value, which must be of a type that Bloblang knows and be shared with nothing.
type tag struct {
	key   string
	value any
}

// A target writes tags as metadata and, if it has a path, into the body.
type target struct {
	prefix  string
	path    []string
	escaped string // the path as sjson takes it
}

func parseTarget(conf *service.ParsedConfig, prefix string) (target, error) {
	t, path := target{prefix: prefix}, ""
	if err := optional(conf.FieldString, conf, &path, fieldTarget); err != nil || path == "" {
		return t, err
	}
	t.path = strings.Split(path, ".")
	for _, key := range t.path {
		t.escaped += ".:" + gjson.Escape(key) // the colon keeps a number from making an array
	}
	t.escaped = t.escaped[1:]
	return t, nil
}

func (t target) write(m *service.Message, tags []tag) error {
	for _, tag := range tags {
		m.MetaSetMut(tag.key, tag.value)
	}
	if t.path == nil {
		return nil
	}
	if !m.HasBytes() && m.HasStructured() {
		if tree, _ := m.AsStructuredMut(); isObject(tree) {
			return t.writeTree(tree, tags)
		}
	}
	body, err := m.AsBytes()
	if err != nil {
		return err
	}
	if body = trimBOM(body); !opensObject(body) {
		body = append(appendJSON([]byte(`{"text":`), string(body)), '}')
	}
	if body, err = sjson.SetRawBytes(body, t.escaped, t.object(tags)); err != nil {
		return fmt.Errorf("%s: %w", fieldTarget, err)
	}
	m.SetBytes(body)
	return nil
}

func isObject(tree any) bool {
	_, ok := tree.(map[string]any)
	return ok
}

func (t target) writeTree(tree any, tags []tag) error {
	object := make(map[string]any, len(tags))
	for _, tag := range tags {
		object[strings.TrimPrefix(tag.key, t.prefix)] = cloneValue(tag.value)
	}
	if _, err := gabs.Wrap(tree).Set(object, t.path...); err != nil {
		return fmt.Errorf("%s: %w", fieldTarget, err)
	}
	return nil
}

func cloneValue(value any) any {
	switch value := value.(type) {
	case []any:
		clone := make([]any, len(value))
		for i, item := range value {
			clone[i] = cloneValue(item)
		}
		return clone
	case map[string]any:
		clone := make(map[string]any, len(value))
		for key, item := range value {
			clone[key] = cloneValue(item)
		}
		return clone
	}
	return value
}

func (t target) object(tags []tag) []byte {
	object := append(make([]byte, 0, 320), '{')
	for i, tag := range tags {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(gjson.AppendJSONString(object, strings.TrimPrefix(tag.key, t.prefix)), ':')
		object = appendJSON(object, tag.value)
	}
	return append(object, '}')
}

// appendJSON is json.Marshal without its cost on the values that every message has.
func appendJSON(buffer []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return gjson.AppendJSONString(buffer, value)
	case int64:
		return strconv.AppendInt(buffer, value, 10)
	case float64:
		return strconv.AppendFloat(buffer, value, 'g', -1, 64)
	case bool:
		return strconv.AppendBool(buffer, value)
	case []any:
		buffer = append(buffer, '[')
		for i, item := range value {
			if i > 0 {
				buffer = append(buffer, ',')
			}
			buffer = appendJSON(buffer, item)
		}
		return append(buffer, ']')
	}
	encoded, _ := json.Marshal(value) // tags hold only finite numbers, strings, lists and maps
	return append(buffer, encoded...)
}
