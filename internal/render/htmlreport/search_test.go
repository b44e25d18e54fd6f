package htmlreport

import (
	"strings"

	"github.com/chromedp/chromedp/kb"
)

func checkOtherPaths(b *tab) {
	for _, test := range [][2]string{
		{"/export/vol33", "/export/vol33/"},
		{"vol33", "/export/vol33/"},
		{"192.0.2.1:/export/vol33", "/export/vol33/"},
		{"report.tmp", "report.txt"},
		{"/export/vol33/draft", "final/"},
		{"/export/…/report.txt", "report.txt"},
		{"…/rep…t.txt", "report.txt"},
		{"draft/sub", "sub/"},
		{"  /export/vol33/soft ", "soft"},
		{" café  報告.txt ", "café 報告.txt"},
		{`"café 報告.txt"`, "café 報告.txt"},
		{`café\ 報告`, "café 報告.txt"},
	} {
		b.paste(test[0])
		if got := b.text(".row[aria-level='1'] .name"); got != test[1] {
			b.Errorf("%q finds %q, want %q", test[0], got, test[1])
		}
	}
	b.paste("busy")
	b.want(".row .former", "was busy")
}

func checkSearchNotices(b *tab) {
	b.click(".finding:last-of-type button")
	b.search("osync")
	if got := b.text(".narrowed"); !strings.Contains(got, "“osync” is not among this finding's files") || strings.Contains(got, "No path") {
		b.Errorf("the notice is %q", got)
	}
	b.click(".search-all")
	b.want(".row .name", "osync.log")
	b.wantPart(".narrowed", "Its calls lie outside the zoom")
	b.click(".to-matches")
	b.want(".narrowed span", "“osync” matches 1 path.")
	b.paste(".log")
	b.press(kb.Enter + "z")
	b.click("[data-move=in]")
	b.wantPart(".narrowed", "The calls of 1 of them lie outside the zoom")
}
