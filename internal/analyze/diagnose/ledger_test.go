package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestLedgerAccountsForWrittenBytes(t *testing.T) {
	data := write.bytes(100)
	full := data.got(decode.NoSpc).judged(event.DataDropped)
	for _, c := range []struct {
		says        string
		calls       []calls
		want        diagnose.Ledger
		uncommitted uint64
	}{
		{"A WRITE is uncommitted.", []calls{data}, diagnose.Ledger{Written: 100}, 100},
		{"A WRITE that was put off wrote nothing.", []calls{data.got(decode.Jukebox)}, diagnose.Ledger{}, 0},
		{"One that failed was refused.", []calls{full}, diagnose.Ledger{Refused: 100}, 0},
		{"It was not if the client sent it again.", []calls{full.retried()}, diagnose.Ledger{}, 0},
		{"A READ writes nothing.", []calls{read.bytes(100)}, diagnose.Ledger{}, 0},
		{"A COMMIT secures what it covers.", []calls{data, data, commit.securing(100)}, diagnose.Ledger{Written: 200, Committed: 100}, 100},
		{"Data that is written again is at risk only once.", []calls{data, data.marked(event.Rewritten)}, diagnose.Ledger{Written: 200, Again: 100}, 100},
		{"Never less than nothing is uncommitted.", []calls{data.marked(event.Rewritten).securing(100)}, diagnose.Ledger{Written: 100, Again: 100, Committed: 100}, 0},
	} {
		var ledger diagnose.Ledger
		for _, each := range c.calls {
			ledger.Add(&each.Call)
		}
		wantEqual(t, c.says, ledger, c.want)
		wantEqual(t, c.says, ledger.Uncommitted(), c.uncommitted)
	}
}
