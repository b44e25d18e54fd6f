package pseudonym

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// These mean the same everywhere, and the analysis or a reader of ACLs goes by them.
var (
	plainNames  = []string{".", ".."}
	plainHosts  = []string{"localhost", "localdomain", "(none)", "*"}
	plainOwners = []string{"root", "nobody", "nogroup", "OWNER", "GROUP", "EVERYONE"}

	reserved = slices.Concat(plainNames, plainHosts, plainOwners)
)

const (
	letters   = "abcdefghijklmnopqrstuvwxyz"
	hexDigits = "0123456789abcdef"
	// attemptsPerAlphabet are so many that a wider alphabet is used only once the narrower is nearly full.
	attemptsPerAlphabet = 64
)

// alphabets grow, since there can be more names of one or two bytes than the letters have room for.
var alphabets = []string{letters, letters + "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-+=,%~", anyByte()}

// anyByte leaves out the two that divide paths and host names.
func anyByte() string {
	var all []byte
	for b := range 256 {
		if b != '/' && b != '.' {
			all = append(all, byte(b))
		}
	}
	return string(all)
}

// Path replaces each name in a path, or any other text.
func (k *Key) Path(path []byte) {
	for name := range bytes.SplitSeq(path, []byte("/")) {
		k.replaceName(name, plainNames)
	}
}

// Host replaces each label of a host's name, so that a short name still matches its long form. Case makes no difference.
func (k *Key) Host(host []byte) {
	if k == nil {
		return
	}
	for i, b := range host {
		if 'A' <= b && b <= 'Z' { // bytes.ToLower could change the length.
			host[i] += 'a' - 'A'
		}
	}
	for label := range bytes.SplitSeq(host, []byte(".")) {
		k.replaceName(label, plainHosts)
	}
}

// Owner replaces an NFSv4 owner or group, which is a number in digits or USER@DOMAIN (RFC 8881, section 5.9).
func (k *Key) Owner(owner []byte) {
	if id, isID := parseID(string(owner)); isID {
		overwrite(owner, strconv.FormatUint(uint64(k.ID(id)), 10))
		return
	}
	user, domain, _ := bytes.Cut(owner, []byte("@"))
	k.replaceName(user, plainOwners)
	k.Host(domain)
}

// Container replaces the ID of a container or a pod with other hexadecimal digits. Its dashes stay.
func (k *Key) Container(id string) string {
	if k == nil || id == "" {
		return id
	}
	return k.pseudonym(ofContainer, []byte(id), func(attempt int) string {
		drawn := []byte(k.spell(ofContainer, []byte(id), attempt, hexDigits))
		for i := range drawn {
			if id[i] == '-' {
				drawn[i] = '-'
			}
		}
		return string(drawn)
	})
}

func (k *Key) replaceName(name []byte, plain []string) {
	if k == nil || len(name) == 0 || slices.Contains(plain, string(name)) {
		return
	}
	overwrite(name, k.pseudonym(ofName, name, func(attempt int) string {
		if tree.IsSilly(name) { // The analysis knows it by its form.
			const prefix = ".nfs"
			return prefix + k.spell(ofName, name, attempt, hexDigits)[len(prefix):]
		}
		drawn := k.spell(ofName, name, attempt, alphabets[min(attempt/attemptsPerAlphabet, len(alphabets)-1)])
		if slices.Contains(reserved, drawn) {
			return ""
		}
		return drawn
	}))
}

// spell draws a word of the original's length.
func (k *Key) spell(of kind, original []byte, attempt int, alphabet string) string {
	word := k.noise(of, original, attempt, len(original))
	for i, b := range word {
		word[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(word)
}

func overwrite(b []byte, with string) { clear(b[copy(b, with):]) }
