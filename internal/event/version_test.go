package event

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
)

func TestNames(t *testing.T) {
	var all Versions
	for _, c := range []struct {
		call            Call
		version, status string
	}{
		{Call{Program: decode.NFS, Version: Version{4, 2, true}}, "4.2", "DELAY"},
		{Call{Program: decode.NFS, Version: Version{4, 9, true}}, "4.9", "DELAY"},
		{Call{Program: decode.NFS, Version: Version{Major: 4}}, "4", "DELAY"},
		{Call{Program: decode.NFS, Version: Version{Major: 3}}, "3", "JUKEBOX"},
		{Call{Program: decode.NFSACL, Version: Version{Major: 3}}, "3", "JUKEBOX"},
		{Call{Program: 0x40000000, Version: Version{Major: 1}}, "1", "DELAY"},
	} {
		v := c.call.Version
		if status := StatusName(c.call.Program, v, decode.Jukebox); v.String() != c.version || status != c.status {
			t.Errorf("%s: got %s and %s, want %s and %s", c.call.Program, v, status, c.version, c.status)
		}
		all.Add(&c.call)
	}
	if got := all.String(); got != "NFSv3+v4.2" {
		t.Errorf("together they are %q", got)
	}
}
