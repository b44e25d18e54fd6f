package diagnose_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestCloseFlushOfManySmallFiles(t *testing.T) {
	f := firesOnlyIf(t, "close-flush", func(l lab, miss bool) {
		for n := range 60 {
			if l.Create(fmt.Sprint(n)); !miss || n < 10 {
				l.Write(fmt.Sprint(n), 0, 100, wiretest.FileSync)
			}
		}
	})
	wantFigures(t, f, 60, 60, 60*time.Millisecond)
}

func TestCloseFlushOfOneLargeFile(t *testing.T) {
	f := firesOnlyIf(t, "close-flush", func(l lab, miss bool) {
		l.Create("big")
		l.Sleep(time.Second)
		for round := 0; round == 0 || miss && round < 2; round++ { // a second burst makes both writeback
			for n := range uint64(4) {
				l.Write("big", n<<19, 1<<19, wiretest.Unstable, wiretest.NoWait, wiretest.Latency(200*time.Millisecond))
			}
			l.Wait()
			l.Commit("big")
			l.Sleep(3 * time.Second)
		}
	})
	wantFigures(t, f, 5, 1, 201*time.Millisecond)
	wantText(t, f.Title, `Write burst at close: closing "big"`)
}

func TestSyncWrites(t *testing.T) {
	f := firesOnlyIf(t, "sync-writes", func(l lab, miss bool) {
		l.Create("log")
		for n := range uint64(60) {
			if l.Write("log", n*100, 100, wiretest.FileSync); miss {
				l.GetAttr("log") // opened again for each record
			}
		}
	})
	wantFigures(t, f, 60, 1, 60*time.Millisecond)
}
