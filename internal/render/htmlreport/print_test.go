package htmlreport

import (
	"bytes"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// papers are in inches.
var papers = map[string][2]float64{"A4": {8.27, 11.69}, "Letter": {8.5, 11}}

func (b *tab) print(paper string) (pdf string) {
	b.Helper()
	printed, err := chromedp.Call(b.ctx, page.PrintToPDF, page.PrintToPDFParams{PaperWidth: papers[paper][0], PaperHeight: papers[paper][1]})
	if err != nil {
		b.Fatal(err)
	}
	pdf = filepath.Join(b.TempDir(), "page.pdf")
	if err := os.WriteFile(pdf, printed.Data, 0o600); err != nil {
		b.Fatal(err)
	}
	return pdf
}

func (b *tab) poppler(program string, args ...string) []byte {
	b.Helper()
	out, err := exec.CommandContext(b.ctx, sample.Need(b, program), args...).Output()
	if err != nil {
		b.Fatal(err)
	}
	return out
}

// checkPrintedTables wants every row of every table on paper, with all its cells.
func checkPrintedTables(b *tab) {
	rows := value[[]string](b, `$$("tr, .head, .row").map(row => [...row.children].slice(row.matches(".row") ? 1 : 0)
		.flatMap(cell => [...cell.childNodes].filter(n => n instanceof Text).map(n => n.data)).join(""))`)
	packed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for paper := range papers {
		printed := packed(string(b.poppler("pdftotext", "-raw", b.print(paper), "-")))
		for _, row := range rows {
			if !strings.Contains(printed, packed(row)) {
				b.Errorf("%s lacks the row %q", paper, row)
			}
		}
	}
}

// checkPrintedDiff wants the longest bar, which reaches the table's right edge, at its full length.
func checkPrintedDiff(b *tab) {
	checkPrintedTables(b)
	slower := color.RGBA{0xb3, 0x40, 0x0a, 0xff}
	for paper := range papers {
		sheet, err := png.Decode(bytes.NewReader(b.poppler("pdftoppm", "-png", "-r", "72", "-singlefile", b.print(paper))))
		if err != nil {
			b.Fatal(err)
		}
		longest := 0
		for y := range sheet.Bounds().Dy() {
			length := 0
			for x := range sheet.Bounds().Dx() {
				if color.RGBAModel.Convert(sheet.At(x, y)) == slower {
					length++
				}
			}
			longest = max(longest, length)
		}
		if longest < 65 { // Half of 14 rem is 68 points.
			b.Errorf("on %s the longest bar has %d points", paper, longest)
		}
	}
}
