package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// failed says what happened to some calls, such as "The CREATE call for /a by uid 0 failed with ACCES (permission denied)".
func failed(x *diagnose.Failure) string {
	text := "The " + x.Proc + " call"
	if x.Proc == "NULL" {
		text = "The client's test of the service (a NULL call)"
	}
	if x.Path != "" {
		text += " for " + x.Path
	}
	if x.UID != nil {
		text += fmt.Sprint(" by uid ", *x.UID)
	}
	text += " failed with " + explained(x.Status, x.AuthError)
	if x.Calls > 1 {
		text += fmt.Sprintf(", as did %s", units.Plural(x.Calls-1, "more call"))
	}
	return text
}

// reason is what is likely behind a failure, and its cure.
type reason struct{ likely, cure string }

// failureFinding makes the sentences about calls that failed.
type failureFinding struct{ *Finding }

// sayEach tells of each failure, and gives each distinct reason once. If there are
// several, a letter ties each to its failures and its cure.
func (f failureFinding) sayEach(failures []diagnose.Failure, seen func(*diagnose.Failure) string, why func(*diagnose.Failure) reason) {
	var reasons []reason
	var failed []phrases
	for i := range failures {
		r := why(&failures[i])
		at := slices.Index(reasons, r)
		if at < 0 {
			at, reasons, failed = len(reasons), append(reasons, r), append(failed, nil)
		}
		failed[at] = append(failed[at], seen(&failures[i]))
	}
	for i, r := range reasons {
		letter := ""
		if len(reasons) > 1 {
			letter = fmt.Sprintf("(%c) ", 'a'+i)
		}
		f.causes.seen = append(f.causes.seen, letter+failed[i].sentences())
		f.causes.likely = append(f.causes.likely, letter+r.likely)
		f.do.say(letter + r.cure)
	}
	f.Seen, f.Likely = f.causes.seen.sentences(), f.causes.likely.sentences()
}

func (f failureFinding) mountRefused(e diagnose.MountRefused) {
	server := address(e.Server)
	if f.Variant == diagnose.NoService {
		f.Title = "The server refuses connections, so nothing can be mounted"
		outageFinding(f).noService(server)
		return
	}
	var paths phrases
	for _, x := range e.Failures {
		paths.addNew(len(x.Path) > 1, x.Path)
	}
	f.Title = "The server refused a mount"
	if len(paths) > 0 {
		f.Title = "The server refused to mount " + paths.and()
	}
	f.sayEach(e.Failures, func(x *diagnose.Failure) string {
		caller := *x
		caller.UID = nil // It is the kernel's, and says nothing.
		if x.WhyNoMount() == diagnose.InsecurePort {
			return failed(&caller) + ", and came from a port above 1023"
		}
		return failed(&caller)
	}, func(x *diagnose.Failure) reason { return whyNoMount(x, address(f.Client.Addr), server) })
	if slices.ContainsFunc(e.Failures, func(x diagnose.Failure) bool { return x.WhyNoMount() == diagnose.InsecurePort }) {
		f.Risk = "With the export option insecure, any user on a client can pose as any other user"
	}
}

func whyNoMount(x *diagnose.Failure, client, server string) reason {
	export := x.Path
	if len(export) <= 1 {
		export = "the export"
	}
	switch x.WhyNoMount() {
	case diagnose.NotExported:
		return reason{
			fmt.Sprintf("The server does not export %s to %s", export, client),
			fmt.Sprintf("On %s, add %s to the line for %s in /etc/exports, and run exportfs -ra", server, client, export),
		}
	case diagnose.NoSuchPath:
		return reason{
			fmt.Sprintf("The server does not have %s, or does not export it to %s", export, client),
			"Compare the path with what exportfs -v lists on the server. If an export there has fsid=0, NFSv4 paths start from that directory",
		}
	case diagnose.InsecurePort:
		return reason{
			fmt.Sprintf("The server accepts mounts of %s only from a port below 1024, or does not export it to %s", export, client),
			"Remove noresvport from the mount options. If it is not there, NAT probably changes the port on the way, so ask the server's admin for the export option insecure",
		}
	case diagnose.NoVersion:
		if x.Proc == "GETPORT" || x.Proc == "GETADDR" {
			return reason{
				"The NFS service is not running, or does not offer this version of NFS",
				fmt.Sprintf("See what the server offers (rpcinfo -p %s). Start its NFS service, or mount with a vers= that it lists", server),
			}
		}
		return reason{"The server does not offer this version of NFS", fmt.Sprintf("See which versions it has (rpcinfo -p %s), and mount with one of those as vers=", server)}
	case diagnose.Credential:
		return whyCredential(x)
	}
	return reason{"The server could not set the mount up", serverLog}
}

