package walk

import (
	"errors"
	"fmt"

	"github.com/vmware/go-nfs-client/nfs"
)

// status is a server's refusal of one call. MOUNT and NFS share the numbers.
type status uint32

func (s status) denied() bool { return s == nfs.NFS3ErrPerm || s == nfs.NFS3ErrAcces }

func (s status) Error() string {
	switch {
	case s.denied():
		return "permission denied"
	case s == nfs.NFS3ErrNoEnt:
		return "no such file or directory"
	case s == nfs.NFS3ErrNotDir:
		return "not a directory"
	case s == statusBusy:
		return "the server is busy"
	}
	if named, ok := errors.AsType[*nfs.Error](nfs.NFS3Error(uint32(s))); ok {
		return named.ErrorString
	}
	return fmt.Sprintf("error %d", uint32(s))
}
