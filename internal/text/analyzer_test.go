package text

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

var prose = Options{Language: "english", Mask: true}

func mustAnalyzer(t testing.TB, o Options) *Analyzer {
	t.Helper()
	a, err := NewAnalyzer(o)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// spelled returns the terms of a message as "spelling" or "spelling×count".
func spelled(t *testing.T, o Options, title, body string) string {
	t.Helper()
	var doc Document
	if err := mustAnalyzer(t, o).Analyze(&doc, []byte(title), []byte(body)); err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, term := range doc.Terms {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%s×%d", term.Spelling, term.Count), "×1"))
	}
	return strings.Join(words, " ")
}

func TestProseTerms(t *testing.T) {
	for _, c := range [][2]string{
		{"Hi, thanks! Please help: the server is DOWN, not up", "help server down not up"},
		{"503 on 2FA, errors 502 503", "503×2 2fa errors 502"},
		{"Charged, charges and charging", "charged×3"},
		{"It isn't working, I can’t and cannot log in", "not×3 working log"},
		{"the customer's e-mail", "customer mail"},
		{"cafe\u0301 CAFÉ ｃａｆé", "café×3"},
		{"Straße STRASSE", "straße strasse"},
		{"pass\u00adword", "password"},
		{"हिन्दी भाषा", "हिन्दी भाषा"},
		{"订单退款 ok 钱", "订单 单退 退款 钱"},
		{"น้ำดี", "น้ํา าดี"},
		{"?!… 👍 a", ""},
		{"iphone12 ios17 error503, 2fa 123456 2fa", "iphone12 ios17 error503 2fa×2"},
		{"<style>p {color: red}</style><div class=x>Re<b>fund</b>&nbsp;not<br/>paid to ann&#64;example.com</div>", "refund not paid"},
		{"List<String> fails if size < max", "list string fails size max"},
		{"\x1b[1;31mERROR\x1b[0m \x1b[32mdisk\x1b[0m full\x1b[", "error disk full"},

		{"write to jo.smith+shop@example.com.", "write"},
		{"mail 12345678.smith@example.com or ann.12345678@example.com now", "mail now"},
		{"请联系ann@example.com退款", "请联 联系 退款"},
		{"see https://shop.example.com/reset/secret?user=ann then retry", "see shop example retry"},
		{"see example.org/ann/secret, http://intranet/secret and 10.0.0.1/secret", "see example org intranet 10"},
		{"http://192.168.100.200:8080/secret fails", "fails"},
		{"ftp://ann:secret@example.com/secret fails", "ftp fails"},
		{"GET /users/ann?token=secret failed; login?user=ann too", "get failed login"},
		{"card 4111 1111 1111 1111 declined", "card declined"},
		{"card 4111-1111-1111-1111, phone +44 (20) 7946 0958 or 555.0134", "card phone"},
		{"order #88213 and ORD1234567 in 2024", "order 2024"},
		{"order ８８２１３４ or ٨٨٢١٣٤", "order"},
		{"read/write and/or 24/7? why?", "read write 24"},
	} {
		if got := spelled(t, prose, "", c[0]); got != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got, c[1])
		}
	}
}

func TestOptions(t *testing.T) {
	const text = "The 2 disks STRASSE sda1 failed Straße, ann@example.com"
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Style: Letters, Language: "english", Mask: true}, "the disks strasse sda failed straße"},
		{Options{Language: "none"}, "the disks strasse×2 sda1 failed ann example com"},
		{Options{Language: "english", Mask: true, StopWords: []string{"Disk", "fails", "strasse straße"}}, "sda1"},
	} {
		if got := spelled(t, c.options, "", text); got != c.want {
			t.Errorf("%+v gives %q, want %q", c.options, got, c.want)
		}
	}
	if _, err := NewAnalyzer(Options{Language: "elvish"}); err == nil || !strings.Contains(err.Error(), "english") {
		t.Errorf("an unknown language gives %v", err)
	}
}

func TestReplyMarksLeaveTheSubject(t *testing.T) {
	for subject, want := range map[string]string{
		"Re: AW[2]: [users] FWD : disk full": "disk full",
		"[Fwd: disk full]":                   "disk full",
		"回复：disk full":                       "disk full",
		"[disk full]":                        "disk full",
		"Error: disk full":                   "error disk full",
		"[":                                  "",
	} {
		if got := spelled(t, prose, subject, ""); got != want {
			t.Errorf("%q gives %q, want %q", subject, got, want)
		}
	}
}

func TestTokensKeepOrderAndBreaks(t *testing.T) {
	var doc Document
	if err := mustAnalyzer(t, prose).Analyze(&doc, []byte("Disk"), []byte("the read-only disk, again")); err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, token := range doc.Tokens {
		got += map[bool]string{true: "|", false: " "}[token.Break] + token.Spelling
	}
	if want := "|disk|the read only disk|again"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !doc.Terms[0].InTitle || doc.Terms[1].InTitle {
		t.Errorf("only the first term is in the title: %+v", doc.Terms)
	}
}

