package htmlreport

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// startBrowser returns the context of a headless browser that ends with the test.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	chromium, _ := exec.LookPath("chromium")
	chrome, _ := exec.LookPath("google-chrome")
	if cmp.Or(chromium, chrome) == "" {
		sample.Lack(t, "chromium or google-chrome")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(cmp.Or(chromium, chrome)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// tab shows one page. Its test fails if the page makes a request or writes to the console.
type tab struct {
	*testing.T
	ctx context.Context
}

func open(browser context.Context, t *testing.T, page string) *tab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	var (
		lock           sync.Mutex
		requests, said []string
	)
	err := chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") && !strings.HasSuffix(e.Request.URL, "/page.html") {
				said = append(said, "a request for "+e.Request.URL)
			}
			requests = append(requests, e.Request.URL)
		case *runtime.EventExceptionThrown:
			said = append(said, e.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled:
			said = append(said, fmt.Sprint("console.", e.Type))
		case *log.EventEntryAdded:
			said = append(said, e.Entry.Text)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		lock.Lock()
		defer lock.Unlock()
		if len(said) > 0 || len(requests) == 0 {
			t.Errorf("want the request for the page and nothing else; got %q and %q", requests, said)
		}
	})
	limited, cancel := context.WithTimeout(ctx, 2*time.Minute)
	t.Cleanup(cancel)
	b := &tab{t, limited}
	b.do(chromedp.EmulateViewport(1300, 1000), chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.Helper()
	if _, err := chromedp.Call(b.ctx, command, params); err != nil {
		b.Fatal(err)
	}
}

// value evaluates an expression once the page has been drawn. $ and $$ find elements.
func value[T any](b *tab, expression string) T {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](`(async ($, $$) => {
		await new Promise(requestAnimationFrame);
		await new Promise(requestAnimationFrame);
		return `+expression+`;
	})(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return got
}

// text is what the visible elements that match say, joined by bars.
func (b *tab) text(selector string) string {
	b.Helper()
	return value[string](b, fmt.Sprintf(`$$(%q).filter(e => e.checkVisibility()).map(e => e.innerText.replaceAll("\n", " ")).join("|")`, selector))
}

func (b *tab) names() string { return b.text(".row .name") }

func (b *tab) want(selector, want string) {
	b.Helper()
	if got := b.text(selector); got != want {
		b.Errorf("%s says %q, want %q", selector, got, want)
	}
}

func (b *tab) wantPart(selector string, parts ...string) {
	b.Helper()
	got := b.text(selector)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			b.Errorf("%s says %q, which lacks %q", selector, got, part)
		}
	}
}

// shown is the time range, in seconds.
func (b *tab) shown() (from, to float64) {
	b.Helper()
	if _, err := fmt.Sscanf(b.text(".range"), "%f s to %f s", &from, &to); err != nil {
		b.Fatal(err)
	}
	return from, to
}

// point scrolls to an element, and returns the place at a share of its width.
func (b *tab) point(selector string, share float64) (x, y float64) {
	b.Helper()
	at := value[[2]float64](b, fmt.Sprintf(`[$(%q)].map(e => (e.scrollIntoView({block: "center"}), e.getBoundingClientRect()))
		.flatMap(r => [r.left + r.width * %f, r.top + r.height / 2])`, selector, share))
	value[bool](b, "true") // lets the scroll event pass
	return at[0], at[1]
}

func (b *tab) click(selector string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector, 0.5)))
}

func (b *tab) hover(selector string, share float64) {
	b.Helper()
	x, y := b.point(selector, share)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

func (b *tab) press(keys string, options ...chromedp.KeyOption) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys, options...))
}

// search presses / and types. KeyEvent would type the slash even if the page took the key.
func (b *tab) search(keys string) {
	b.Helper()
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"})
	b.press(keys)
}

// colored counts the pixels of a canvas that have the colour of a kind of work in the legend.
func (b *tab) colored(canvas, glyph string) int {
	b.Helper()
	return value[int](b, fmt.Sprintf(`[$(%q)].map(c => {
		const want = getComputedStyle($("[data-work=%s] i")).backgroundColor.match(/\d+/g);
		const pixels = new OffscreenCanvas(c.width, c.height).getContext("2d");
		pixels.drawImage(c, 0, 0);
		return pixels.getImageData(0, 0, c.width, c.height).data
			.filter((_, i, d) => i %% 4 == 0 && d[i + 3] > 0 && want.every((v, k) => Math.abs(d[i + k] - v) < 3)).length;
	})[0]`, canvas, glyph))
}

// paste replaces the search with text, all at once.
func (b *tab) paste(text string) {
	b.Helper()
	b.do(chromedp.Focus(chromedp.CSS(".search")))
	b.edit("selectAll")
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}

// edit gives the field in focus one of the browser's editing commands.
func (b *tab) edit(command string) {
	b.Helper()
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Commands: []string{command}})
}

// choose picks from a list of choices, which must be on show.
func (b *tab) choose(selector, label string) {
	b.Helper()
	if !value[bool](b, fmt.Sprintf(`[$(%q)].every(e => {
		e.selectedIndex = [...e.options].findIndex(option => option.text === %q);
		return e.checkVisibility() && e.selectedIndex >= 0 && e.dispatchEvent(new Event("input", {bubbles: true}));
	})`, selector, label)) {
		b.Fatalf("%s does not offer %q", selector, label)
	}
}