func whyCredential(x *diagnose.Failure) reason {
	switch {
	case strings.HasPrefix(x.AuthError, "RPCSEC_GSS"):
		return reason{"The Kerberos ticket has expired, or the server cannot check it", "Get a new ticket (kinit), and check the keytabs and clocks of both hosts"}
	case x.Status == "WRONGSEC":
		return reason{"The export asks for another kind of authentication, such as Kerberos", "Run exportfs -v on the server, and mount with the sec= that it shows"}
	case x.AuthError == "AUTH_TOOWEAK":
		return reason{
			"The export asks for another kind of authentication, such as Kerberos, or for a client port below 1024",
			"Run exportfs -v on the server, and mount with the sec= that it shows. If it shows secure, also mount without noresvport",
		}
	}
	return reason{"The server does not accept the client's credential, or no longer exports to this client", "On the server, check that exportfs -v lists this client, and that the names of the user and the client can be looked up (getent passwd, getent hosts)"}
}

func (f failureFinding) accessDenied(e diagnose.AccessDenied) {
	f.Title = fmt.Sprintf("The server denied %s%s", units.Plural(f.Calls, "call"), f.failedOn(e.Failed))
	f.sayEach(e.Failures, func(x *diagnose.Failure) string {
		if o := x.Owner; o != nil && x.Status != "ROFS" && x.Status != "AUTH_ERROR" {
			return fmt.Sprintf("%s. %s belongs to uid %d and gid %d, and has mode %04o", failed(x), quoted(o.Path), o.UID, o.GID, o.Mode)
		}
		return failed(x)
	}, whyDenied)
	if slices.ContainsFunc(e.Failures, func(x diagnose.Failure) bool { return x.WhyDenied() == diagnose.RootSquash }) {
		f.Risk = "With no_root_squash, whoever is root on the client can read and change every file of the export"
	}
}

// failedOn names what the calls were about, if that is known. A name that could not be made or found is no file.
func (f failureFinding) failedOn(e diagnose.Failed) string {
	var names phrases
	for _, x := range e.Failures {
		names.addNew(x.Path != "", quoted(x.Path))
	}
	switch {
	case len(names) == 0:
		return ""
	case f.Files > uint64(len(names)):
		names = append(names, "other files")
	}
	return " for " + names.and()
}

func whyDenied(x *diagnose.Failure) reason {
	switch x.WhyDenied() {
	case diagnose.ReadOnly:
		return reason{"The export is read-only, or the server's file system turned read-only after an error", "If exportfs -v on the server shows ro, ask for rw. Otherwise look in its log for errors of the disk (journalctl -k)"}
	case diagnose.Credential:
		return whyCredential(x)
	case diagnose.RootSquash:
		return reason{
			"The usual reason is root squash: the server treats the client's root as the user nobody. An immutable file, or a security module such as SELinux, stops root too",
			"If exportfs -v on the server shows root_squash, run the job as the files' owner, or ask for no_root_squash. If not, check the file there with lsattr, and look in the audit log",
		}
	case diagnose.ManyGroups:
		return reason{"The user is in 16 groups or more, and a call carries only 16, so the server may not know of the group that gives access", "Ask the server's admin to have it look the groups up itself (on Linux, manage-gids=y under [mountd] in /etc/nfs.conf, then a restart of nfs-server)"}
	}
	return reason{"The user lacks that right on the server, which knows users by their number (uid) and not by their name", "Check that id USER prints the same numbers on both hosts. If so, ask the file's owner for access (chmod, chown or setfacl)"}
}

func (f failureFinding) failingCalls(e diagnose.FailingCalls) {
	first := e.Failures[0]
	f.Title = fmt.Sprintf("%s of %s failed with %s", units.Count(first.Calls), units.Plural(max(e.NFSCalls, first.Calls), "call"), explained(first.Status, ""))
	if f.Variant == diagnose.Loop {
		f.Title = fmt.Sprintf("The client has retried a %s call for %s, and it keeps failing with %s", first.Proc, units.Duration(first.Wait), explained(first.Status, ""))
	}
	f.sayEach(e.Failures, failed, func(x *diagnose.Failure) reason {
		list := fmt.Sprintf("To list the calls, use nfssniff calls --errors --proc %s", x.Proc)
		switch words := statusWords[x.Status]; {
		case words.cure != "":
			return reason{words.likely, words.cure + ". " + list}
		case 2*x.Retried > x.Calls:
			return reason{"The client or its program sends the same call again, and gets the same answer", "Look in the logs of both hosts for the reason. " + list}
		}
		return reason{"The server turns down what the program asks for", "Check what the program makes of that error, and look in the server's log. " + list}
	})
}

