package diagnose

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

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
	server event.HostID // the latest that refused a connection
}

func (d *mountRefused) observe(c *event.Call) {
	if c.Fault == event.MountRefused {
		d.addFailure(c, failureKey{server: c.Server, path: c.Details.Path})
	}
}

func (d *mountRefused) observeOutage(o *event.Outage) {
	if o.Kind() == exchange.Closed && d.client.calls == 0 {
		d.addOutage(o)
		d.server = o.Server
	}
}

func (d *mountRefused) diagnose() Diagnosis {
	switch {
	case len(d.kept) > 0: // The cure names one server, so only that one's refusals are listed.
		server := slices.MinFunc(d.kept, commonestFirst).key.server
		failures, _ := d.failures(func(f *keptFailure) bool { return f.key.server == server })
		return Diagnosis{Variant: failures.Failures[0].WhyNoMount(), Evidence: MountRefused{d.doctor.catalog.Host(server), failures}}
	case d.client.calls == 0: // With calls, the server was only away for a while.
		return Diagnosis{Variant: NoService, Evidence: MountRefused{Server: d.doctor.catalog.Host(d.server)}}
	}
	return Diagnosis{}
}

// plainRefusals are the statuses that say by themselves why a mount failed.
var plainRefusals = map[string]Variant{
	"NOENT": NoSuchPath, "NOTDIR": NoSuchPath, "WRONGSEC": Credential,
	"PROG_MISMATCH": NoVersion, "PROG_UNAVAIL": NoVersion, "MINOR_VERS_MISMATCH": NoVersion,
}

// WhyNoMount returns the likely reason for a failure of a mount. Linux answers a call from
// an unprivileged port with PERM or AUTH_TOOWEAK, and its mountd with ACCES.
func (f *Failure) WhyNoMount() Variant {
	switch {
	case f.Status != "ACCES" && f.Status != "PERM" && f.Status != "AUTH_ERROR":
		return cmp.Or(plainRefusals[f.Status], OtherStatus)
	case f.HighPort && !strings.HasPrefix(f.AuthError, "RPCSEC_GSS"): // Kerberos fails for its own reasons, from any port.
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
	case f.AllGroups && f.Status == "ACCES": // PERM asks for the owner, which no group makes up for.
		return ManyGroups
	}
	return Permissions
}
