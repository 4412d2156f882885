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
	"github.com/tidwall/gjson"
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
}

type member struct {
	key     string
	decoded any
	raw     gjson.Result // if the message was bytes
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
	if !gjson.ValidBytes(body) {
		return fmt.Errorf("the message opens like an object but is not valid JSON: %w", json.Unmarshal(body, new(json.RawMessage)))
	}
	r.isObject = true
	gjson.ParseBytes(body).ForEach(func(key, value gjson.Result) bool {
		r.members = append(r.members, member{key: key.Str, raw: value})
		return true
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
	switch m.raw.Type {
	case gjson.Null:
		return m.decoded
	case gjson.Number:
		return json.Number(m.raw.Raw) // a float64 would round a long id
	case gjson.JSON:
		var tree any
		decoder := json.NewDecoder(strings.NewReader(m.raw.Raw))
		decoder.UseNumber()
		_ = decoder.Decode(&tree) // the whole body is valid
		return tree
	}
	return m.raw.Value()
}

// find returns the values at a key or dot path, in any letter case. A path passes through every
// item of an array unless it gives an index. The result is good until the next call.
func (r *record) find(path string) []any {
	r.found = findIn(r.found[:0], r.members, path)
	return r.found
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
