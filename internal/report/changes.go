package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/safe"
)

// Change is a cure as the line to type, for a mount that the client has told of. The zero value is none.
type Change struct{ How, Line string }

// changeOf returns the change of mount options that a finding's cure asks for.
func changeOf(f *diagnose.Finding) Change {
	add, remove := optionsToChange(f)
	m := f.Mount
	if m == nil || add == "" && len(remove) == 0 {
		return Change{}
	}
	options := m.Changed(add, remove...)
	switch {
	case m.Own.FstabLine == 0: // NFS refuses to change these options in a remount.
		dir := safe.Shell(m.Dir)
		return Change{"Mount it again, and make the same change wherever it is set up:",
			fmt.Sprintf("umount %s && mount -t nfs -o %s %s %s", dir, safe.Shell(options), safe.Shell(m.Source()), dir)}
	case options == m.Changed(""):
		return Change{}
	}
	return Change{fmt.Sprintf("Make line %d of /etc/fstab read as below, then unmount the file system and mount it again:", m.Own.FstabLine), m.FstabWith(options)}
}

func optionsToChange(f *diagnose.Finding) (add string, remove []string) {
	var remedy *diagnose.Remedy
	var unsafe bool
	switch e := f.Evidence.(type) {
	case diagnose.GetAttrSweep:
		remedy, unsafe = e.Remedy, e.Database
	case diagnose.GetAttrReopen:
		remedy, unsafe = e.Remedy, e.Database
	case diagnose.GetAttrUncached:
		remedy, unsafe = e.Remedy, e.Database
	case diagnose.LookupRepeat:
		remedy, unsafe = e.Remedy, e.Cached
	case diagnose.MissingNames:
		remedy = e.Remedy
	case diagnose.SyncWrites:
		if e.Explains(e.ByMount) && e.Option == "noac" {
			return "actimeo=0", []string{"noac", "sync"}
		} else if e.Explains(e.ByMount) {
			return "", []string{"sync"}
		}
	case diagnose.SmallIO:
		if f.Variant == diagnose.Capped {
			return "", []string{sizeOption(e.Writes)}
		}
	}
	if remedy == nil || unsafe {
		return "", nil
	}
	return remedy.Options, strings.Fields(remedy.Remove)
}
