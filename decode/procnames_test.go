package decode

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestProcNamesAreThoseThatStringGives(t *testing.T) {
	given := map[string]bool{Proc(0).String(): true}
	for program := range uint32(len(programs)) {
		for version := range uint32(5) {
			for number := range uint32(11_000) { // ILLEGAL is 10044.
				p := Proc((program+1)<<procProgramShift | version<<procVersionShift | number)
				given[p.String()], given[p.operation(number).String()] = true, true
			}
		}
	}
	maps.DeleteFunc(given, func(name string, _ bool) bool {
		return strings.HasPrefix(name, "PROC_") || strings.HasPrefix(name, "OP_")
	})
	names := ProcNames()
	if got, want := slices.Sorted(slices.Values(names)), slices.Sorted(maps.Keys(given)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if want := []string{"NULL", "GETATTR", "SETATTR", "LOOKUP"}; !slices.Equal(names[:4], want) || names[21] != "COMMIT" {
		t.Errorf("NFSv3's do not come first in %v", names)
	}
}

func TestOnlyWhatIsInACompoundIsAnOperation(t *testing.T) {
	const getAttr4 = 9
	v3, null4, compound := Header{Program: NFS, Version: 3, Procedure: 1}, Header{Program: NFS, Version: 4}, Header{Program: NFS, Version: 4, Procedure: 1}
	for _, c := range []struct {
		proc Proc
		name string
		want bool
	}{
		{0, "UNKNOWN", false},
		{v3.proc(), "GETATTR", false},
		{null4.proc(), "NULL", false},
		{compound.proc(), "COMPOUND", false},
		{compound.proc().operation(getAttr4), "GETATTR", true},
		{compound.proc().operation(999), "OP_999", true},
	} {
		if c.proc.String() != c.name || c.proc.IsOperation() != c.want {
			t.Errorf("got %s and %v, want %s and %v", c.proc, c.proc.IsOperation(), c.name, c.want)
		}
	}
}
