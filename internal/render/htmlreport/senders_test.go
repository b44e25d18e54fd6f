package htmlreport

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func processesPage(t *testing.T) string {
	return reportPage(t, pipeline.Files([]string{sample.Saved("processes-v3")}, nil))
}

// The figures are those of --by client.
func checkClients(b *tab) {
	b.want("select.process", "")
	b.choose("select.client", "192.0.2.12")
	b.wantPart(".sum", "1.33 s", "42")
	b.wantPart(".narrowed", "Only the calls of client 192.0.2.12")
	b.hover(".sum b", 0.5)
	if got := b.text("#details"); strings.Contains(got, "192.0.2.11 waited") || !strings.Contains(got, "192.0.2.12 waited") {
		b.Errorf("want only one client's waits, got %q", got)
	}
	b.click(".show-all")
	b.choose(".split", "by client")
	b.want(".row .name", "192.0.2.11|192.0.2.12") // The server called their portmappers, but is no client.
	b.wantPart(".row:nth-child(1)", "192.0.2.11", "1.61 s", "44")
	b.wantPart(".row:nth-child(2)", "192.0.2.12", "1.33 s", "42")
	first, second := b.colored(".row:nth-child(1) canvas", "lock_refused"), b.colored(".row:nth-child(2) canvas", "lock_refused")
	if second == 0 || first <= second {
		b.Errorf("the clients' lanes have %d and %d pixels of lock waits", first, second)
	}
	b.search("queue" + kb.Enter + kb.ArrowRight + kb.ArrowDown)
	b.want(".row .name", "192.0.2.11|queue.db|192.0.2.12")
	b.wantPart("#details", "/export/vol91/queue.db", "192.0.2.11 waited 1.", " s for a lock held by 192.0.2.12")
}

func checkHolders(b *tab) {
	b.hover(".sum b", 0.5)
	b.wantPart("#details", "192.0.2.12 waited ", "for a lock held by 192.0.2.11", "for a delegation held by 192.0.2.11")
}

// The figures are those of --by process.
func checkProcesses(b *tab) {
	b.want("select.client", "")
	b.choose(".split", "by process")
	b.want(".row .name", "tar (pid 362)|python3 (pid 363)|du (pid 368) in container feeb00000000|du (pid 364) in container feeb00000000")
	b.wantPart(".row:first-child", "1.20 s", "267", "495 KB")
	b.choose(".split", "no")
	b.choose("select.process", "python3 (pid 363)")
	b.wantPart(".sum", "0.15 s", "31", "97 KB")
	b.hover(".sum b", 0.5)
	b.wantPart("#details", "Sent by python3 (pid 363) on 192.0.2.11")
	b.search("net_1.c")
	b.wantPart(".narrowed", "only paths on which it made no call")
	b.click(".search-all")
	b.wantPart(".row .name", "net_1.c")

	b.search("/export/vol82/src/pci1") // The page has it below the mount point.
	b.want(".row .path", "src/ pci1/")
}
