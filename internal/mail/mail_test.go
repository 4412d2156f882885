package mail

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // for the library's side of BenchmarkParse
	gomail "github.com/emersion/go-message/mail"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, raw string) *Message {
	t.Helper()
	m, err := Parse([]byte(raw))
	require.NoError(t, err, "%.300s", raw)
	return m
}

// multipart returns the type header and the body of a part made of parts.
func multipart(subtype, boundary string, parts ...string) string {
	separator := "\n--" + boundary + "\n"
	return "Content-Type: multipart/" + subtype + "; boundary=" + boundary + "\n" +
		separator + strings.Join(parts, separator) + "\n--" + boundary + "--\n"
}

func TestHeaders(t *testing.T) {
	m := parse(t, "\ufeffFrom ann Tue Mar 11 10:00:00 2025\n"+
		"From: =?koi8-r?B?4c7OwQ==?= <ann@example.com>\n"+
		"To: \"Desk, The\" <desk@example.com>, bob@example.com\nTo: cy@example.com\n"+
		"Date: Tue, 11 Mar 2025 10:14:00 +0100 (CET)\nSubject: Re: [list] Lid\n"+
		"Message-ID: <2@example.com>\nIn-Reply-To: Your message <1@example.com>\n\nText\n")
	assert.Equal(t, "2025-03-11T10:14:00+01:00", m.Date.Format(time.RFC3339))
	m.Date = time.Time{}
	assert.Equal(t, &Message{
		Subject: "Re: [list] Lid", From: "ann@example.com", FromName: "Анна",
		To:        []string{"desk@example.com", "bob@example.com", "cy@example.com"},
		MessageID: "2@example.com", InReplyTo: "1@example.com", Body: "Text", FullBody: "Text",
	}, m)

	m = parse(t, "From: Ann, Sales <ann@example.com>\nTo: a@example.com; b@example.com\nDate: soon\n")
	assert.Equal(t, &Message{From: "ann@example.com", To: []string{"a@example.com", "b@example.com"}}, m)
}

func TestBareHeadersAreInTheCharsetOfTheText(t *testing.T) {
	m := parse(t, "From: \xe1\xce\xce\xc1 <ann@example.com>\nSubject: \xde\xc5\xcb\nContent-Type: text/plain; charset=koi8-r\n\nText")
	assert.Equal(t, "Анна: чек", m.FromName+": "+m.Subject)
}

func TestForwardBehindAGatewayTagKeepsItsText(t *testing.T) {
	m := parse(t, "Subject: EXTERNAL: FW: Lid\nIn-Reply-To: <1@example.com>\n\nSee below.\n\n"+outlookBlock+"It is cracked.")
	assert.Equal(t, "See below.\n\nIt is cracked.", m.Body)
}

func TestDecodeHeader(t *testing.T) {
	for value, want := range map[string]string{
		"=?gb2312?B?tqm1?= =?GB2312?B?pQ==?=":                             "订单",
		"=?iso-2022-jp?B?GyRCQEEbKEI=?= =?iso-2022-jp?B?GyRCNWEbKEI=?=":   "請求",
		"a =?iso-8859-1?Q?=80_5?= b =?utf-8?q?=C3=A9?= =?latin1?q?=E9_?=": "a € 5 b éé",
		"=?utf-8?B?w6k?=":         "é",
		"=?utf-8?q?a=0D=0ABcc:?=": "a Bcc:",
		"=?utf-8?B?!!?= stays =?": "=?utf-8?B?!!?= stays =?",
		"raw caf\xe9":             "raw café",
		"raw café":                "raw café",
	} {
		assert.Equal(t, want, decodeHeader(value))
	}
}

