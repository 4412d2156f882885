package nats

import (
	"fmt"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// A server drops the connection, and all that is in flight on it, at a
// protocol line of 4 KiB.
const maxSubjectBytes = 2048

// subjectTemplate is an interpolated subject, cut into tokens so that a
// message's text cannot add a token, a wildcard or a system prefix.
type subjectTemplate []*service.InterpolatedString

func parseSubject(template string) (subjectTemplate, error) {
	var tokens subjectTemplate
	var err error
	var open string // the start of a token whose interpolation holds a dot
	for piece := range strings.SplitSeq(template, ".") {
		var token *service.InterpolatedString
		if token, err = service.NewInterpolatedString(open + piece); err != nil {
			open += piece + "."
			continue
		}
		if text, static := token.Static(); static && text != escapeToken(text) {
			return nil, fmt.Errorf("subject is %q, but its tokens must not be empty or hold white space or any of %s", template, reservedInToken)
		}
		tokens, open = append(tokens, token), ""
	}
	return tokens, err
}

func (t subjectTemplate) expand(msg *service.Message) (string, error) {
	tokens := make([]string, len(t))
	for i, token := range t {
		var err error
		if tokens[i], err = token.TryString(msg); err != nil {
			return "", fmt.Errorf("subject: %w", err)
		}
	}
	if len(t) == 1 { // one interpolation gives the whole subject, dots and all
		tokens = strings.Split(tokens[0], ".")
	}
	for i, token := range tokens {
		tokens[i] = escapeToken(token)
	}
	subject := strings.Join(tokens, ".")
	if len(subject) > maxSubjectBytes {
		return "", fmt.Errorf("subject %.40q... has %d bytes, but at most %d are allowed", subject, len(subject), maxSubjectBytes)
	}
	return subject, nil
}

const reservedInToken = ".*>$%"

func escapeToken(text string) string {
	if text == "" {
		return "_"
	}
	return percentEncode(text, func(c byte) bool {
		return c <= ' ' || c == 0x7f || strings.IndexByte(reservedInToken, c) >= 0
	})
}

// headerName encodes the bytes for which the client would refuse the message.
func headerName(key string) string {
	if key == "" {
		return "_"
	}
	return percentEncode(key, func(c byte) bool {
		return c <= ' ' || c >= 0x7f || strings.IndexByte(`"()/,:;<=>?@[\]{}`, c) >= 0
	})
}

func percentEncode(text string, reserved func(byte) bool) string {
	var encoded []byte
	done := 0
	for i := range len(text) {
		if reserved(text[i]) {
			encoded = fmt.Appendf(encoded, "%s%%%02X", text[done:i], text[i])
			done = i + 1
		}
	}
	return string(encoded) + text[done:]
}
