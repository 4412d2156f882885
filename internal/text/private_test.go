package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMaskKnowsTheFormsThatPeopleWrite(t *testing.T) {
	for written, want := range map[string]string{
		"localhost:8080/v1/users/ann fails":            "localhost:8080… fails",
		"http://web01/1/ann":                           "http://web01…",
		"http://[::1]:80/ann":                          "http://[::1]:80…",
		`https:\/\/example.com\/ann`:                   `https:\…`,
		"`/users/ann` path:/users/ann":                 "`… path:…",
		"请看https://example.com/ann，退款失败":               "请看https://example.com…,退款失败",
		"ann%40example.com, ann @ example.com.":        "…, ….",
		"ann#1@example.com":                            "…",
		"4111—1111—1111—1234 or 4111−1111−1111−1234":   "… or …",
		"4111·1111·1111·1234 or 4111    1111    1111":  "… or …",
		"4111\u200b1111\u200b1111\u200b1234":           "…",
		"\u202a(415)\u202c \u202a555\u202c-\u202a0134": "\u202a(…",
		"415‒555‒0134 or 090ー1234ー5678 or 1'234'567":   "… or … or …",
		"user=ann DB_PASSWORD=hunter!Two failed":       "user=ann DB_PASSWORD=… failed",
		`token="two words" or pwd=x`:                   `token=…" or pwd=…`,
		"089/123 4567":                                 "…",
	} {
		assert.Equal(t, want, Mask([]byte(written)))
	}
	for _, plain := range []string{"errors 502, 503, 504", "meet @ 5pm. 24/7, 1/2/25", "up 5%40 times", "sad :/ really", "level=error, password= empty, token="} {
		assert.Equal(t, plain, Mask([]byte(plain)))
	}
}

func TestInvisibleCharactersDoNotPartANumber(t *testing.T) {
	for _, unit := range []string{"1\u00ad", "1\u0301"} {
		assert.Equal(t, "…", Mask([]byte(strings.Repeat(unit, 1000))))
	}
}

func TestFirstMark(t *testing.T) {
	for subject, want := range map[string]Mark{
		"Re: Fwd: lid":       ReplyMark,
		"[list] AW[2]: lid":  ReplyMark,
		"EXTERNAL: FW: lid":  ForwardMark,
		"***SPAM*** WG: lid": ForwardMark,
		"[Fwd: lid]":         ForwardMark,
		"Error: Re: lid":     NoMark,
		"[list] lid":         NoMark,
	} {
		assert.Equal(t, want, FirstMark([]byte(subject)), subject)
	}
}
