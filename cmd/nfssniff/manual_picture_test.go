package main

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestManualPictureShowsWhatTheProgramPrints(t *testing.T) {
	t.Chdir("../..")
	var shots []string
	for _, shot := range []struct{ prompt, parts string }{
		{"$ nfssniff --top 4 pcaps/client/run-untar.pcapng.zst", "top, finding 1, lanes"},
		{"$ nfssniff --top 3 pcaps/faults/frozen-two-jobs.pcap.zst", "top, finding 1, lanes"},
	} {
		output := strings.TrimPrefix(transcript(t, shot.prompt, shot.parts, "--color", "always"), shot.prompt)
		shots = append(shots, "\x1b[0;1;32m"+shot.prompt+"\x1b[0m"+strings.TrimSuffix(output, "\n…"))
	}
	expectPage(t, "docs/report.svg", terminalPicture(t, strings.Join(shots, "\n\n")))
}

// The size of a character's cell and of the margin, in pixels.
const cellWidth, cellHeight, pictureMargin = 8, 17, 16

var (
	// picturePiece matches a colour code, a block element, or words with single spaces between them.
	picturePiece = regexp.MustCompile(`\x1b\[[0-9;]*m|[▁-▓]|[^\x1b ▁-▓]+(?: [^\x1b ▁-▓]+)*| +`)
	// terminalColours are black, red, green, yellow, blue, magenta, cyan and white.
	terminalColours = [8]string{"#6e7681", "#ff7b72", "#56d364", "#e3b341", "#6cb6ff", "#d2a8ff", "#56d4dd", "#dde3ea"}
)

// terminalPen is the style that colour codes have set.
type terminalPen struct {
	colour      string
	bold, faint bool
}

func (p *terminalPen) apply(t *testing.T, codes string) {
	t.Helper()
	for word := range strings.SplitSeq(codes, ";") {
		code, _ := strconv.Atoi(word) // An empty code means 0.
		switch {
		case code == 0:
			*p = terminalPen{}
		case code == 1:
			p.bold = true
		case code == 2:
			p.faint = true
		case code == 22:
			*p = terminalPen{colour: p.colour}
		case code == 39:
			p.colour = ""
		case code >= 30 && code <= 37, code >= 90 && code <= 97:
			p.colour = terminalColours[code%10]
		default:
			t.Fatalf("the picture cannot draw the colour code %q", codes)
		}
	}
}

// draw places a piece on the grid. Block elements become rectangles, so that bars have no seams in any font.
func (p *terminalPen) draw(piece string, x, y int) string {
	opacity := 1.0
	if p.faint {
		opacity = 0.6
	}
	first, _ := utf8.DecodeRuneInString(piece)
	height := 0
	if shade := slices.Index([]rune("░▒▓"), first); shade >= 0 {
		height = cellHeight - 1
		opacity *= float64(shade+1) / 4
	} else if first >= '▁' && first <= '▏' {
		height = (cellHeight - 1) * int(min(first, '█')-'▀') / 8
	}
	style := fmt.Sprintf(`fill=%q`, cmp.Or(p.colour, terminalColours[7]))
	if opacity < 1 {
		style += fmt.Sprintf(` opacity="%.2f"`, opacity)
	}
	if height > 0 {
		width := cellWidth * (8 - int(max(first, '█')-'█')) / 8
		if first > '▏' {
			width = cellWidth
		}
		return fmt.Sprintf(`<path d="M%d %dh%dv-%dh-%dz" %s/>`, x, y+cellHeight, width, height, width, style)
	}
	if p.bold {
		style += ` font-weight="bold"`
	}
	return fmt.Sprintf(`<text x="%d" y="%d" textLength="%d" %s>%s</text>`,
		x, y+cellHeight-4, cellWidth*utf8.RuneCountInString(piece), style, html.EscapeString(piece))
}

// terminalPicture draws coloured text as SVG.
func terminalPicture(t *testing.T, text string) string {
	t.Helper()
	var body strings.Builder
	var pen terminalPen
	lines := strings.Split(text, "\n")
	columns := 0
	for row, line := range lines {
		column := 0
		for _, piece := range picturePiece.FindAllString(line, -1) {
			if code := colourCode.FindStringSubmatch(piece); code != nil {
				pen.apply(t, code[1])
				continue
			}
			if piece[0] != ' ' {
				body.WriteString(pen.draw(piece, pictureMargin+column*cellWidth, pictureMargin+row*cellHeight))
			}
			column += utf8.RuneCountInString(piece)
		}
		body.WriteString("\n")
		columns = max(columns, column)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" shape-rendering="crispEdges" `+
		`font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13">`+"\n"+
		`<rect width="100%%" height="100%%" fill="#161b22"/>`+"\n%s</svg>\n",
		columns*cellWidth+2*pictureMargin, len(lines)*cellHeight+2*pictureMargin, &body)
}
