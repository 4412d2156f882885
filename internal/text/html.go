package text

import (
	"bytes"
	"regexp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var htmlTag = regexp.MustCompile(`(?i)^<(/(p|div|span|li|td|a|b|strong)>|br ?/?>)`)

// Plain returns text without its markup if it is HTML, as the rich-text fields of help desks are.
func Plain(text []byte) []byte {
	if !isHTML(text) {
		return text
	}
	var plain []byte
	tokenizer, hidden := html.NewTokenizer(bytes.NewReader(text)), false
	for kind := tokenizer.Next(); kind != html.ErrorToken; kind = tokenizer.Next() {
		if kind == html.TextToken {
			if !hidden {
				plain = append(plain, tokenizer.Text()...)
			}
			continue
		}
		name, _ := tokenizer.TagName()
		tag := atom.Lookup(name)
		if hidden = kind == html.StartTagToken && (tag == atom.Style || tag == atom.Script); !isInline(tag) {
			plain = append(plain, '\n')
		}
	}
	return plain
}

func isHTML(text []byte) bool {
	for found := true; found; {
		i := bytes.IndexByte(text, '<')
		if found = i >= 0; found && htmlTag.Match(text[i:min(len(text), i+len("</strong>"))]) {
			return true
		}
		text = text[i+1:]
	}
	return false
}

// isInline reports whether a tag may stand inside a word or an address.
func isInline(tag atom.Atom) bool {
	return tag == atom.B || tag == atom.I || tag == atom.Em || tag == atom.Strong || tag == atom.Span || tag == atom.Wbr
}