func TestLimits(t *testing.T) {
	var many strings.Builder
	for i := range MaxTerms + 1 {
		fmt.Fprintf(&many, "w%d ", i)
	}
	for cause, body := range map[string]string{
		"bytes; the limit": strings.Repeat("ab ", MaxTextBytes),
		"a word of 1025":   strings.Repeat("a", MaxWordBytes+1),
		"distinct words":   many.String(),
		"UTF-8":            "caf\xe9",
	} {
		err := mustAnalyzer(t, Options{Language: "none"}).Analyze(&Document{}, nil, []byte(body))
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func TestMask(t *testing.T) {
	got := Mask([]byte("Order 1234567 for ann@example.com: see https://example.com/a?b=c now"))
	if want := "Order … for …: see https://example.com… now"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKnownWordsAllocateNothing(t *testing.T) {
	a, doc := mustAnalyzer(t, prose), &Document{}
	title, body := []byte("Re: Card"), []byte("My card 4111 1111 1111 1111 isn't working at ann@example.com")
	if n := testing.AllocsPerRun(10, func() { _ = a.Analyze(doc, title, body) }); n != 0 {
		t.Errorf("%v allocations a message", n)
	}
}

func TestEightByteStepsAgreeWithSingleOnes(t *testing.T) {
	for b := range 256 {
		for at := range keyBytes {
			text := []byte("AbcdefghijklmnoZ ")
			text[at] = byte(b)
			letters, firstBad := at, len(text)
			if b < utf8.RuneSelf && asciiClass[b] == letter {
				letters = keyBytes
			}
			if suspect[b] {
				firstBad = at
			}
			cache := newWordCache()
			k, n := asciiLetters(text)
			if n != letters || k != cache.find(bytes.ToLower(text[:n])).key || firstSuspect(text) != firstBad || isASCII(text) != (b < utf8.RuneSelf) {
				t.Fatalf("%q: %d letters with the key %x, and a suspect at %d", text, n, k, firstSuspect(text))
			}
		}
	}
}

// FuzzAnalyze checks that the word cache never changes a result, and that terms add up.
func FuzzAnalyze(f *testing.F) {
	f.Add("Re: [x] a@b.c", "https://a.b/c?d=1 4111 1111 1111 isn't 订单 น้ำ")
	used := mustAnalyzer(f, prose)
	f.Fuzz(func(t *testing.T, title, body string) {
		var got, want Document
		if used.Analyze(&got, []byte(title), []byte(body)) != nil {
			return
		}
		if err := mustAnalyzer(t, prose).Analyze(&want, []byte(title), []byte(body)); err != nil {
			t.Fatal(err)
		}
		counted, listed := map[string]int32{}, map[string]int32{}
		for _, token := range want.Tokens {
			if !token.Stop {
				counted[token.Stem]++
			}
		}
		for _, term := range got.Terms {
			if listed[term.Stem] = term.Count; term.Stem == "" || !utf8.ValidString(term.Spelling) {
				t.Errorf("bad word %+v", term.Word)
			}
		}
		if !reflect.DeepEqual(counted, listed) {
			t.Errorf("terms %v, tokens %v", listed, counted)
		}
	})
}

func BenchmarkAnalyze(b *testing.B) {
	const sentence = "Hello, I was charged twice for order 88213 on Tuesday and the refund hasn't arrived. "
	for name, body := range map[string]string{"short": sentence, "long": strings.Repeat(sentence, 30)} {
		b.Run(name, func(b *testing.B) {
			a, doc, text := mustAnalyzer(b, prose), &Document{}, []byte(body)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if err := a.Analyze(doc, nil, text); err != nil || len(doc.Terms) != 7 {
					b.Fatal(err, len(doc.Terms))
				}
			}
		})
	}
}

func TestLogLinesKeepOnlyTheirTemplate(t *testing.T) {
	a, err := NewAnalyzer(Options{Style: Log, Language: "english", Mask: true})
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"connection from node7.example.org at Sun Jul 24 13:46:35": "connection from at",
		"\x1b[31mERROR\x1b[0m deleting blk_-42 in /data/sub9/part": "error deleting in",
		"writing core.123456789012.gz":                             "writing",
		"user=root uid=0 opened app.conf":                          "user root uid opened app conf",
	} {
		var doc Document
		if err := a.Analyze(&doc, nil, []byte(line)); err != nil {
			t.Fatal(err)
		}
		var words []string
		for _, term := range doc.Terms {
			words = append(words, term.Spelling)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}
