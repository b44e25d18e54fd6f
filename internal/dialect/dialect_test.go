package dialect

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model"
)

func TestNames(t *testing.T) {
	var all Set
	for _, c := range []struct {
		event           model.Event
		version, status string
	}{
		{model.Event{Program: decode.NFS, Version: 4, Minor: 2, Proc: operationBit}, "4.2", "DELAY"},
		{model.Event{Program: decode.NFS, Version: 4, Minor: 9, Proc: operationBit}, "4.9", "DELAY"},
		{model.Event{Program: decode.NFS, Version: 4}, "4", "DELAY"},
		{model.Event{Program: decode.NFS, Version: 3}, "3", "JUKEBOX"},
		{model.Event{Program: decode.NFSACL, Version: 3}, "3", "JUKEBOX"},
		{model.Event{Program: 0x40000000, Version: 1, Proc: operationBit}, "1", "DELAY"},
	} {
		v := Of(&c.event)
		if status := StatusName(c.event.Program, v, decode.Jukebox); v.String() != c.version || status != c.status {
			t.Errorf("%s: got %s and %s, want %s and %s", c.event.Program, v, status, c.version, c.status)
		}
		all.Add(&c.event)
	}
	if got := all.String(); got != "NFSv3+v4.2" {
		t.Errorf("together they are %q", got)
	}
}
