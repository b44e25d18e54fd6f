package pseudonym

import (
	"bytes"
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/model/tree"
)

func testKey() *Key { return withSecret(bytes.Repeat([]byte{7}, secretSize)) }

func replaced(replace func([]byte), text string) string {
	b := []byte(text)
	replace(b)
	return string(b)
}

func TestWhatStaysOfAText(t *testing.T) {
	k := testKey()
	for _, test := range []struct {
		replace    func([]byte)
		text, want string
	}{
		{k.Path, "/Home/./../a b.TXT//", `/[a-z]{4}/\./\.\./[a-z]{7}//`},
		{k.Path, ".nfs00A1.77", `\.nfs[0-9a-f]{7}`},
		{k.Path, ".NFSRC", `[a-z]{6}`},
		{k.Host, "NAS-1.Example.COM", `[a-z]{5}\.[a-z]{7}\.[a-z]{3}`},
		{k.Host, "localhost.localdomain", `localhost\.localdomain`},
		{k.Owner, "Alice@A1.B2", `[a-z]{5}@[a-z]{2}\.[a-z]{2}`},
		{k.Owner, "root@A1", `root@[a-z]{2}`},
		{k.Owner, "EVERYONE@", `EVERYONE@`},
		{k.Owner, "0", `0`},
		{k.Owner, "007", `[a-z]{3}`},
		{k.Owner, "1000", fmt.Sprint(k.ID(1000))},
		{k.Owner, "", ``},
		{k.Token, "\x00\x00", `\x00\x00`},
		{k.Handle, "", ``},
	} {
		if got := replaced(test.replace, test.text); !regexp.MustCompile(`^` + test.want + `$`).MatchString(got) {
			t.Errorf("%q became %q, want %s", test.text, got, test.want)
		}
	}
	if ones := "\xff\xff\xff\xff"; replaced(k.Token, ones) != ones {
		t.Error("the special state of all ones has changed")
	}
	if !tree.IsSilly([]byte(replaced(k.Path, ".nfs123"))) {
		t.Error("a silly name is not known for one")
	}
	if short, full := replaced(k.Host, "NAS"), replaced(k.Host, "nas.example"); !strings.HasPrefix(full, short+".") {
		t.Errorf("%s is not the short form of %s", short, full)
	}
	if got := k.Container("0f6c-5e1a"); !regexp.MustCompile(`^[0-9a-f]{4}-[0-9a-f]{4}$`).MatchString(got) || got == "0f6c-5e1a" {
		t.Errorf("a container became %s", got)
	}
}

func TestPseudonymsDependOnTheKeyAlone(t *testing.T) {
	all := func(k *Key) []string {
		const text = "a-long-enough-text"
		return []string{
			replaced(k.Path, text), replaced(k.Host, text), replaced(k.Owner, text), replaced(k.Handle, text), replaced(k.Token, text), k.Container(text),
			fmt.Sprint(k.ID(1234567890)), k.Address(netip.MustParseAddr("fd00::1")).String(),
		}
	}
	one, again, other, none := all(testKey()), all(testKey()), all(withSecret(make([]byte, secretSize))), all(nil)
	for i := range one {
		if one[i] != again[i] || one[i] == other[i] || one[i] == none[i] || i < 6 && none[i] != "a-long-enough-text" {
			t.Errorf("got %q and %q with one key, %q with another, and %q with none", one[i], again[i], other[i], none[i])
		}
	}
	if bytes.Equal(New().secret, New().secret) {
		t.Error("two new keys are the same")
	}
}

func TestEveryShortNameGetsItsOwnPseudonym(t *testing.T) {
	k, originals := testKey(), map[string]string{}
	for first := range 256 {
		for _, rest := range []string{"", "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p"} {
			name := string([]byte{byte(first)}) + rest
			if name[0] == '/' || name == "." || name == "*" {
				continue
			}
			got := replaced(k.Path, name)
			if originals[got] != "" || strings.ContainsAny(got, "/.") || got == "*" || k.Err() != nil {
				t.Fatalf("%q and %q became %q (%v)", originals[got], name, got, k.Err())
			}
			originals[got] = name
		}
	}
	// A pseudonym of * would read as any host, so the last name of one byte finds none.
	if got := replaced(k.Path, "*"); got != "\x00" || k.Err() == nil {
		t.Errorf("got %q and %v", got, k.Err())
	}
}

func TestIDsKeepTheirDigitsAndTheirMeanings(t *testing.T) {
	k, taken := testKey(), map[uint32]bool{}
	for id := range uint32(1200) {
		for _, id := range []uint32{id, 65000 + id, math.MaxUint32 - id} {
			got := k.ID(id)
			special := id == 0 || id == 65534 || id == 65535 || id >= math.MaxUint32-1
			if taken[got] || len(strconv.Itoa(int(got))) != len(strconv.Itoa(int(id))) || special && got != id {
				t.Fatalf("%d became %d (%v)", id, got, k.Err())
			}
			taken[got] = true
		}
	}
}

func TestAddressesBecomeThoseOfNoHost(t *testing.T) {
	k := testKey()
	for address, network := range map[string]string{
		"10.1.2.3": "198.18.0.0/15", "::ffff:10.1.2.3": "198.18.0.0/15", "fe80::1%eth0": "2001:db8::/96",
		"127.0.0.1": "127.0.0.1/32", "::1": "::1/128", "0.0.0.0": "0.0.0.0/32",
	} {
		if got := k.Address(netip.MustParseAddr(address)); !netip.MustParsePrefix(network).Contains(got) {
			t.Errorf("%s became %s, which is not in %s", address, got, network)
		}
	}
	for at := networks4[0].Addr(); networks4[0].Contains(at); at = at.Next() {
		k.taken[value{ofAddress, string(at.AsSlice())}] = true
	}
	if got := k.Address(netip.MustParseAddr("10.9.9.9")); !netip.MustParsePrefix("240.0.0.0/5").Contains(got) {
		t.Errorf("with the first network full, got %s", got)
	}
}

func TestAFullTableGivesZerosAndAnError(t *testing.T) {
	defer func(before int) { maxEntries = before }(maxEntries)
	maxEntries = 2
	k := testKey()
	known := replaced(k.Path, "one/two")
	if again := replaced(k.Path, "one/two"); again != known || k.Err() != nil {
		t.Fatalf("got %s and then %s (%v)", known, again, k.Err())
	}
	got := replaced(k.Path, "six") + replaced(k.Handle, "handle") + replaced(k.Owner, "1234")
	if strings.Trim(got, "\x000") != "" || k.Address(netip.MustParseAddr("10.1.2.3")).IsValid() || !strings.Contains(fmt.Sprint(k.Err()), "over 2 names") {
		t.Errorf("got %q and %v", got, k.Err())
	}
}
