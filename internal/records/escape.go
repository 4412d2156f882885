package records

import (
	"encoding/binary"
	"math/bits"
)

// AppendString appends text, which must be valid UTF-8, as a JSON string.
func AppendString(out, text []byte) []byte {
	return appendString(out, text, false)
}

// appendString also undoes CSV's doubling of quotes, if asked, which saves a pass over the text.
func appendString(out, text []byte, quotesDoubled bool) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for {
		n := plainPrefix(text)
		out = append(out, text[:n]...)
		if n == len(text) {
			return append(out, '"')
		}
		switch c := text[n]; c {
		case '"', '\\':
			out = append(out, '\\', c)
			if c == '"' && quotesDoubled {
				n++
			}
		case '\n':
			out = append(out, `\n`...)
		case '\t':
			out = append(out, `\t`...)
		default:
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		text = text[n+1:]
	}
}

// plainPrefix returns how many bytes at the start of text need no escape in JSON.
func plainPrefix(text []byte) int {
	// Eight bytes at a time: subtracting k from each sets the top bit of one below k.
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	rest := text
	for len(rest) >= 8 {
		w := binary.LittleEndian.Uint64(rest)
		if found := ((w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)) &^ w & tops; found != 0 {
			return len(text) - len(rest) + bits.TrailingZeros64(found)/8
		}
		rest = rest[8:]
	}
	for i, c := range rest {
		if c < ' ' || c == '"' || c == '\\' {
			return len(text) - len(rest) + i
		}
	}
	return len(text)
}
