package text

import "strings"

// calendarWords are the parts of a date that hold no digit. They are the stop list of log lines.
var calendarWords = strings.Fields("mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec")

// A name is a run of the bytes that hosts, paths, ids and numbers are made of.
const (
	inName = 1 << iota
	isDigit
)

var nameByte = func() (table [256]uint8) {
	for c, class := range asciiClass {
		if class == digit {
			table[c] = inName | isDigit
		} else if class == letter || strings.ContainsRune("._/@-", rune(c)) {
			table[c] = inName
		}
	}
	return table
}()

// hideLogValues zeroes each name that holds a digit, such as "blk_-42" or "node7.example.org":
// all of it is a value, and none part of the line's template. The text ends in zeros.
func hideLogValues(text []byte, end int) {
	for i := 0; i < end; i++ {
		start, held := i, uint8(0)
		for ; nameByte[text[i]] != 0; i++ {
			held |= nameByte[text[i]]
		}
		if held&isDigit != 0 {
			clear(text[start:i])
		}
		if text[i] == escape {
			i = colourCodeEnd(text, i) - 1
		}
	}
}
