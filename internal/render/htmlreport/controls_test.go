package htmlreport

import (
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (b *tab) blur() { value[bool](b, "(document.activeElement.blur(), true)") }

func checkKeysWithoutFocus(b *tab) {
	_, end := b.shown()
	b.press("+")
	wantShown(b, end/4, end*3/4)
	b.press(kb.ArrowRight, chromedp.KeyModifiers(kb.ModifierShift))
	wantShown(b, end*3/8, end*7/8)
	b.press("0")
	wantShown(b, 0, end)
	b.press(kb.ArrowDown)
	b.want(focused, "/export/vol93/")

	b.click(closeDat + " .name")
	b.blur()
	b.press("+")
	wantShown(b, 12.29, 15.61)
	b.press("++++") // The middle of that has no call.
	if from, to := b.shown(); to-from > 0.25 || b.colored(closeDat+" canvas", "close_flush") == 0 {
		b.Errorf("zooming on shows %v to %v", from, to)
	}
	b.press("0n")
	b.wantPart("#details", "close.dat", "CREATE, took")

	b.search("+n")
	wantShown(b, 0, end)
	b.wantPart(".narrowed", "“+n”")
}

// copied reads the clipboard by pasting it into a field.
func (b *tab) copied() string {
	b.Helper()
	b.do(chromedp.WaitVisible(chromedp.CSS("#pinned output:not(:empty)")))
	b.want("#pinned output", "Copied")
	value[bool](b, `(document.body.appendChild(document.createElement("textarea")).focus(), true)`)
	b.edit("paste")
	return value[string](b, `[$("textarea")].map(e => (e.remove(), e.value))[0]`)
}

func checkPinning(b *tab) {
	_, end := b.shown()
	b.do(chromedp.MouseClickXY(b.point(closeDat+" canvas", 15.1/end)))
	b.hover("h1", 0.5)
	b.wantPart("#pinned", "/export/vol93/close.dat", "Slowest: WRITE")
	b.click("#pinned .copy")
	if got := b.copied(); !strings.HasPrefix(got, "/export/vol93/close.dat\n128 calls") || !strings.Contains(got, "frame ") {
		b.Errorf("the clipboard has %q", got)
	}
	b.click("#pinned .close")
	b.want("#pinned", "")

	b.click(".row:nth-child(2) .name")
	b.press("c")
	if got := b.copied(); !strings.HasPrefix(got, "/export/vol93/osync.log\n") {
		b.Errorf("the clipboard has %q", got)
	}
	b.press(kb.Escape)
	b.want("#pinned", "")
	b.press("d")
	b.wantPart("#pinned", "Everything")
}

func checkKeyCopiesThePin(b *tab) {
	_, end := b.shown()
	b.do(chromedp.MouseClickXY(b.point(closeDat+" canvas", 15.1/end)))
	pinned := b.text("#pinned div")
	b.press("c")
	b.want("#pinned div", pinned)
	if got := b.copied(); !strings.HasPrefix(got, "/export/vol93/close.dat\n128 calls") {
		b.Errorf("the clipboard has %q", got)
	}
}

func checkBack(b *tab) {
	travel := func(way string) {
		value[bool](b, `new Promise(done => { addEventListener("popstate", () => done(true)); history.`+way+`(); setTimeout(done, 20000, false) })`)
	}
	b.search("log")
	b.click("[data-move=in]")
	from, to := b.shown()
	const button = ".finding:last-of-type button"
	b.point(button, 0.5)
	scrolled := value[float64](b, "scrollY")
	b.click(button)
	b.want(".row .name", "close.dat")
	travel("back")
	b.want(".row .name", "osync.log|fsync.log")
	wantShown(b, from, to)
	if got := value[float64](b, "scrollY"); got != scrolled {
		b.Errorf("Back scrolls to %v, and the finding was at %v", got, scrolled)
	}
	travel("forward")
	b.want(".row .name", "close.dat")
	wantShown(b, 14.67, 15.43)
}
