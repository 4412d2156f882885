package plugin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/valyala/fastjson"
)

// maxBodyBytes limits a body that is read as JSON or as text.
const maxBodyBytes = 64 << 20

// A record is a message opened for reading: an object's members, or else plain text.
// JSON bytes are decoded only as far as they are asked for. A record is reused between messages.
type record struct {
	message  *service.Message
	isObject bool
	plain    []byte
	members  []member
	found    []any
	parser   fastjson.Parser
}

type member struct {
	key     string
	decoded any
	parsed  *fastjson.Value // in place of decoded, until that is asked for
}

func (r *record) open(m *service.Message) error {
	clear(r.members)
	r.message, r.isObject, r.plain, r.members = m, false, nil, r.members[:0]
	if m.HasStructured() {
		tree, _ := m.AsStructured() // cannot fail on a tree
		if object, ok := tree.(map[string]any); ok {
			r.isObject, r.members = true, appendMembers(r.members, object)
			return nil
		}
	}
	body, err := m.AsBytes()
	if err != nil {
		return err
	}
	if len(body) > maxBodyBytes {
		return fmt.Errorf("the message has %d bytes; the limit is %d", len(body), maxBodyBytes)
	}
	body = trimBOM(body)
	if !opensObject(body) {
		r.plain = body
		return nil
	}
	parsed, err := r.parser.ParseBytes(body)
	if err != nil || fastjson.ValidateBytes(body) != nil { // Parse alone is lenient
		// Unlike fastjson's, this error does not quote the message.
		if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
			return fmt.Errorf("the message opens like an object but is not valid JSON: %w", err)
		}
		return fmt.Errorf("the message is nested more than %d deep, which is the limit", fastjson.MaxDepth)
	}
	r.isObject = true
	parsed.GetObject().Visit(func(key []byte, value *fastjson.Value) {
		r.members = append(r.members, member{key: string(key), parsed: value})
	})
	return nil
}

func trimBOM(body []byte) []byte { return bytes.TrimPrefix(body, []byte("\ufeff")) }

func opensObject(body []byte) bool {
	rest, braced := bytes.CutPrefix(bytes.TrimSpace(body), []byte("{"))
	return braced && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}

func appendMembers(members []member, object map[string]any) []member {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		members = append(members, member{key: key, decoded: object[key]})
	}
	return members
}

func (m *member) value() any {
	if m.parsed != nil {
		m.decoded, m.parsed = decode(m.parsed), nil
	}
	return m.decoded
}

// decode copies a value out of the parser's memory, as the tree that Benthos would make.
func decode(v *fastjson.Value) any {
	switch kind := v.Type(); kind {
	case fastjson.TypeString:
		return string(v.GetStringBytes())
	case fastjson.TypeNumber:
		return json.Number(v.MarshalTo(nil)) // a float64 would round a long id
	case fastjson.TypeTrue, fastjson.TypeFalse:
		return kind == fastjson.TypeTrue
	case fastjson.TypeArray:
		list := make([]any, len(v.GetArray()))
		for i, item := range v.GetArray() {
			list[i] = decode(item)
		}
		return list
	case fastjson.TypeObject:
		object := map[string]any{}
		v.GetObject().Visit(func(key []byte, item *fastjson.Value) { object[string(key)] = decode(item) })
		return object
	}
	return nil
}

// find returns the values at a key or dot path, in any letter case. A path passes through every
// item of an array unless it gives an index. The result is good until the next call.
func (r *record) find(path string) []any {
	r.found = findIn(r.found[:0], r.members, path)
	return r.found
}

// appendText appends each string at a path as a line, and reports whether the path is there.
func (r *record) appendText(buffer []byte, path string) (_ []byte, found bool) {
	for i, m := range r.members {
		if len(m.key) > len(path) {
			continue
		}
		if m.parsed != nil && len(m.key) == len(path) && strings.EqualFold(m.key, path) && m.parsed.Type() == fastjson.TypeString {
			buffer, found = append(append(buffer, m.parsed.GetStringBytes()...), '\n'), true
			continue
		}
		r.found = findIn(r.found[:0], r.members[i:i+1], path)
		for _, value := range r.found {
			if number, ok := value.(json.Number); ok {
				value = string(number)
			}
			buffer, found = appendStrings(buffer, value), true
		}
	}
	return buffer, found
}

func findIn(found []any, members []member, path string) []any {
	for i := range members {
		key := members[i].key
		if len(key) > len(path) || len(key) < len(path) && path[len(key)] != '.' || !strings.EqualFold(key, path[:len(key)]) {
			continue
		}
		if len(key) == len(path) {
			found = append(found, members[i].value())
		} else {
			found = findBelow(found, members[i].value(), path[len(key)+1:])
		}
	}
	return found
}

func findBelow(found []any, value any, path string) []any {
	switch value := value.(type) {
	case map[string]any:
		return findIn(found, appendMembers(nil, value), path)
	case []any:
		head, _, _ := strings.Cut(path, ".")
		if i, err := strconv.Atoi(head); err == nil && i >= 0 && i < len(value) {
			return findIn(found, []member{{key: head, decoded: value[i]}}, path)
		}
		for _, item := range value {
			found = findBelow(found, item, path)
		}
	}
	return found
}

// keys lists an object's keys for an error message.
func (r *record) keys() string {
	const most = 30
	var keys []string
	for _, m := range r.members[:min(len(r.members), most)] {
		keys = append(keys, fmt.Sprintf("%.60q", m.key))
	}
	if len(r.members) > most {
		keys = append(keys, "…")
	}
	return strings.Join(keys, ", ")
}
