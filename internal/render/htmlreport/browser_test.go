package htmlreport

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

const (
	allKinds = "/export/vol93/|osync.log|close.dat|fsync.log|(calls on the directory itself)|background.dat|(calls on no known file)"
	closeDat = ".row:nth-child(3)"
	focused  = ".row:focus .name"
	markedUp = `</script><!--<script>`
)

func TestInBrowser(t *testing.T) {
	browser := startBrowser(t)
	kinds, untar := reportPage(t, sampleInput(t, "write-kinds")), reportPage(t, sampleInput(t, "untar-sync"))
	namespace := reportPage(t, sampleInput(t, "namespace"))
	diff, _ := diffPage(t)
	for _, test := range []struct {
		name, page string
		check      func(*tab)
	}{
		{"search", kinds, checkSearch},
		{"mouse", kinds, checkMouse},
		{"hover", kinds, checkHover},
		{"keyboard", kinds, checkKeyboard},
		{"finding", kinds, checkFinding},
		{"colours", kinds, checkColors},
		{"figures", kinds, checkFigures},
		{"no script", kinds, checkWithoutScript},
		{"directories", untar, checkDirectories},
		{"narrow", untar, checkNarrow},
		{"outage", reportPage(t, sampleInput(t, "server-restart")), checkOutage},
		{"stall", reportPage(t, faultsInput()), checkStall},
		{"left out", tightPage(t), checkLeftOut},
		{"diff", diff, checkDiff},
		{"odd names", namespace, checkOddNames},
		{"other paths", namespace, checkOtherPaths},
		{"search notices", kinds, checkSearchNotices},
		{"clients", reportPage(t, sampleInput(t, "locks")), checkClients},
		{"holders", reportPage(t, sampleInput(t, "v42-two-clients")), checkHolders},
		{"processes", processesPage(t), checkProcesses},
		{"keys without focus", kinds, checkKeysWithoutFocus},
		{"pinning", kinds, checkPinning},
		{"copying the pin", kinds, checkKeyCopiesThePin},
		{"back", kinds, checkBack},
		{"printed report", widePage(t), checkPrintedTables},
		{"printed paths", longPathPage(t), checkPrintedTables},
		{"printed diff", diff, checkPrintedDiff},
		{"markup", reportPage(t, markupInput()), checkMarkup},
	} {
		t.Run(test.name, func(t *testing.T) { test.check(open(browser, t, test.page)) })
	}
}

func checkSearch(b *tab) {
	b.want(".row .name", allKinds)
	b.search("SYNC*log")
	b.want(".row .name", "osync.log|fsync.log")
	b.wantPart(".sum", "1.60 s", "262")
	b.press("x")
	b.want(".row .name", "")
	b.wantPart(".narrowed", "No path matches")
	b.click(".show-all")
	b.want(".row .name", allKinds)
	b.search("/export/vol93/back" + kb.Enter)
	b.want(focused, "background.dat")
}

func wantShown(b *tab, from, to float64) {
	b.Helper()
	if gotFrom, gotTo := b.shown(); math.Abs(gotFrom-from)+math.Abs(gotTo-to) > (to-from)/20 {
		b.Errorf("shows %v to %v, want %v to %v", gotFrom, gotTo, from, to)
	}
}

func checkMouse(b *tab) {
	_, end := b.shown()
	left, y := b.point(".sum canvas", 0.5)
	right, _ := b.point(".sum canvas", 0.75)
	b.do(chromedp.DragAndDropXY(left, y, right, y))
	wantShown(b, end*0.495, end*0.748)

	from, to := b.shown()
	quarter := (to - from) / 4
	_, y = b.point(".head canvas", 0)
	b.do(chromedp.DragAndDropXY(right, y, left, y))
	wantShown(b, from+quarter, to+quarter)
	b.click("[data-move=earlier]")
	wantShown(b, from, to)
	b.click("[data-move=in]")
	wantShown(b, from+quarter, to-quarter)

	x, y := b.point(".sum canvas", 0.5)
	call(b, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMouseWheel, X: x, Y: y, DeltaX: 1, DeltaY: 50, Modifiers: int64(kb.ModifierCtrl),
	})
	middle := (from + to) / 2
	wantShown(b, middle-quarter*math.Sqrt2, middle+quarter*math.Sqrt2)
	b.click("[data-move=whole]")
	wantShown(b, 0, end)
}

func checkHover(b *tab) {
	_, end := b.shown()
	b.hover(closeDat+" canvas", 15.1/end)
	b.wantPart("#details", "/export/vol93/close.dat", "128 calls, 0.65 s of wait, 8.2 MB written", "flush at close", "Slowest: WRITE")
	b.hover("h1", 0.5)
	b.want("#details", "")

	b.do(chromedp.ScrollIntoView(chromedp.CSS(".latency canvas")))
	dot := value[[2]float64](b, `[$(".latency canvas").getBoundingClientRect()].flatMap(box => {
		const [t] = timelines;
		const top = t.latency.dots(t.listing.tops, box).reduce((a, b) => b.y < a.y ? b : a);
		return [box.left + top.x, box.top + top.y];
	})`)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, dot[0], dot[1]))
	b.wantPart("#details", "WRITE, took 86.2 ms", "on /export/vol93/close.dat") // the table's MAX
}

