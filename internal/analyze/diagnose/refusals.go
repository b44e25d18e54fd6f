package diagnose

import (
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// The variants of mount-refused and access-denied. But for NoService, they go by the commonest failure.
const (
	NoService    Variant = "no-service" // Nothing listens on the port of NFS.
	NotExported  Variant = "not-exported"
	NoSuchPath   Variant = "no-such-path"
	InsecurePort Variant = "insecure-port"
	NoVersion    Variant = "version"
	Credential   Variant = "credential"

	ReadOnly    Variant = "read-only"
	RootSquash  Variant = "root-squash"
	ManyGroups  Variant = "many-groups"
	Permissions Variant = "permissions"

	OtherStatus Variant = "other"
)

// MountRefused is the evidence of mount-refused.
type MountRefused struct {
	Server netip.Addr `json:"server"`
	Failed
}

// mountRefused finds mounts that failed.
type mountRefused struct {
	failureTally
	server  event.HostID
	refused bool // a connection was
}

func (d *mountRefused) observe(c *event.Call) {
	if c.Fault == event.MountRefused {
		d.server = c.Server
		d.addFailure(c, failureKey{path: c.Details.Path})
	}
}

func (d *mountRefused) observeOutage(o *event.Outage) {
	if o.Kind() == exchange.Closed && d.client.calls == 0 {
		d.addOutage(o)
		d.server, d.refused = o.Server, true
	}
}

func (d *mountRefused) diagnose() Diagnosis {
	failures, found := d.failures(func(*keptFailure) bool { return true })
	e := MountRefused{d.doctor.catalog.Host(d.server), failures}
	switch {
	case found:
		return Diagnosis{Variant: failures.Failures[0].WhyNoMount(), Evidence: e}
	case d.refused && d.client.calls == 0: // With calls, the server was only away for a while.
		return Diagnosis{Variant: NoService, Evidence: e}
	}
	return Diagnosis{}
}

// WhyNoMount returns the likely reason for a failure of a mount. Linux answers a call from
// an unprivileged port with PERM or AUTH_TOOWEAK, and its mountd with ACCES.
func (f *Failure) WhyNoMount() Variant {
	switch f.Status {
	case "NOENT", "NOTDIR":
		return NoSuchPath
	case "PROG_MISMATCH", "PROG_UNAVAIL", "MINOR_VERS_MISMATCH":
		return NoVersion
	case "WRONGSEC":
		return Credential
	case "ACCES", "PERM", "AUTH_ERROR":
	default:
		return OtherStatus
	}
	switch {
	case f.HighPort:
		return InsecurePort
	case f.Status == "AUTH_ERROR":
		return Credential
	}
	return NotExported
}

// AccessDenied is the evidence of access-denied.
type AccessDenied struct{ Failed }

// accessDenied finds calls that their caller was not allowed to make.
type accessDenied struct{ failureTally }

func (d *accessDenied) observe(c *event.Call) {
	if c.Fault == event.AccessDenied {
		d.addFailure(c, failureKey{uid: c.UID})
	}
}

func (d *accessDenied) diagnose() Diagnosis {
	failures, found := d.failures((*keptFailure).reachedProgram)
	if !found {
		return Diagnosis{}
	}
	return Diagnosis{Variant: failures.Failures[0].WhyDenied(), Evidence: AccessDenied{failures}}
}

// WhyDenied returns the likely reason for a call that was not allowed. A server that takes root for root denies it nothing.
func (f *Failure) WhyDenied() Variant {
	switch {
	case f.Status == "ROFS":
		return ReadOnly
	case f.Status == "AUTH_ERROR":
		return Credential
	case f.UID != nil && *f.UID == 0:
		return RootSquash
	case f.AllGroups && f.Status == "ACCES":
		return ManyGroups
	}
	return Permissions
}
