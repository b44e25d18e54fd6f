package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// header says who talked to whom, and when by the local clock.
func header(sum *summary.Summary) []Remark {
	if len(sum.Clients) == 0 {
		return []Remark{{Text: outcomes(sum)}}
	}
	facts := []Remark{
		{Text: hostList(sum.Clients, "client") + " " + Arrow + " " + hostList(sum.Servers, "server") + exports(sum)},
		{Text: units.Duration(sum.To-sum.From) + " from " + time.Unix(0, sum.From).Format("2006-01-02 15:04:05 MST")},
		{Text: outcomes(sum)},
	}
	if sum.NFS.Calls > 0 {
		facts = slices.Insert(facts, 0, Remark{Text: protocol(sum) + security(sum), Tone: Strong})
	}
	if where := vantage(sum.Links); where != "" {
		facts = append(facts, Remark{Text: where})
	}
	return facts
}

// MajorVersions lists the major versions of NFS in use.
func MajorVersions(sum *summary.Summary) []int {
	versions := []int{}
	for _, v := range sum.Versions() {
		versions = append(versions, int(v.Major))
	}
	return slices.Compact(versions)
}

// Flavors lists the kinds of security in use, as sec= spells them.
func Flavors(sum *summary.Summary) []string {
	var names []string
	for _, flavor := range []struct {
		auth decode.Auth
		name string
	}{{decode.AuthSys, "sys"}, {decode.AuthGSS, "krb5"}, {decode.AuthGSSIntegrity, "krb5i"}, {decode.AuthGSSPrivacy, "krb5p"}} {
		if sum.NFS.Uses(flavor.auth) {
			names = append(names, flavor.name)
		}
	}
	return names
}

// security is empty without Kerberos, as sec=sys is the default.
func security(sum *summary.Summary) string {
	names := strings.Join(Flavors(sum), "+")
	if names == "" || names == "sys" {
		return ""
	}
	return " sec=" + names
}

// Transports lists the transports of NFS in use.
func Transports(sum *summary.Summary) []string {
	var list phrases
	list.add(sum.NFS.TCP > 0, "TCP")
	list.add(sum.NFS.UDP > 0, "UDP")
	return list
}

func protocol(sum *summary.Summary) string {
	var versions []string
	for _, v := range sum.Versions() {
		versions = append(versions, "v"+v.String())
	}
	return "NFS" + strings.Join(versions, "+") + "/" + strings.Join(Transports(sum), "+")
}

func hostList(hosts []summary.Host, noun string) string {
	if len(hosts) == 1 {
		return ClientName(hosts[0].Client)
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
	if nfs.Ended[exchange.Answered] < nfs.Calls {
		answered = units.Count(nfs.Ended[exchange.Answered]) + " answered"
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
		return fmt.Sprintf("%s (%s)", errors, commonest(sum.Failures, sum.NFS.Errors))
	}
}

// commonest accounts for every error, as in "5 NOENT, 2 ACCES and 3 others".
func commonest(failures []summary.Failure, errors uint64) string {
	const named = 3
	if len(failures) > named {
		failures = failures[:named-1]
	}
	var list phrases
	for _, f := range failures {
		list, errors = append(list, units.Count(f.Calls)+" "+f.Status), errors-f.Calls
	}
	list.add(errors > 0, units.Plural(errors, "other"))
	return list.and()
}
