package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/dashboard"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

// patience is how long a test waits for the page, on however busy a machine.
const patience = 30 * time.Second

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

// startBrowser returns the one browser of all tests, or nil if none is installed.
var startBrowser = sync.OnceValues(func() (context.Context, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1400, 1000))
			allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
			browser, closeBrowser := chromedp.NewContext(allocator)
			stopBrowser = func() { closeBrowser(); stop() }
			return browser, chromedp.Do(browser, chromedp.Navigate("about:blank"))
		}
	}
	return nil, nil
})

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A tab is a page in the browser.
type tab struct {
	testing.TB
	ctx context.Context
}

func open(t testing.TB, url string) tab {
	browser, err := startBrowser()
	if must(t, err); browser == nil {
		t.Skip("no browser: install chromium to run the page's tests")
	}
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	p := tab{t, ctx}
	p.do(chromedp.Navigate(url))
	evaluate[bool](p, `!addEventListener("error", e => window.fault = e.message) && !addEventListener("unhandledrejection", e => window.fault = e.reason.stack)`)
	t.Cleanup(func() { p.sees(`window.fault ?? ""`, "") })
	return p
}

func serve(t testing.TB, m *model.Model, token string) string {
	server, err := admin.Listen(admin.Config{Address: "127.0.0.1:0", Token: token}, m)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server.URL() + "/"
}

func saveReport(t testing.TB, m *model.Model, partition string) string {
	page, err := dashboard.Report(m, partition)
	must(t, err)
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, page, 0o600))
	return "file://" + filepath.ToSlash(path)
}

// inBoth runs a test on the live page and on the report.
func inBoth(t *testing.T, m *model.Model, partition string, test func(p tab)) {
	t.Run("live", func(t *testing.T) { test(open(t, serve(t, m, ""))) })
	t.Run("report", func(t *testing.T) {
		p := open(t, saveReport(t, m, partition))
		test(p)
		p.sees(`performance.getEntriesByType("resource").filter(r => !r.name.startsWith("data:")).length`, 0.0)
	})
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	must(p, chromedp.Do(p.ctx, steps...))
}

func evaluate[T any](p tab, script string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(p, err)
	return value
}

// sees waits until a script gives the wanted string, number or boolean.
func (p tab) sees(script string, want any) {
	p.Helper()
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		got := evaluate[any](p, "("+script+") ?? false")
		if reflect.DeepEqual(got, want) {
			return
		}
		if time.Since(start) > patience {
			p.Fatalf("%s is %#v, want %#v", script, got, want)
		}
	}
}

func (p tab) counts(selector string, want int) {
	p.Helper()
	p.sees(fmt.Sprintf(`document.querySelectorAll(%q).length`, selector), float64(want))
}

// reads waits until the selected elements have this text, joined by "|".
func (p tab) reads(selector, want string) {
	p.Helper()
	p.sees(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector), want)
}

func (p tab) shows(selector string) {
	p.Helper()
	p.sees(fmt.Sprintf(`document.querySelector(%q) !== null`, selector), true)
}

func (p tab) focuses(selector string) {
	p.Helper()
	p.sees(fmt.Sprintf(`document.activeElement.matches(%q)`, selector), true)
}

// press types keys at an element, which must be one that the Tab key stops at.
func (p tab) press(selector, keys string) {
	p.Helper()
	p.sees(fmt.Sprintf(`(e => e?.tabIndex >= 0 && (e.focus(), e === document.activeElement))(document.querySelector(%q))`, selector), true)
	p.do(chromedp.KeyEvent(keys))
}

// choose sets a menu, whose own keys are the browser's business.
func (p tab) choose(selector, value string) {
	p.Helper()
	p.sees(fmt.Sprintf(`(e => e && (e.value = %q, e.dispatchEvent(new Event("change")), e.value))(document.querySelector(%q))`, value, selector), value)
}
