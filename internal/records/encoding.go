package records

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	errNotUTF8 = errors.New("the text is not UTF-8: for Excel's plain CSV in a Western language set `encoding: windows-1252` " +
		"(--encoding windows-1252); elsewhere windows-1250, windows-1251, shift_jis, gbk, big5 or euc-kr")
	errWideText = errors.New("every other byte is zero: for UTF-16 without a byte-order mark set `encoding: utf-16le` " +
		"(--encoding utf-16le) or utf-16be")
	errWrongEncoding = errors.New("the text has bytes that do not fit the `encoding` that is set")
)

// Encodings are the names of the encodings that can be read.
var Encodings = []string{
	"utf-8", "utf-16le", "utf-16be", "windows-874", "windows-1250", "windows-1251", "windows-1252", "windows-1253",
	"windows-1254", "windows-1255", "windows-1256", "windows-1257", "windows-1258", "iso-8859-1", "iso-8859-2",
	"iso-8859-5", "iso-8859-7", "iso-8859-15", "koi8-r", "koi8-u", "macintosh", "shift_jis", "euc-jp", "iso-2022-jp",
	"gbk", "gb18030", "big5", "euc-kr",
}

// ParseEncoding returns the encoding with the given WHATWG label, or nil for UTF-8.
func ParseEncoding(label string) (encoding.Encoding, error) {
	enc, err := htmlindex.Get(label)
	if err != nil {
		return nil, fmt.Errorf("encoding %q is unknown: use one of %s", label, strings.Join(Encodings, ", "))
	}
	if enc == unicode.UTF8 {
		return nil, nil // its decoder would hide bad bytes behind U+FFFD
	}
	return enc, nil
}

// Decompress returns the content of r, unpacked if it is gzip. It reads
// nothing until it is read itself.
func Decompress(r io.Reader) io.Reader {
	open := sync.OnceValues(func() (io.Reader, error) {
		buffered := bufio.NewReaderSize(r, chunkBytes)
		magic, err := buffered.Peek(2)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if string(magic) == "\x1f\x8b" {
			return gzip.NewReader(buffered)
		}
		return buffered, nil
	})
	return readerFunc(func(p []byte) (int, error) {
		content, err := open()
		if err != nil {
			return 0, err
		}
		return content.Read(p)
	})
}

// decode returns r as UTF-8. A byte-order mark overrides enc.
func decode(r io.Reader, enc encoding.Encoding) io.Reader {
	if enc == nil {
		enc = encoding.Nop
	}
	return transform.NewReader(r, unicode.BOMOverride(enc.NewDecoder()))
}

// checkEncoding returns an error if text was not saved in the encoding it was read in.
func (p *parser) checkEncoding(text []byte) error {
	switch {
	case len(text) >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0]|text[2] == 0 || text[1]|text[3] == 0):
		return errWideText
	case !utf8.Valid(text):
		return errNotUTF8
	case p.opts.Encoding != nil && bytes.Contains(text, []byte("\uFFFD")):
		return errWrongEncoding
	}
	return nil
}