func TestBodies(t *testing.T) {
	const html, pdf = "Content-Type: text/html\n\n<p>html</p>", "Content-Type: application/pdf; name=\"=?utf-8?q?=C3=A9.pdf?=\"\n\n%PDF"
	long := strings.Repeat("word ", 2000) + "end"
	for name, c := range map[string]struct {
		raw, body   string
		attachments []string
	}{
		"UTF-8 without a label":   {raw: "\n" + long + " café", body: long + " café"},
		"Latin-1 without a label": {raw: "\ncaf\xe9", body: "café"},
		"Windows as ISO-8859-1":   {raw: "Content-Type: text/plain; charset=iso-8859-1\n\n\x80", body: "€"},
		"label in the HTML":       {raw: "Content-Type: text/html\n\n<meta charset=koi8-r>\xe1", body: "А"},
		"repeated parameter":      {raw: "Content-Type: text/plain; charset=x; charset=koi8-r\n\n\xe1", body: "А"},
		"long encoded line":       {raw: "Content-Transfer-Encoding: Quoted-Printable\n\n" + long + "=21", body: long + "!"},
		"footer after base64":     {raw: "Content-Transfer-Encoding: base64\n\ndGV4dA==\n______\nA mailing list", body: "text"},
		"base64 without padding":  {raw: "Content-Transfer-Encoding: base64\n\ndGV4dA\n", body: "text"},
		"flowed":                  {raw: "Content-Type: text/plain; format=flowed; delsp=yes\n\nre \nfund  \nnow", body: "refund now"},
		"unquoted boundary":       {raw: multipart("mixed", "--=_a", "\none", "\ntwo"), body: "one\n\ntwo"},
		"no closing boundary":     {raw: strings.TrimSuffix(multipart("alternative", "a", "\ntext"), "--a--\n"), body: "text"},
		"plain before HTML":       {raw: multipart("alternative", "a", "\nplain", html), body: "plain"},
		"empty plain":             {raw: multipart("alternative", "a", "\n ", html), body: "html"},
		"placeholder":             {raw: multipart("alternative", "a", "\nUse an HTML viewer.", html), body: "html"},
		"attached in alternative": {multipart("alternative", "a", "\nplain", multipart("mixed", "b", html, pdf)), "plain", []string{"é.pdf"}},
		"attached text": {
			multipart("mixed", "a", "\ntext", "Content-Disposition: attachment; filename*=utf-8''%C3%A9.log\n\nlog"),
			"text", []string{"é.log"},
		},
		"attached message": {
			multipart("mixed", "a", "\nSee this.\n-- \nAnn", "Content-Type: message/rfc822\n\nSubject: Lid\n"+multipart("mixed", "b", "\nCracked.", pdf)),
			"See this.\n\nLid\n\nCracked.", []string{"é.pdf"},
		},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			m := parse(t, strings.ReplaceAll("Subject: s\n"+c.raw, "\n", lineEnd))
			assert.Equal(t, c.body, m.Body, name)
			assert.Equal(t, c.attachments, m.Attachments, name)
		}
	}
}

func TestAutomatic(t *testing.T) {
	for header, want := range map[string]bool{
		"Auto-Submitted: Auto-Replied; owner=x":     true,
		"X-Autoreply: yes":                          true,
		"Return-Path: <>":                           true,
		"From: Mailer-Daemon":                       true,
		"Subject: [EXT] Automatische Antwort: Case": true,
		"Auto-Submitted: no":                        false,
		"Auto-Submitted: auto-generated":            false,
		"Precedence: bulk":                          false,
		"Subject: Out of office does not turn on":   false,
		"Subject: Fwd: Undeliverable: Case":         false,
	} {
		assert.Equal(t, want, parse(t, "To: desk@example.com\n"+header+"\n\nText").Automatic, header)
	}
}

