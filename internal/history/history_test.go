package history

import (
	"strings"
	"testing"
)

func TestTitle(t *testing.T) {
	long := strings.Repeat("word ", 18)
	for _, c := range [][3]string{
		{"Order 1234567 late\n", "body", "Order … late"},
		{" \n", "first\r\nsecond\x1b line", "first second line"},
		{"", long + "card 4111 1111 1111 1111 declined again", long + "card …" + "…"},
		{"", long + "mail annabel.lee@example.com", long + "mail …"},
		{strings.Repeat("订", 200), "", strings.Repeat("订", 33) + "…"},
	} {
		if got := Title([]byte(c[0]), []byte(c[1])); got != c[2] {
			t.Errorf("%q and %q give %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestANodeKeepsItsLastEntries(t *testing.T) {
	var h History
	for i := range int64(100) {
		h.Add(3, Entry{Time: i})
	}
	if got := h.Of(3); len(got) != entriesPerNode || got[0].Time != 100-entriesPerNode || len(h.Of(2)) != 0 || len(h.Of(4)) != 0 {
		t.Errorf("got %v", got)
	}
}
