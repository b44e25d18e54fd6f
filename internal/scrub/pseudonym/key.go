// Package pseudonym replaces names, users and addresses under a random key, and keeps the table that translates them back.
//
// A name's pseudonym is as long as the name, so that every packet keeps its size. The methods
// that take bytes overwrite them. With a nil Key, every method leaves its value as it is.
package pseudonym

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"

	"github.com/nfssniff/nfssniff/internal/format/units"
)

const (
	secretSize = 32
	// maxAttempts is enough to find the last free one of the 65,536 values of two bytes.
	maxAttempts = 1 << 20
)

// maxEntries keeps the table within about 3 GB. Tests lower it.
var maxEntries = 10_000_000

// kind says what sort of value an entry of the table holds.
type kind string

const (
	ofName    kind = "name"
	ofID      kind = "id"
	ofAddress kind = "address"
	ofHandle  kind = "handle"
	// ofContainer is not ofName, since the directory of a pod's volumes has the pod's ID for a name, and gets letters.
	ofContainer kind = "container"
	ofToken     kind = "token" // It is never in the table.
)

type value struct {
	kind kind
	text string
}

// Key gives each value a pseudonym of its own, which is always the same.
type Key struct {
	secret     []byte
	mac        hash.Hash
	pseudonyms map[value]string
	taken      map[value]bool
	scratch    []byte
	err        error
}

// New returns a random key.
func New() *Key {
	secret := make([]byte, secretSize)
	_, _ = rand.Read(secret) // It never fails.
	return withSecret(secret)
}

func withSecret(secret []byte) *Key {
	return &Key{secret: secret, mac: hmac.New(sha256.New, secret), pseudonyms: map[value]string{}, taken: map[value]bool{}}
}

// Err reports whether some value could not be given a pseudonym of its own. It has then become zeros.
func (k *Key) Err() error {
	if k == nil {
		return nil
	}
	return k.err
}

// noise returns n bytes that only the key's holder can relate to the original. They are valid until the next call.
func (k *Key) noise(of kind, original []byte, attempt, n int) []byte {
	k.scratch = k.scratch[:0]
	for block := 0; len(k.scratch) < n; block++ {
		head := binary.BigEndian.AppendUint64(append(k.scratch, of...), uint64(attempt)<<32|uint64(block))
		k.mac.Reset()
		k.mac.Write(head[len(k.scratch):])
		k.mac.Write(original)
		k.scratch = k.mac.Sum(k.scratch)
	}
	return k.scratch[:n]
}

// pseudonym looks a value up, or else enters the first that draw gives which is free. For "", it draws again.
func (k *Key) pseudonym(of kind, original []byte, draw func(attempt int) string) string {
	if known, found := k.pseudonyms[value{of, string(original)}]; found {
		return known
	}
	if k.err == nil && len(k.pseudonyms) >= maxEntries {
		k.err = fmt.Errorf("there are over %s names and handles to replace; scrub a shorter capture, with a new key", units.Count(maxEntries))
	}
	for attempt := 0; k.err == nil; attempt++ {
		if drawn := draw(attempt); drawn != "" && !k.taken[value{of, drawn}] {
			k.enter(of, string(original), drawn)
			return drawn
		}
		if attempt == maxAttempts {
			k.err = errors.New("there are more short names than pseudonyms of their length")
		}
	}
	return ""
}

func (k *Key) enter(of kind, original, pseudonym string) {
	k.pseudonyms[value{of, original}] = pseudonym
	k.taken[value{of, pseudonym}] = true
}
