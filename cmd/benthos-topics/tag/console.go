package tag

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-isatty"
)

const unknownShare = -1

// console is standard error: lines of text and, on a terminal, a progress bar
// below them. It is safe for concurrent use.
type console struct {
	w            io.Writer
	terminal     bool
	sharedScreen bool // standard output is a terminal too

	mu      sync.Mutex
	barSize int // 0 while no bar shows
	drawn   time.Time
}

func newConsole(std streams) *console {
	return &console{w: std.log, terminal: isTerminal(std.log), sharedScreen: isTerminal(std.out)}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && (isatty.IsTerminal(f.Fd()) || isatty.IsCygwinTerminal(f.Fd()))
}

func (c *console) println(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseBar()
	fmt.Fprintln(c.w, text)
}

func (c *console) makeRoomForOutput() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sharedScreen {
		c.eraseBar()
	}
}

// eraseBar uses spaces, since not every Windows console knows escape codes.
func (c *console) eraseBar() {
	if c.barSize > 0 {
		fmt.Fprintf(c.w, "\r%*s\r", c.barSize, "")
		c.barSize = 0
	}
}

func (c *console) progress(tagged int, share float64) {
	const width, interval = 30, 100 * time.Millisecond
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.terminal || c.barSize > 0 && time.Since(c.drawn) < interval {
		return
	}
	bar := count(tagged, "record") + " "
	if share != unknownShare {
		bar = fmt.Sprintf("[%-*s] %3.0f%%  %s", width, strings.Repeat("=", int(share*width)), share*100, bar)
	}
	fmt.Fprint(c.w, "\r", bar)
	c.barSize, c.drawn = len(bar), time.Now()
}

// count gives "1 record" or "1,200 records".
func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}
