package filter

import (
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/safe"
)

// clientPattern is the clients of a network, or those among them with one name.
type clientPattern struct {
	name    string
	network netip.Prefix
}

// parseClient also takes a client as reports write it when several share an address: node7@192.0.2.11.
func parseClient(text string) (p clientPattern, err error) {
	if name, rest, found := strings.Cut(text, "@"); found {
		p.name, text = name, rest
	}
	p.network, err = parsePrefix(text)
	return p, err
}

func parsePrefix(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		addr = addr.Unmap()
		return netip.PrefixFrom(addr, addr.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, errors.New("want an IP address or a network, such as 192.0.2.11, 192.0.2.0/24 or 2001:db8::/32")
	}
	const mappedBits = 96
	if prefix.Addr().Is4In6() && prefix.Bits() >= mappedBits {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappedBits)
	}
	return prefix, nil
}

func parseUID(text string) (uint32, error) {
	uid, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0, errors.New("want a user's number, from 0 to 4294967295; `id -u NAME` on the client prints it")
	}
	return uint32(uid), nil
}

func parsePID(text string) (uint32, error) {
	pid, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil || pid == 0 {
		return 0, errors.New("want a process's number; --command takes a name")
	}
	return uint32(pid), nil
}

// parseCommand returns a program's name as the kernel keeps it: without its directory, and cut to 15 bytes.
func parseCommand(text string) (string, error) {
	const longest = 15
	if strings.HasPrefix(text, "/") || strings.HasPrefix(text, "./") { // A kernel thread's name can have a slash inside.
		text = path.Base(text)
	}
	if text == "" {
		return "", errors.New("want a program's name, as `ps -o comm` shows it")
	}
	if !shownEscape.MatchString(text) { // Otherwise it was pasted from a report.
		text = text[:min(len(text), longest)]
	}
	return safe.UTF8(shownEscape.ReplaceAllStringFunc(text, unescape)), nil
}

// parseDuration reads "12.5s" or "1m30s". A bare number is seconds, as the
// screens show them.
func parseDuration(text string) (time.Duration, bool) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	return d, err == nil && d >= 0
}

func parseLatency(text string) (time.Duration, error) {
	d, ok := parseDuration(text)
	if !ok {
		return 0, errors.New("want a duration, such as 500us, 10ms or 1.5s")
	}
	return d, nil
}

// isUnnamed reports whether a procedure or an operation is known only by its number.
func isUnnamed(name string) bool {
	prefix, number, _ := strings.Cut(name, "_")
	return (prefix == "PROC" || prefix == "OP") && number != "" && strings.Trim(number, "0123456789") == ""
}

func parseProc(text string) (string, error) {
	name := strings.ToUpper(text)
	if slices.Contains(decode.ProcNames(), name) || isUnnamed(name) {
		return name, nil
	}
	return "", fmt.Errorf("want one of %s", strings.Join(decode.ProcNames(), ", "))
}