func checkKeyboard(b *tab) {
	for tabs := 0; b.text(focused) == ""; tabs++ {
		if b.press(kb.Tab); tabs > 40 {
			b.Fatal("Tab never reaches the rows")
		}
	}
	b.press(kb.ArrowLeft)
	b.want(".row .name", "/export/vol93/|(calls on no known file)")
	b.press(kb.ArrowRight + kb.ArrowRight + kb.ArrowDown)
	b.want(focused, "close.dat")
	b.wantPart("#details", "8.2 MB written", "Slowest: WRITE, took 86.2 ms")
	b.press("n")
	b.wantPart("#details", "CREATE, took")
	b.press("nnp")
	b.wantPart("#details", "WRITE, took", "flush at close")
	b.press(kb.Escape)
	b.want("#details", "")

	b.press(kb.ArrowUp + "z")
	from, to := b.shown()
	if from < 17 || to < 18.9 {
		b.Errorf("osync.log is written in the last two seconds, not from %v to %v", from, to)
	}
	quarter := (to - from) / 4
	b.press("+")
	wantShown(b, from+quarter, to-quarter)
	b.press(kb.ArrowLeft, chromedp.KeyModifiers(kb.ModifierShift))
	wantShown(b, from+quarter/2, to-quarter*1.5)
	b.press("0")
	wantShown(b, 0, 19.1)
	b.press(kb.ArrowLeft)
	b.want(focused, "/export/vol93/")
	b.press(kb.End)
	b.want(focused, "(calls on no known file)")
}

func checkFinding(b *tab) {
	b.click(".finding:last-of-type dd")
	b.do(chromedp.WaitVisible(chromedp.CSS(".narrowed")))
	b.want(".row .name", "close.dat")
	wantShown(b, 14.67, 15.43)
	b.do(chromedp.Focus(chromedp.CSS(".finding + .finding button")))
	b.press(kb.Enter)
	b.want(".row .name", "osync.log|fsync.log")
	b.wantPart(".narrowed", "Finding 2: 2 files, from 15.408 s to 18.924 s")
	b.click(".runs tr:nth-child(4) button")
	b.want(".row .name", allKinds)
	wantShown(b, 10.38, 12.7)
}

func checkColors(b *tab) {
	paper := func() string { return value[string](b, "getComputedStyle(document.body).backgroundColor") }
	papers := map[string]string{}
	for _, scheme := range []string{"light", "dark"} {
		call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		papers[scheme] = paper()
		for _, canvas := range []string{".sum canvas", ".latency canvas", closeDat + " canvas"} {
			b.hover(canvas, 0.5) // A lane is drawn only while it is in sight.
			if b.colored(canvas, "close_flush") < 50 {
				b.Errorf("%s does not show the flush in the %s theme", canvas, scheme)
			}
		}
	}
	if b.click("#theme"); papers["light"] == papers["dark"] || paper() != papers["light"] {
		b.Errorf("the themes are %v, and the button gives %s", papers, paper())
	}
	b.click(".legend [data-work=sync_write]")
	if b.colored(".latency canvas", "close_flush") > 0 || b.colored(".latency canvas", "sync_write") == 0 {
		b.Error("the legend does not single out a kind of call")
	}
}

func checkFigures(b *tab) {
	var calls, want []string
	for _, n := range []int64{0, 7, 999, 1000, 1250, 9950, 12500, 99_949, 125_000, 999_500, 8_200_000, 599_000_000, 600_000_000, 7_505_000_000} {
		calls = append(calls, fmt.Sprintf("duration(%d), bytes(%[1]d), count(%[1]d)", n))
		want = append(want, units.Duration(n*1000), units.Bytes(n), units.Count(n))
	}
	if got := value[string](b, "["+strings.Join(calls, ",")+`].join("|")`); got != strings.Join(want, "|") {
		b.Errorf("the script writes\n%s, and the text\n%s", got, strings.Join(want, "|"))
	}
}

func checkWithoutScript(b *tab) {
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.do(chromedp.Reload())
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	if err != nil || !strings.Contains(got, "several records or transactions at a time") || !strings.Contains(got, "need JavaScript") || strings.Contains(got, "Show") {
		b.Errorf("want the verdict and no dead control; got %q, %v", got, err)
	}
}

func checkDirectories(b *tab) {
	lines := func() int { return strings.Count(b.names(), "|") }
	before, first := lines(), b.text("[aria-expanded=false] .name")
	b.click("[aria-expanded=false] .name")
	name, _, _ := strings.Cut(first, "|")
	if b.want("[aria-expanded=true]:focus .name", name); lines() <= before {
		b.Errorf("%s did not open", name)
	}
	if b.click(".row:focus .name"); lines() != before {
		b.Errorf("%s did not close", name)
	}
	b.do(chromedp.Focus(chromedp.CSS(".layout")))
	b.press("f")
	b.want(".more .name", "… 312 more") // of 300 files, 21 directories and the calls on no file
	b.click(".more .name")
	b.want(".more .name", "… 262 more")
}