func TestRefusals(t *testing.T) {
	nested := func(levels int) string {
		part := "\ntext"
		for i := range levels {
			part = multipart("mixed", fmt.Sprintf("b%d.", i), part)
		}
		return "Subject: s\n" + part
	}
	assert.Equal(t, "text", parse(t, nested(MaxDepth)).Body)
	fields := strings.Repeat("a: "+strings.Repeat("b", 97)+"\n", MaxHeaderSize/150)
	for _, c := range []struct {
		raw  string
		want error
	}{
		{"", ErrNotMail},
		{`{"subject": "s"}`, ErrNotMail},
		{"Dear desk,\nhelp", ErrNotMail},
		{nested(MaxDepth + 1), ErrTooDeep},
		{strings.Repeat("Subject: s\nContent-Type: message/rfc822\n\n", 10_000), ErrTooDeep},
		{"Subject: s\n" + multipart("mixed", "a", strings.Split(strings.Repeat("\nx,", MaxParts), ",")...), ErrTooManyParts},
		{fields + fields, ErrHeaderTooLarge},
		{"Subject: s\n" + multipart("mixed", "a", fields+"\nx", fields+"\nx"), ErrHeaderTooLarge},
		{"Subject: s\n\n" + strings.Repeat("x", MaxTextSize+1), ErrTextTooLarge},
		{"Subject: s\nContent-Type: text/html\n\n" + strings.Repeat(" ", MaxTextPart+1), ErrPartTooLarge},
	} {
		_, err := Parse([]byte(c.raw))
		assert.ErrorIs(t, err, c.want, "%.80q", c.raw)
	}
	_, err := Parse(make([]byte, MaxSize+1))
	assert.ErrorIs(t, err, ErrTooLarge)

	for cause, raw := range map[string]string{
		"not valid base64": "Content-Transfer-Encoding: base64\n\ndGV4!A==",
		`boundary "a"`:     "Content-Type: multipart/mixed; boundary=a\n\ntext",
		"no colon here":    "no colon here\n\ntext",
	} {
		_, err := Parse([]byte("Subject: s\n" + raw))
		assert.ErrorContains(t, err, cause)
	}
}

// samples returns the messages of the .eml and .mbox files in a directory.
func samples(t testing.TB, dir string) (messages [][]byte) {
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	for _, path := range paths {
		messages = append(messages, readMessages(t, path)...)
	}
	require.NotEmpty(t, messages)
	return messages
}

func FuzzParse(f *testing.F) {
	for _, raw := range samples(f, filepath.Join(casesDir, "mail")) {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		before := bytes.Clone(raw)
		m, err := Parse(raw)
		require.True(t, bytes.Equal(before, raw), "the input was changed")
		if err != nil {
			return
		}
		texts := append([]string{m.Subject, m.From, m.FromName, m.MessageID, m.InReplyTo, m.Body, m.FullBody}, m.To...)
		for _, text := range append(texts, m.Attachments...) {
			require.True(t, utf8.ValidString(text), "%q", text)
		}
		for word := range strings.FieldsSeq(m.Body) {
			require.Contains(t, m.FullBody, word, "cleaning only removes")
		}
	})
}

// BenchmarkParse compares Parse with the MIME library reading the same headers
// and text parts. MAIL_SAMPLES may name a directory of .eml and .mbox files.
func BenchmarkParse(b *testing.B) {
	dir := os.Getenv("MAIL_SAMPLES")
	if dir == "" {
		dir = filepath.Join(casesDir, "mail")
	}
	messages := samples(b, dir)
	run := func(name string, textLength func([]byte) int) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(bytes.Join(messages, nil))))
			b.ReportAllocs()
			total := 0
			for b.Loop() {
				for _, raw := range messages {
					total += textLength(raw)
				}
			}
			require.Positive(b, total)
		})
	}
	run("library", readWithLibrary)
	run("parse", func(raw []byte) int {
		m, err := Parse(raw)
		if err != nil {
			b.Fatal(err)
		}
		return len(m.FullBody)
	})
}

// readWithLibrary returns the length of a message's text, as far as the library can read it.
func readWithLibrary(raw []byte) (length int) {
	entity, _ := message.Read(skipEnvelope(raw))
	if entity == nil {
		return 0
	}
	header := gomail.Header{Header: entity.Header}
	_, _ = header.Subject()
	_, _ = header.AddressList("From")
	_, _ = header.AddressList("To")
	_, _ = header.Date()
	_, _ = header.MessageID()
	_, _ = header.MsgIDList("In-Reply-To")
	_ = entity.Walk(func(_ []int, part *message.Entity, _ error) error {
		if mediaType, _, _ := part.Header.ContentType(); strings.HasPrefix(mediaType, "text/") {
			text, _ := io.ReadAll(part.Body)
			length += len(text)
		}
		return nil
	})
	return length
}
