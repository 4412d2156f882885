package mail

import (
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	netmail "net/mail"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

var encodedWord = regexp.MustCompile(`=\?([\w.:-]+)(?:\*[\w-]+)?\?([bBqQ])\?([^?]*)\?=`)

// decodeHeader decodes the encoded words of RFC 2047. Unlike mime.WordDecoder
// it joins neighbouring words before it applies their character set, because
// senders split a word in the middle of a character.
func decodeHeader(value string) string {
	value = decodeRaw(value, "")
	if !strings.Contains(value, "=?") {
		return value
	}
	var (
		out     strings.Builder
		pending []byte // the bytes of the current run of words
		label   string
		end     int
	)
	flush := func() {
		if len(pending) > 0 {
			out.WriteString(decodeText(pending, label))
			pending = pending[:0]
		}
	}
	for _, at := range encodedWord.FindAllStringSubmatchIndex(value, -1) {
		data, err := decodeWord(value[at[4]], value[at[6]:at[7]])
		if err != nil {
			continue // shown as it was sent
		}
		if between := value[end:at[0]]; strings.TrimSpace(between) != "" {
			flush()
			out.WriteString(between)
		}
		if next := value[at[2]:at[3]]; !strings.EqualFold(next, label) {
			flush()
			label = next
		}
		pending, end = append(pending, data...), at[1]
	}
	flush()
	out.WriteString(value[end:])
	// An encoded line break must not become a real one in a header written later.
	return strings.Join(strings.Fields(out.String()), " ")
}

// decodeRaw reads a header that was sent as bare bytes, which are in the
// character set of the text unless they are UTF-8.
func decodeRaw(value, label string) string {
	if utf8.ValidString(value) {
		return value
	}
	return decodeText([]byte(value), label)
}

func decodeWord(encoding byte, text string) ([]byte, error) {
	if encoding == 'b' || encoding == 'B' {
		return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	}
	return io.ReadAll(quotedprintable.NewReader(strings.NewReader(strings.ReplaceAll(text, "_", "=20"))))
}

var looseParam = regexp.MustCompile(`([\w-]+)\s*=\s*(?:"([^"]*)"|([^;]*))`)

// parseParams splits a Content-Type or Content-Disposition. It also takes what
// the standard forbids and senders write: a repeated parameter, or an unquoted
// value with spaces or "=" in it.
func parseParams(value string) (string, map[string]string) {
	if value == "" {
		return "", nil
	}
	kind, params, err := mime.ParseMediaType(value)
	if err == nil {
		return kind, params
	}
	params = map[string]string{}
	for _, match := range looseParam.FindAllStringSubmatch(value, -1) {
		params[strings.ToLower(match[1])] = match[2] + strings.TrimSpace(match[3])
	}
	if end := strings.IndexAny(value, "; \t"); end >= 0 {
		value = value[:end]
	}
	return strings.ToLower(value), params
}

var (
	// The parser leaves encoded words to decodeHeader, which knows more of them.
	hideEncodedWords = strings.NewReplacer("=?", "=\ue000")
	showEncodedWords = strings.NewReplacer("=\ue000", "=?")

	looseAddress = regexp.MustCompile(`[^\s<>,;:"()]+@[^\s<>,;:"()]+`)
)

// addresses parses an address list. From a malformed one it takes whatever
// looks like an address, and failing that the text itself.
func addresses(value, label string) []*netmail.Address {
	if value == "" {
		return nil
	}
	value = decodeRaw(value, label)
	list, err := netmail.ParseAddressList(hideEncodedWords.Replace(value))
	if err != nil {
		for _, address := range looseAddress.FindAllString(value, -1) {
			list = append(list, &netmail.Address{Address: address})
		}
		if len(list) == 0 {
			list = append(list, &netmail.Address{Address: decodeHeader(strings.Trim(value, "<> "))})
		}
		return list
	}
	for _, address := range list {
		address.Address = showEncodedWords.Replace(address.Address)
		address.Name = decodeHeader(showEncodedWords.Replace(address.Name))
	}
	return list
}

// parseDate returns the zero time for a date that cannot be read, which is no
// reason to lose the text.
func parseDate(value string) time.Time {
	// net/mail comes to the usual layout only after many others.
	usual, _, _ := strings.Cut(value, " (")
	date, err := time.Parse("Mon, 2 Jan 2006 15:04:05 -0700", usual)
	if err != nil {
		date, _ = netmail.ParseDate(value)
	}
	return date
}

// firstID returns the first message id of a header, without its brackets.
func firstID(value string) string {
	if _, rest, ok := strings.Cut(value, "<"); ok {
		value, _, _ = strings.Cut(rest, ">")
	}
	return strings.ToValidUTF8(strings.TrimSpace(value), "\ufffd")
}
