package mount

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// plainValue matches the numbers and the words that nfs(5) gives as values.
// Only scrub needs it, so no other command waits for it to be compiled.
var plainValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{1,10}|[234]\.\d|(tcp|udp|rdma)6?|((sys|none|null|krb5[ip]?):?)+|all|pos|positive|flock|posix|lazy|eager|wait|m?tls|force)$`)
})

// WithoutNames returns those of some options that say nothing of whose they are, and replaces the addresses in them.
func WithoutNames(options string, replace func(netip.Addr) netip.Addr) string {
	var kept []string
	for _, option := range splitOptions(options) {
		name, value, hasValue := strings.Cut(option, "=")
		switch {
		case !slices.Contains(modelledNames, name) && !isOther(name):
		case addressOf(value).IsValid():
			kept = append(kept, name+"="+replace(addressOf(value)).String())
		case !hasValue || plainValue().MatchString(value):
			kept = append(kept, option)
		}
	}
	return strings.Join(kept, ",")
}
