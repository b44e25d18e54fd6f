package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

var (
	listing  = call(decode.KindReadDir)
	perEntry = lookup.marked(event.PerEntry).taking(10 * ms)
)

// listing makes each call bring some names, of which some have their attributes.
func (c calls) listing(names, withAttributes uint32) calls {
	c.Names = names
	c.Entries = withAttributes
	return c
}

// changing is a client that removes an entry of directory 1.
func changing(client event.HostID) calls { return remove.by(client).naming(1, 1).on(2) }

// cookies are the calls of a listing, by the cookies that they go on from.
func cookies(each ...uint64) (all steps) {
	for _, cookie := range each {
		all = append(all, listing.at(cookie))
	}
	return all
}

func TestRulesOfCallPerEntry(t *testing.T) {
	type e = diagnose.CallPerEntry
	const lookups, acls, xattrs = diagnose.Lookups, diagnose.ACLs, diagnose.XAttrs
	names, each := listing.listing(50, 20).taking(0), perEntry.times(50).over(50)
	acl, xattr := each.as(decode.KindAccess), each.as(decode.KindOther)
	checkRules(t, "call-per-entry", []rule{
		{"It takes 50 calls.",
			given(names, each).gives(lookups, 50, 50, 500*ms, e{Mean: 10 * ms, Names: 50, Plus: 20, Lookups: 50}),
			given(names, each.times(49).taking(second))},
		{"Only calls for the names of a listing count.", given(names, each).is(lookups), given(names, each.without(event.PerEntry))},
		{"Half of the names must be asked about.", given(names.listing(100, 0), each).is(lookups), given(names.listing(101, 0), each)},
		{"It takes a tenth of the wait.", given(names, each, otherWait(4500*ms)).is(lookups), given(names, each, otherWait(4500*ms+1))},
		{"ACLs are blamed if they outnumber the look-ups.", given(names, each, acl.times(51)).is(acls), given(names, each, acl).is(lookups)},
		{"Extended attributes are blamed if they outnumber each of the others.",
			given(names, each.times(40), acl, xattr.times(51)).gives(xattrs, 141, 50, 1410*ms, e{Mean: 10 * ms, Names: 50, Plus: 20, Lookups: 40, ACLs: 50, XAttrs: 51}),
			given(names, each.times(40), acl, xattr).is(acls)},
	})
}

func TestRulesOfRelisting(t *testing.T) {
	type e = diagnose.Relisting
	const again, loop = diagnose.FromStart, diagnose.CookieLoop
	start := listing.listing(10, 0).taking(100 * ms)
	pass := steps{start, start.at(7)}
	thrice := repeat(3, pass)
	changedBy := func(client event.HostID, all ...step) scene {
		return given(steps(all), thrice).gives(again, 6, 1, 600*ms, e{Passes: 3, Names: 60, ChangedBy: catalog{}.Client(client)})
	}
	checkRules(t, "relisting", []rule{
		{"A directory counts from its third listing, with the calls before.", changedBy(0), given(repeat(2, pass), otherWait(second))},
		{"Each later listing counts too.",
			given(repeat(4, pass)).gives(again, 8, 1, 800*ms, e{Passes: 4, Names: 80}),
			given(start.times(8).over(4))},
		{"It takes a tenth of the wait.", changedBy(0, otherWait(5400*ms)), given(otherWait(5400*ms+1), thrice)},
		{"A listing that failed does not count.", changedBy(0, start.got(decode.Stale).mended()), given(start.got(decode.Stale).mended().times(6))},
		{"A listing of an unknown directory does not count.", changedBy(0, start.on(0)), given(start.on(0).times(6))},
		{"A directory that was forgotten starts anew.", changedBy(0, pass, changing(2), fold(1)), given(pass, pass, fold(1), pass)},
		{"The client that changes the directory is named.", changedBy(2, changing(2)), changedBy(0, changing(2).naming(3, 1))},
		{"Nobody is named once the directory is forgotten.",
			given(changing(2), write.by(3), thrice, fold(1)).gives(again, 6, 1, 600*ms, e{Passes: 3, Names: 60}),
			changedBy(2, changing(2), write.by(3))},
		{"A look-up changes nothing.", changedBy(1, changing(1)), changedBy(0, changing(2).as(decode.KindLookup))},
		{"Another client is named before this one.", changedBy(2, changing(2), changing(1).times(2)), changedBy(3, changing(2), changing(3))},
		{"A cookie that comes ten more times is a loop, whatever it costs.",
			given(cookies(0), repeat(11, cookies(7))).gives(loop, 12, 1, 12*ms, e{Passes: 1, Repeats: 10}),
			given(cookies(0), repeat(10, cookies(7)))},
		{"A loop may be of several cookies, and begin late.",
			given(cookies(0, 1, 2), repeat(11, cookies(5, 6, 7))).is(loop),
			given(cookies(0, 1, 2), repeat(10, cookies(5, 6, 7)))},
		{"The same cookies in a new listing are no loop.", given(repeat(12, cookies(7))).is(loop), given(repeat(12, cookies(0, 7)))},
	})
}