func checkNarrow(b *tab) {
	b.do(chromedp.EmulateViewport(360, 800))
	if over := value[int](b, "document.documentElement.scrollWidth - innerWidth"); over > 0 {
		b.Errorf("the page is %d pixels too wide", over)
	}
	if width := value[int](b, `$(".sum canvas").width`); width < 300 || width > 360 {
		b.Errorf("a lane is %d pixels wide", width)
	}
}

func checkOutage(b *tab) {
	b.wantPart(".loses-data h3", "data at risk")
	b.click(".finding button")
	b.wantPart(".row .name", "big.dat")
	b.hover(".row:first-child canvas", 0.5)
	b.wantPart("#details", "#  outage: ")
}

// faultsInput has a stall and a denial, on names that are markup.
func faultsInput() pipeline.Input {
	const acces = 13
	c := wiretest.New()
	m := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	m.Create("<img src=a>")
	m.GetAttr("<img src=a>", wiretest.Latency(10*time.Second))
	m.Create("<img src=b>\xff", wiretest.Status(acces))
	return pipeline.Memory("faults", c.Pcap())
}

func checkStall(b *tab) {
	b.wantPart(".finding", "GETATTR call for /export/<img src=a>", `CREATE call for /export/<img src=b>\xff by uid 1000 failed`)
	b.wantPart(".last-left td", "ACCES", "permission denied; from CREATE")
	if n := value[int](b, `$$("img").length`); n != 0 {
		b.Errorf("names made %d elements", n)
	}
	b.click(".finding button")
	b.want(".row .name", "<img src=a>")
	b.hover(".row canvas", 0.5)
	b.wantPart("#details", "#  outage: 1 call, 10.0 s of wait", "Slowest: GETATTR, took 10.0 s")
}

func checkLeftOut(b *tab) {
	b.wantPart(".sum", "6.04 s", "300", "1,343")
	b.wantPart(".row .name", "(others: ")
	b.click(".finding + .finding button")
	b.wantPart(".narrowed", "300 files", "The page has room to list")
	b.search("zzz")
	b.wantPart(".narrowed", "were not searched")
}

func checkDiff(b *tab) {
	wantSameAxes := func() {
		b.Helper()
		for _, selector := range []string{".range", ".scale", ".sum small"} {
			if first, second := b.text("#capture1 "+selector), b.text("#capture2 "+selector); first != second || first == "" {
				b.Errorf("the axes differ: %q and %q", first, second)
			}
		}
	}
	wantSameAxes()
	b.wantPart(".sides", "untar-async.pcap.zst", "untar-sync.pcap.zst")
	whole := b.text(".range")
	b.click("#capture2 [data-move=in]")
	if b.text(".range") == whole {
		b.Error("nothing was zoomed")
	}
	wantSameAxes()
	b.click("#capture1 [data-move=later]") // By then A has ended, so by itself it would take the smallest scale.
	wantSameAxes()
	b.click(".sides button")
	wantSameAxes()
	b.want("#capture1 .narrowed", "")
	b.wantPart("#capture2 .narrowed", "Run 1 of 192.0.2.11")
}

func checkOddNames(b *tab) {
	b.wantPart(".row .name", "|<b>x&y|", `|latin1-\xe9.txt|`, `|\x1b[31mred|`, `|two\nlines|`, "|café 報告.txt|", `|a,"b"|`)
	b.search("<b>" + kb.Enter)
	b.wantPart(".narrowed", "“<b>” matches 1 path")
	b.wantPart("#details", "/export/vol33/<b>x&y")
	if n := value[int](b, `$$(".rows b, #details b, .narrowed b").length`); n > 0 {
		b.Errorf("a name made %d elements", n)
	}
}

// markupInput has markup in its own name, its export, a path and a finding.
func markupInput() pipeline.Input {
	c := wiretest.New()
	m := c.Server("192.0.2.1", "/"+markedUp).Mount("192.0.2.11")
	const name = "<img src=x onerror=alert(1)>\xff\u202e"
	m.Create(name)
	m.GetAttr(name, wiretest.Status(70))
	return pipeline.Memory("<i>in\xe9", c.Pcap())
}

func checkMarkup(b *tab) {
	const name = `<img src=x onerror=alert(1)>\xff\u202e`
	b.want("h1", `<i>in\xe9`)
	b.wantPart(".facts", markedUp)
	b.wantPart(".finding h3", name)
	b.wantPart(".row .name", markedUp, name)
	if n := value[int](b, `$$("img, h1 i").length + document.scripts.length`); n != 2 {
		b.Errorf("want the data and the script, and no element made by a name; got %d", n)
	}
}
