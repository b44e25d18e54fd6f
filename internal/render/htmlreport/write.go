package htmlreport

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/safe"
)

//go:embed page/*.html page/*.css page/*.js
var assets embed.FS

// scripts are joined in this order into one, so they share their top-level names.
var scripts = []string{
	"format.js", "dom.js", "model.js", "view.js", "listing.js", "lanes.js", "latency.js",
	"details.js", "rows.js", "timelines.js", "pointer.js", "keyboard.js", "main.js",
}

// document is what the template gets.
type document struct {
	Title    string
	Policy   string
	Style    template.CSS
	Script   template.JS
	Diff     *diff
	Captures []*capture
}

var functions = template.FuncMap{
	"text": safe.Text,
	"add":  func(a, b int) int { return a + b },
	// A heading reads better as "Median ms" than as "MEDIAN ms".
	"heading": func(s string) string {
		first := strings.IndexFunc(s, func(r rune) bool { return r >= 'A' && r <= 'Z' }) + 1
		if s == "UID" {
			first = len(s)
		}
		return s[:first] + strings.ToLower(s[first:])
	},
}

func (p *Page) write(w io.Writer, d *diff) error {
	page := template.Must(template.New("page.html").Funcs(functions).ParseFS(assets, "page/*.html"))
	style, script := join("page.css", "timelines.css"), "\"use strict\";\n"+join(scripts...)
	var names []string
	for _, c := range p.captures {
		names = append(names, c.Name)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	err := page.Execute(out, document{
		Title: strings.Join(names, " and "), Diff: d, Captures: p.captures,
		Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", hash(style), hash(script)),
	})
	return cmp.Or(err, out.Flush())
}

// join drops the carriage returns of a Windows checkout, as a browser does before it checks a hash.
func join(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, _ := assets.ReadFile("page/" + name) // They are built in, and the tests run the page.
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r", "")
}

// hash lets a content security policy allow one inline element.
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
