package report

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// listedHosts is how many remarks on hosts are made. A cluster could need hundreds.
const listedHosts = 4

// HostName writes an address, with brackets if it is IPv6.
func HostName(addr netip.Addr) string {
	if addr.Is6() {
		return "[" + addr.String() + "]"
	}
	return address(addr)
}

func address(addr netip.Addr) string {
	if !addr.IsValid() {
		return "other hosts"
	}
	return addr.String()
}

// ClientName is HostName for a client, which may share its address.
func ClientName(c event.Client) string { return c.Prefix() + HostName(c.Addr) }

// client is the same for a sentence, in which an address needs no brackets.
func client(c event.Client) string { return c.Prefix() + address(c.Addr) }

// hostRemarks say where a host is not simply an address.
func hostRemarks(sum *summary.Summary) (remarks []Remark) {
	say := func(tone Tone, format string, args ...any) {
		remarks = append(remarks, Remark{"", fmt.Sprintf(format, args...), tone})
	}
	sharing := map[netip.Addr]int{}
	for _, c := range sum.Clients {
		sharing[c.Addr]++
		if c.Doubtful {
			say(Warning, "%s may be several hosts behind NAT, since nothing shows that its connections come from one. So findings about its caches may be wrong", client(c.Client))
		}
	}
	for _, c := range sum.Clients {
		if sharing[c.Addr] > 1 {
			say(Plain, "%s share the address %s. Their machine names or NFSv4 client IDs tell them apart", units.Plural(sharing[c.Addr], "client"), c.Addr)
			delete(sharing, c.Addr)
		}
		if len(c.Addresses) > 1 {
			say(Plain, "%s are one client, since they use one NFSv4 session", addressList(c.Addresses))
		}
	}
	for _, s := range sum.Servers {
		if len(s.Addresses) > 1 {
			say(Plain, "%s are one server, since a client uses them as one", addressList(s.Addresses))
		}
	}
	if more := len(remarks) - listedHosts; more > 1 {
		remarks = append(remarks[:listedHosts], Remark{"", "There are " + units.Count(more) + " more such hosts, which --format json lists", Faint})
	}
	if len(remarks) > 0 {
		remarks[0].Label = "Hosts"
	}
	return remarks
}

func addressList(all []netip.Addr) string {
	var list phrases
	for _, addr := range all {
		list = append(list, address(addr))
	}
	return list.and()
}

// doubtCaches adds a caveat to a finding that takes all its client's calls to come from one cache.
func doubtCaches(f *Finding) {
	switch f.Evidence.(type) {
	case diagnose.GetAttrSweep, diagnose.GetAttrReopen, diagnose.GetAttrUncached, diagnose.LookupRepeat, diagnose.MissingNames,
		diagnose.CacheInvalidation, diagnose.Relisting:
		f.Likely += fmt.Sprintf(". This is uncertain: %s may be several hosts behind NAT, each of which had to ask for itself. A capture on one of them would tell", client(f.Client))
	}
}

// hostFilter is the part of a tcpdump filter that takes all of one server, or "" if there are several.
func hostFilter(servers []summary.Host) (terms phrases) {
	if len(servers) != 1 || !servers[0].Addr.IsValid() {
		return nil
	}
	for _, addr := range servers[0].Addresses {
		terms = append(terms, "or", "host", addr.String())
	}
	return slices.Delete(terms, 0, 1)
}
