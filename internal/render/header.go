package render

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

// header says who talked to whom, and warns if the picture is incomplete.
func (s *screen) header(r *pipeline.Result) {
	var items [][]text
	for _, fact := range s.headerFacts(r) {
		items = append(items, []text{{s.clean(fact.Text), fact.ink}})
	}
	s.flow(items)
	if r.Filter != "" {
		s.prose(text{"Only: ", strong}, r.Filter, plain)
	}
	if brief := briefWarning(r); brief != "" {
		s.prose(text{s.alert + " ", warning}, brief, warning)
	}
	s.gap()
}

func (s *screen) headerFacts(r *pipeline.Result) []Remark {
	sum := r.Summary
	if sum.NFS.Calls == 0 {
		return []Remark{{Text: outcomes(sum)}}
	}
	return []Remark{
		{Text: protocol(sum) + security(r), ink: strong},
		{Text: hostList(sum.Clients, "client") + " " + s.arrow + " " + hostList(sum.Servers, "server") + exports(sum)},
		{Text: units.Duration(sum.To - sum.From)},
		{Text: outcomes(sum)},
	}
}

func majorVersions(sum *summary.Summary) []int {
	versions := []int{}
	for _, v := range sum.Versions() {
		versions = append(versions, int(v.Major))
	}
	return slices.Compact(versions)
}

// flavors lists the kinds of security in use, as sec= spells them.
func flavors(r *pipeline.Result) []string {
	var names []string
	for _, flavor := range []struct {
		auth decode.Auth
		name string
	}{{decode.AuthSys, "sys"}, {decode.AuthGSS, "krb5"}, {decode.AuthGSSIntegrity, "krb5i"}, {decode.AuthGSSPrivacy, "krb5p"}} {
		if r.Summary.NFS.Uses(flavor.auth) {
			names = append(names, flavor.name)
		}
	}
	return names
}

// security is empty without Kerberos, as sec=sys is the default.
func security(r *pipeline.Result) string {
	names := strings.Join(flavors(r), "+")
	if names == "" || names == "sys" {
		return ""
	}
	return " sec=" + names
}

func transports(sum *summary.Summary) []string {
	list := []string{}
	if sum.NFS.TCP > 0 {
		list = append(list, "TCP")
	}
	if sum.NFS.UDP > 0 {
		list = append(list, "UDP")
	}
	return list
}

func protocol(sum *summary.Summary) string {
	var versions []string
	for _, v := range sum.Versions() {
		versions = append(versions, "v"+v.String())
	}
	return "NFS" + strings.Join(versions, "+") + "/" + strings.Join(transports(sum), "+")
}

// HostName writes an address, with brackets if it is IPv6.
func HostName(addr netip.Addr) string {
	switch {
	case !addr.IsValid():
		return "other hosts"
	case addr.Is6():
		return "[" + addr.String() + "]"
	}
	return addr.String()
}

func hostList(hosts []summary.Host, noun string) string {
	if len(hosts) == 1 {
		return HostName(hosts[0].Addr)
	}
	return units.Plural(len(hosts), noun)
}

func exports(sum *summary.Summary) string {
	switch {
	case len(sum.Exports) == 0:
		return ""
	case len(sum.Exports) == 1 && len(sum.Servers) == 1:
		return ":" + sum.Exports[0]
	}
	return ", " + units.Plural(len(sum.Exports), "export")
}

func outcomes(sum *summary.Summary) string {
	nfs := sum.NFS
	if nfs.Calls == 0 {
		return "No NFS calls"
	}
	answered := "all answered"
	if nfs.Answered < nfs.Calls {
		answered = units.Count(nfs.Answered) + " answered"
	}
	return units.Plural(nfs.Calls, "call") + ", " + answered + ", " + failures(sum)
}

func failures(sum *summary.Summary) string {
	switch errors := units.Plural(sum.NFS.Errors, "error"); {
	case sum.NFS.Errors == 0 && sum.NFS.Unread() > 0:
		return "no errors seen"
	case len(sum.Failures) == 0:
		return "no errors"
	case len(sum.Failures) == 1:
		return fmt.Sprintf("%s (%s)", errors, sum.Failures[0].Status)
	default:
		return fmt.Sprintf("%s (%s %s)", errors, units.Count(sum.Failures[0].Calls), sum.Failures[0].Status)
	}
}
