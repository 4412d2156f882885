package mail

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// htmlToText returns the text that a reader of the HTML sees, laid out as plain
// mail is: a quoted message has "> " before its lines, so that one set of rules
// cleans both. It builds no tree, so nesting costs nothing.
func htmlToText(source string) string {
	var (
		out           textLayout
		hidden, quote element
		preformatted  bool
	)
	out.text = make([]byte, 0, len(source)/2)
	tokens := html.NewTokenizer(strings.NewReader(source))
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return string(out.text)
		case html.TextToken:
			if !hidden.isOpen() {
				out.write(tokens.Text(), quote.isOpen(), preformatted)
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			name, hasAttributes := tokens.TagName()
			tag := atom.Lookup(name)
			if !hidden.isOpen() {
				out.separate(tag)
			}
			switch kind {
			case html.StartTagToken:
				hides, quotes := roleOf(tag, tokens, hasAttributes)
				hidden.enter(tag, hides)
				quote.enter(tag, quotes)
			case html.EndTagToken:
				hidden.leave(tag)
				quote.leave(tag)
			default:
				tokens.NextIsNotRawText() // "<title/>" has no end tag to wait for
			}
			if tag == atom.Pre {
				preformatted = kind == html.StartTagToken
			}
		}
	}
}

// roleOf reports whether an element is out of sight, and whether it holds a
// quoted message. A bare blockquote does not: editors indent with it.
func roleOf(tag atom.Atom, tokens *html.Tokenizer, hasAttributes bool) (hides, quotes bool) {
	switch tag {
	case atom.Style, atom.Script, atom.Title, atom.Template, atom.Iframe, atom.Noframes:
		return true, false
	case atom.Noscript:
		tokens.NextIsNotRawText()
	case atom.Div, atom.Span, atom.Blockquote:
		for hasAttributes {
			var key, value []byte
			key, value, hasAttributes = tokens.TagAttr()
			switch string(key) {
			case "style":
				hides = bytes.Contains(value, []byte("display:none")) || bytes.Contains(value, []byte("display: none"))
			case "type", "class":
				quotes = quotes || tag == atom.Blockquote && (string(value) == "cite" || bytes.Contains(value, []byte("_quote")))
			}
		}
	}
	return hides, quotes
}

// element follows one open element to its end tag, past others of its name.
type element struct {
	tag   atom.Atom
	depth int
}

func (e *element) isOpen() bool { return e.depth > 0 }

func (e *element) enter(tag atom.Atom, opens bool) {
	if e.isOpen() && tag == e.tag || !e.isOpen() && opens {
		e.tag = tag
		e.depth++
	}
}

func (e *element) leave(tag atom.Atom) {
	if e.isOpen() && tag == e.tag {
		e.depth--
	}
}

// textLayout collapses white space as a browser does.
type textLayout struct {
	text   []byte
	breaks int  // line ends owed before the next word
	space  bool // a space is owed before the next word
}

// separate notes the gap that a tag makes. Inline tags make none, since they
// can stand inside a word.
func (l *textLayout) separate(tag atom.Atom) {
	switch tag {
	case atom.Br:
		l.breaks++
	case atom.Div, atom.Li, atom.Tr, atom.Dt, atom.Dd, atom.Center, atom.Section, atom.Article, atom.Header,
		atom.Footer, atom.Address, atom.Caption, atom.Figcaption, atom.Option, atom.Summary:
		l.breaks = max(l.breaks, 1)
	case atom.P, atom.Blockquote, atom.Pre, atom.Table, atom.Ul, atom.Ol, atom.Hr,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		l.breaks = 2
	case atom.Td, atom.Th, atom.Img, atom.Button:
		l.space = true
	}
}

func (l *textLayout) write(text []byte, quoted, preformatted bool) {
	for len(text) > 0 {
		r, size := rune(text[0]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text)
		}
		switch {
		case r == '\n' && preformatted:
			l.breaks++
		case r <= ' ' || r >= utf8.RuneSelf && unicode.IsSpace(r):
			l.space = true
		case r == '\u00ad' || r == '\ufeff' || r == '\u034f': // invisible, also inside words
		default:
			for size < len(text) && text[size] > ' ' && text[size] < utf8.RuneSelf {
				size++
			}
			l.payGap(quoted)
			l.text = append(l.text, text[:size]...)
		}
		text = text[size:]
	}
}

func (l *textLayout) payGap(quoted bool) {
	switch {
	case l.breaks > 0 || len(l.text) == 0:
		l.text = append(l.text, "\n\n"[:min(l.breaks, 2)]...)
		if quoted {
			l.text = append(l.text, "> "...)
		}
	case l.space:
		l.text = append(l.text, ' ')
	}
	l.breaks, l.space = 0, false
}
