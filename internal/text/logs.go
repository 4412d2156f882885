package text

// isLogValue reports whether a word of a log line is a value, such as a count or an id, and
// not part of the line's template.
func isLogValue(_ []byte, hasDigit bool) bool {
	return hasDigit
}
