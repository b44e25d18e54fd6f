package pseudonym

import (
	"encoding/binary"
	"math"
	"net/netip"
	"slices"
	"strconv"
)

// plainIDs are root, whom a server may squash, and the forms of nobody and of "no change".
var plainIDs = []uint64{0, 65534, 65535, math.MaxUint32 - 1, math.MaxUint32}

// parseID refuses noughts in front, which the number's pseudonym would lack.
func parseID(digits string) (id uint32, isID bool) {
	n, err := strconv.ParseUint(digits, 10, 32)
	return uint32(n), err == nil && strconv.FormatUint(n, 10) == digits
}

// ID replaces a user's or a group's number with one of as many digits, since NFSv4 sends the digits.
func (k *Key) ID(id uint32) uint32 {
	if k == nil || slices.Contains(plainIDs, uint64(id)) {
		return id
	}
	digits := strconv.AppendUint(make([]byte, 0, 10), uint64(id), 10)
	replaced, _ := strconv.ParseUint(k.pseudonym(ofID, digits, func(attempt int) string { // On failure it is 0, and Err tells.
		least := uint64(math.Pow10(len(digits) - 1))
		drawn := least + binary.BigEndian.Uint64(k.noise(ofID, digits, attempt, 8))%(9*least)
		if drawn > math.MaxUint32 || slices.Contains(plainIDs, drawn) {
			return ""
		}
		return strconv.FormatUint(drawn, 10)
	}), 10, 32)
	return uint32(replaced)
}

// No host on the Internet has an address in these (RFC 2544, RFC 1112 and RFC 3849). The second is for when the first is full.
var (
	networks4 = []netip.Prefix{netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/5")}
	network6  = netip.MustParsePrefix("2001:db8::/96")

	plainAddresses = []netip.Addr{{}, netip.IPv4Unspecified(), netip.IPv6Unspecified(), netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
)

// Address replaces an IP address with one of the same version. Those of one network do not stay together.
func (k *Key) Address(address netip.Addr) netip.Addr {
	address = address.Unmap().WithZone("")
	if k == nil || slices.Contains(plainAddresses, address) {
		return address
	}
	original := address.AsSlice()
	replaced, _ := netip.AddrFromSlice([]byte(k.pseudonym(ofAddress, original, func(attempt int) string { // On failure it is invalid, and Err tells.
		network := network6
		if address.Is4() {
			network = networks4[min(attempt/attemptsPerAlphabet, len(networks4)-1)]
		}
		drawn := network.Addr().AsSlice()
		end := drawn[len(drawn)-4:]
		host := binary.BigEndian.Uint32(k.noise(ofAddress, original, attempt, 4)) >> (32 - address.BitLen() + network.Bits())
		binary.BigEndian.PutUint32(end, binary.BigEndian.Uint32(end)|host)
		return string(drawn)
	})))
	return replaced
}

// Handle replaces a file handle, in which a server may put anything. A report shows a file that has no name by its handle.
func (k *Key) Handle(handle []byte) {
	if k != nil && len(handle) > 0 {
		overwrite(handle, k.pseudonym(ofHandle, handle, func(attempt int) string { return string(k.noise(ofHandle, handle, attempt, len(handle))) }))
	}
}

// Token replaces a value that is only ever compared, such as a state, a session, a verifier or a cookie.
// The table does not have it. All zeros and all ones stay, since NFS gives those a meaning.
func (k *Key) Token(token []byte) {
	if k != nil && len(token) > 0 && slices.Max(token) != 0 && slices.Min(token) != math.MaxUint8 {
		copy(token, k.noise(ofToken, token, 0, len(token)))
	}
}
