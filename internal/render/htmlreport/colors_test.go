package htmlreport

import (
	"os"
	"regexp"
	"testing"

	"github.com/nfssniff/nfssniff/internal/report"
)

func TestEveryLetterHasAColourOfItsOwn(t *testing.T) {
	styles, err := os.ReadFile("page/timelines.css")
	if err != nil {
		t.Fatal(err)
	}
	letters := map[string]string{}
	for _, glyph := range report.Glyphs {
		color := "the default"
		rule := regexp.MustCompile(`\[data-work="` + glyph.Key + `"\].*--work: ([^;]+);`).FindSubmatch(styles)
		if rule != nil {
			color = string(rule[1])
		}
		if letters[color] != "" && letters[color] != glyph.Letter {
			t.Errorf("%s and %s both have %s", letters[color], glyph.Letter, color)
		}
		letters[color] = glyph.Letter
	}
}
