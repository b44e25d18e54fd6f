package diagnose_test

import (
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestCacheInvalidation(t *testing.T) {
	f := firesOnlyIf(t, "cache-invalidation", func(l lab, miss bool) {
		l.server.AddFile("state", 1<<20)
		l.Lookup("state")
		for n := range uint64(26) {
			l.server.Change("state")
			l.GetAttr("state")
			if miss { // following a file that grows
				l.Read("state", n*8192, 8192)
			} else {
				l.Read("state", 0, 8192)
			}
		}
	})
	wantFigures(t, f, 25, 1, 25*time.Millisecond)
}

func TestLockWaitLastsUntilTheGrantAndNamesTheHolder(t *testing.T) {
	const nlm, lock, unlock, grantedMsg, granted, denied, blocked = 100021, 2, 4, 10, 0, 1, 3
	f := firesOnlyIf(t, "lock-wait", func(l lab, miss bool) {
		wholeFile := wiretest.XDR("host", l.server.Handle(l.listed(1)[0]), "owner", 1, uint64(0), uint64(0))
		holder, waiter := l.TCP("192.0.2.12:700", "192.0.2.1:4045"), l.TCP("192.0.2.11:700", "192.0.2.1:4045")
		holder.Call(nlm, 4, lock, wiretest.XDR("", true, true, wholeFile), wiretest.XDR("", granted))
		if miss { // it only tries, and goes away
			waiter.Call(nlm, 4, lock, wiretest.XDR("", false, true, wholeFile), wiretest.XDR("", denied))
		} else {
			waiter.Call(nlm, 4, lock, wiretest.XDR("", true, true, wholeFile), wiretest.XDR("", blocked))
		}
		l.Sleep(2 * time.Second)
		holder.Call(nlm, 4, unlock, wiretest.XDR("", wholeFile), wiretest.XDR("", granted))
		if !miss {
			l.TCP("192.0.2.1:701", "192.0.2.11:4045").Call(nlm, 4, grantedMsg, wiretest.XDR("", true, wholeFile), nil)
		}
		l.Sleep(time.Second)
		l.GetAttr("")
	})
	wantFigures(t, f, 1, 1, 2*time.Second)
	wantText(t, f.Client.String()+" "+f.Seen, "192.0.2.11 1 lock request")
	wantText(t, f.Seen, "held by 192.0.2.12")
}
