// Package privilege gives up the rights that opening a capture needs.
package privilege

import (
	"cmp"
	"os"
	"strconv"
)

// Account is a user and group.
type Account struct{ UID, GID int }

// IsRoot reports whether Drop will change the user.
func IsRoot() bool { return os.Geteuid() == 0 }

// Successor returns who Drop would become, or nil if the user would stay the same.
func Successor(to *Account) *Account {
	const nobody = 65534 // the kernel's ID for a user who owns nothing
	if !IsRoot() {
		return nil
	}
	return cmp.Or(to, &Account{nobody, nobody})
}

// SudoUser returns who ran sudo, or nil if this process is not root through sudo.
func SudoUser(getenv func(string) string) *Account {
	if !IsRoot() {
		return nil
	}
	return sudoAccount(getenv)
}

// sudoAccount reads sudo's variables. It returns nil unless they name a user other than root.
func sudoAccount(getenv func(string) string) *Account {
	uid, uidErr := strconv.ParseInt(getenv("SUDO_UID"), 10, 0)
	gid, gidErr := strconv.ParseInt(getenv("SUDO_GID"), 10, 0)
	// To the kernel, the largest ID means "leave as it is".
	const unchanged = 1<<32 - 1
	if uidErr != nil || gidErr != nil || uid <= 0 || gid < 0 || max(uid, gid) >= unchanged {
		return nil
	}
	return &Account{int(uid), int(gid)}
}

// Give makes an open file the account's. A nil account leaves it as it is, and
// so does a file system that has no owners or squashes root.
func (a *Account) Give(file *os.File) {
	if a != nil {
		_ = file.Chown(a.UID, a.GID)
	}
}
