package plugin

import (
	"encoding/json"
	"fmt"
	"net/mail"
	"strconv"
	"strings"
	"time"

	"github.com/redpanda-data/benthos/v4/public/bloblang"
	"github.com/redpanda-data/benthos/v4/public/service"
)

// A reference names where a message holds a value: a field, or with "@" a metadata key.
// The zero value is an unset one, and finds nothing.
type reference struct {
	setting, path string
}

func referenceField(name, description string, examples ...string) *service.ConfigField {
	field := service.NewStringField(name).Description(description + " A field, a dot path, or `@key` for metadata.").Optional()
	for _, example := range examples {
		field = field.Example(example)
	}
	return field
}

func parseReference(conf *service.ParsedConfig, name string) (r reference, err error) {
	r.setting = name
	return r, optional(conf.FieldString, conf, &r.path, name)
}

// value returns what a record holds there, or nil.
func (r reference) value(in *record) any {
	if key, isMeta := strings.CutPrefix(r.path, "@"); isMeta {
		if value, found := in.message.MetaGetMut(key); found {
			return value
		}
	} else if r.path != "" {
		if found := in.find(r.path); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

// text returns the value as a string, which is empty if there is none.
func (r reference) text(in *record) string { return asText(r.value(in)) }

func asText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	return bloblang.ValueToString(value)
}

// required is text for a reference that, if it is set, every message must fill.
func (r reference) required(in *record) (string, error) {
	text := r.text(in)
	if text == "" && r.path != "" {
		return "", fmt.Errorf("%s: the message has no %q", r.setting, r.path)
	}
	return text, nil
}

func (r reference) invalid(value, allowed string) error {
	return fmt.Errorf("%s: %q is %.60q; it must be %s", r.setting, r.path, value, allowed)
}

// number returns the value as a number, which is 0 if there is none.
func (r reference) number(in *record) (float64, error) {
	text := r.text(in)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, r.invalid(text, "a number")
	}
	return n, nil
}

// Layouts that leave no doubt about day and month. One without a zone is read as UTC.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z0700",
	time.DateTime, "2006-01-02 15:04", time.DateOnly, "02/Jan/06 3:04 PM",
}

// unixMilli returns the value as a time in Unix milliseconds, which is 0 if there is none.
func (r reference) unixMilli(in *record) (int64, error) {
	text := strings.TrimSpace(r.text(in))
	if text == "" {
		return 0, nil
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 0 && n < 1e20 {
		// Seconds reach 1e11 in the year 5138, so a larger number counts a finer unit.
		for n *= 1000; n >= 1e14; {
			n /= 1000
		}
		return max(1, int64(n)), nil
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UnixMilli(), nil
		}
	}
	if t, err := mail.ParseDate(text); err == nil {
		return t.UnixMilli(), nil
	}
	return 0, r.invalid(text, "a time such as 2025-03-10T09:15:00Z, a mail date, or a Unix time")
}

// vector returns the value as a list of numbers, which is empty if there is none.
func (r reference) vector(in *record) ([]float32, error) {
	value := r.value(in)
	if value == nil {
		return nil, nil
	}
	var numbers []float32
	if text := asText(value); json.Unmarshal([]byte(text), &numbers) != nil {
		return nil, r.invalid(text, "an array of numbers")
	}
	return numbers, nil
}
