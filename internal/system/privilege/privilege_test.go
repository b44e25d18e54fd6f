package privilege

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSudoUserIsNeverRoot(t *testing.T) {
	for _, tt := range []struct {
		uid, gid string
		want     *Account
	}{
		{"1000", "100", &Account{1000, 100}},
		{"1000", "0", &Account{1000, 0}},
		{"", "", nil},
		{"1000", "", nil},
		{"alice", "100", nil},
		{"0", "100", nil},
		{"-1", "100", nil},
		{"1000", "-1", nil},
		{"4294967295", "100", nil}, // the kernel would leave the user as it is
		{"4294967296", "100", nil}, // it would wrap to root
		{"1000", "4294967295", nil},
	} {
		getenv := func(name string) string { return map[string]string{"SUDO_UID": tt.uid, "SUDO_GID": tt.gid}[name] }
		if got := sudoAccount(getenv); !cmp.Equal(got, tt.want) {
			t.Errorf("%q, %q: got %v, want %v", tt.uid, tt.gid, got, tt.want)
		}
		if got := SudoUser(getenv); (got != nil) != (tt.want != nil && IsRoot()) {
			t.Errorf("%q, %q: got %v, and IsRoot is %v", tt.uid, tt.gid, got, IsRoot())
		}
	}
}