func (f failureFinding) stateRecovery(e diagnose.StateRecovery) {
	var seen phrases
	for _, x := range e.Failures {
		x.UID = nil // State belongs to the client, and not to a user.
		seen = append(seen, failed(&x))
	}
	seen.add(e.Sessions > 0, "The client set up a new session "+times(e.Sessions))
	if e.Tests > 0 {
		seen = append(seen, fmt.Sprintf("The client sent %s to check its opens and locks. The server found %s",
			units.Plural(e.Tests, "TEST_STATEID call"), explained(cmp.Or(e.Tested, "nothing wrong"), "")))
	}
	const ownName, uniqueID = " a host name of its own. Or put this line in /etc/modprobe.d/nfs.conf, with a different NAME on each client, and reboot", "options nfs nfs4_unique_id=NAME"
	f.Seen = seen.sentences()
	f.harm("Locks that the client held may be lost, and then its reads and writes fail with EIO")
	f.Title = "The client keeps repairing its open files and locks, which costs " + f.cost()
	f.Likely = "The client and the server disagree about an open, a lock or a delegation, and the repair does not settle it"
	const reportIt = "Report it with this capture to the makers of the client and the server"
	switch f.Variant {
	case diagnose.SharedClientID:
		f.Title = fmt.Sprintf("The server takes %s and %s for one client, which costs %s", client(f.Client), client(e.SharedWith), f.cost())
		f.rival = client(f.Client) + " and " + client(e.SharedWith) + " go by the same name"
		f.Seen = fmt.Sprintf("Both call themselves \"%s\". %s", e.ClientOwner, f.Seen)
		f.Likely = "The hosts have the same name, and NFSv4 tells clients apart by that. Each time that one of them introduces itself, the server forgets the open files and locks of the other"
		f.do.command("Give each client"+ownName, uniqueID)
	case diagnose.Revoked:
		f.Title = "The server took away the client's open files and locks, and getting them back costs " + f.cost()
		f.Likely = "The server did not hear from the client in time (its lease ran out), the client did not give a delegation back, or an administrator took them away"
		f.do.say("Look in the logs of both hosts, before " + logTime(f.From) + ", for a pause of the client or the network. On Linux, a lease lasts 90 s by default")
	case diagnose.LostSession:
		f.Title = "The server no longer knew the client, and recovering costs " + f.cost()
		f.Likely = "The server restarted, it did not hear from the client in time, or another client has the same host name"
		f.do.say(serverLog + " at " + logTime(f.From) + " for a restart")
		f.do.command("If there was none, give each client"+ownName, uniqueID)
	case diagnose.TestLoop:
		f.Likely = "The server says that it has taken back an open file, a lock or a delegation, and the client cannot find which or cannot let go of it"
		f.do.say("To end it, unmount and mount again", reportIt, "Meanwhile, it often helps to turn delegations off on the server (on Linux, sysctl -w fs.leases-enable=0, which also affects Samba)")
	default:
		f.do.say("To end it, close the file, or unmount and mount again", reportIt)
	}
}

func (f failureFinding) sillyRename(e diagnose.SillyRename) {
	file, host := "a removed file", "a client"
	f.Seen = fmt.Sprintf("Removing %s failed with NOTEMPTY (the directory is not empty). It holds %s", e.Directory, e.Name)
	if e.Former != "" {
		file, host = quoted(e.Former), client(e.OpenOn)
		f.Seen += fmt.Sprintf(", to which %s had renamed %s", host, file)
	}
	f.Title = fmt.Sprintf("The directory %s cannot be removed, because %s in it is still open", quoted(e.Directory), file)
	f.Likely = "When a program removes a file that is still open, its client keeps the file under a hidden .nfs name until it is closed"
	f.do.command("On "+host+", find the process that has the file open. In that directory, run", "fuser -v "+safe.Shell(e.Name))
	f.do.say("End that process, or have it close the file. Then remove the directory")
	f.Risk = "If you remove the .nfs file from another host, that process gets a stale file handle (ESTALE)"
}
