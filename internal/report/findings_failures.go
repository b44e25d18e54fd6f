package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// failed says what happened to some calls, such as "CREATE on /export/a failed with ACCES (permission denied) for uid 0".
func failed(x *diagnose.Failure) string {
	text := x.Proc
	if x.Proc == "NULL" {
		text = "The client's test of the service (a NULL call)"
	}
	if x.Path != "" {
		text += " on " + x.Path
	}
	text += " failed with " + explained(x.Status, x.AuthError)
	if x.UID != nil {
		text += fmt.Sprint(" for uid ", *x.UID)
	}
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
		f.causes.cures = append(f.causes.cures, letter+r.cure)
	}
	f.Seen, f.Likely, f.Do, f.Risk = f.causes.seen.sentences(), f.causes.likely.sentences(), f.causes.cures.sentences(), "None"
}

func (f failureFinding) mountRefused(e diagnose.MountRefused) {
	server := address(e.Server)
	if f.Variant == diagnose.NoService {
		f.Title, f.Risk = "The server refuses connections, so nothing can be mounted", "None"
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
		f.Risk = "With insecure, any user of a client can claim any uid"
	}
}

func whyNoMount(x *diagnose.Failure, client, server string) reason {
	export := x.Path
	if len(export) <= 1 {
		export = "the export"
	}
	switch x.WhyNoMount() {
	case diagnose.NotExported:
		return reason{fmt.Sprintf("The export list does not give %s to %s", export, client), fmt.Sprintf("Check the export list on %s (exportfs -v), and add %s", server, client)}
	case diagnose.NoSuchPath:
		return reason{
			fmt.Sprintf("The server has no %s, or does not export it to %s", export, client),
			"Check the path against the export list. Under NFSv4, paths start at the export that has fsid=0, if there is one",
		}
	case diagnose.InsecurePort:
		return reason{
			fmt.Sprintf("The server wants a privileged port for %s, or does not export it to %s", export, client),
			"Mount with resvport, and keep any NAT from changing the port; or export with insecure",
		}
	case diagnose.NoVersion:
		if x.Proc == "GETPORT" || x.Proc == "GETADDR" {
			return reason{
				"The NFS service is not running, or does not offer this version of NFS",
				fmt.Sprintf("See what the server offers (rpcinfo -p %s). Start the service, turn this version on, or ask for another", server),
			}
		}
		return reason{"The server does not offer this version of NFS", fmt.Sprintf("See which versions it has (rpcinfo -p %s), and turn this one on or ask for another", server)}
	case diagnose.Credential:
		return whyCredential(x)
	}
	return reason{"The server could not set the mount up", serverLog}
}

func whyCredential(x *diagnose.Failure) reason {
	switch {
	case strings.HasPrefix(x.AuthError, "RPCSEC_GSS"):
		return reason{"The Kerberos ticket has expired, or the server cannot check it", "Get a new ticket (kinit), and check the keytabs and clocks of both hosts"}
	case x.AuthError == "AUTH_TOOWEAK" || x.Status == "WRONGSEC":
		return reason{
			"The export asks for another security flavour, such as krb5, or for a privileged port",
			"Compare the export's sec= and secure (exportfs -v) with what the client uses",
		}
	}
	return reason{"The server does not accept the client's credential, or no longer exports to this client", "Check the export list (exportfs -v), and how the server looks up users and hosts"}
}

func (f failureFinding) accessDenied(e diagnose.AccessDenied) {
	f.Title = fmt.Sprintf("The server denied %s%s", units.Plural(f.Calls, "call"), f.failedOn(e.Failed))
	f.sayEach(e.Failures, func(x *diagnose.Failure) string {
		if o := x.Owner; o != nil && x.Status != "ROFS" && x.Status != "AUTH_ERROR" {
			return fmt.Sprintf("%s; %s belongs to %d:%d, with mode %04o", failed(x), quoted(o.Path), o.UID, o.GID, o.Mode)
		}
		return failed(x)
	}, whyDenied)
	if slices.ContainsFunc(e.Failures, func(x diagnose.Failure) bool { return x.WhyDenied() == diagnose.RootSquash }) {
		f.Risk = "With no_root_squash, root on the client is root on the export"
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
	return " on " + names.and()
}

// quoted is the last name of a path, in quotes so that it does not read as a word of the sentence.
func quoted(file string) string { return `"` + path.Base(file) + `"` }

func whyDenied(x *diagnose.Failure) reason {
	switch x.WhyDenied() {
	case diagnose.ReadOnly:
		return reason{"The export is read-only, or the server's file system turned read-only after an error", "Check the export's ro or rw (exportfs -v), and the server's log"}
	case diagnose.Credential:
		return whyCredential(x)
	case diagnose.RootSquash:
		return reason{
			"The usual reason is root squash: the server takes uid 0 for an anonymous user. An immutable file, or a security module such as SELinux, stops root too",
			"If the export has root_squash (exportfs -v), work as the files' owner or on the server, or export with no_root_squash. If not, check lsattr and the audit log there",
		}
	case diagnose.ManyGroups:
		return reason{"The user is in 16 groups or more, and only 16 fit in a call", "Let the server look the groups up itself (rpc.mountd --manage-gids)"}
	}
	return reason{"The user lacks that right on the server, which goes by the uid's number", "Change the owner, the mode or the ACL, and check that the user has the same uid on both hosts"}
}

func (f failureFinding) failingCalls(e diagnose.FailingCalls) {
	first := e.Failures[0]
	f.Title = fmt.Sprintf("%s of %s failed with %s", units.Count(first.Calls), units.Plural(max(e.NFSCalls, first.Calls), "call"), explained(first.Status, ""))
	if f.Variant == diagnose.Loop {
		f.Title = fmt.Sprintf("%s is retried in a loop for %s, and keeps failing with %s", first.Proc, units.Duration(first.Wait), explained(first.Status, ""))
	}
	f.sayEach(e.Failures, failed, func(x *diagnose.Failure) reason {
		list := fmt.Sprintf("nfssniff calls --errors --proc %s lists the calls", x.Proc)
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
		seen = append(seen, fmt.Sprintf("It tested its states with %s, which found %s", units.Plural(e.Tests, "TEST_STATEID"), cmp.Or(e.Tested, "nothing wrong")))
	}
	const uniqueID = "nfs4_unique_id (in /etc/modprobe.d: options nfs nfs4_unique_id=NAME)"
	f.Seen = seen.sentences()
	f.harm("Locks that the client held may be lost, and then its reads and writes fail with EIO")
	f.Title = "The client keeps repairing its NFSv4 state, which costs " + f.cost()
	f.Likely = "The client and the server disagree about an open, a lock or a delegation, and the repair does not settle it"
	f.Do = "Close the file or mount again to end it, and report it with this capture to the makers of the client and the server"
	switch f.Variant {
	case diagnose.SharedClientID:
		f.Title = fmt.Sprintf("%s and %s share one client ID, and recovering from that costs %s", client(f.Client), client(e.SharedWith), f.cost())
		f.Seen = fmt.Sprintf("Both call themselves \"%s\". %s", e.ClientOwner, f.Seen)
		f.Likely = "The hosts have the same name, so the server takes them for one client. Each time that one of them introduces itself, the server drops the state of the other"
		f.Do = "Give each host its own name, or its own " + uniqueID + ", and mount again"
	case diagnose.Revoked:
		f.Title = "The server took away the client's NFSv4 state, and recovering costs " + f.cost()
		f.Likely = "The client could not renew its lease in time, or did not return a delegation, or an administrator revoked it"
		f.Do = "Look in the logs of both hosts for a pause of the client or the network that outlasted the lease"
	case diagnose.LostSession:
		f.Title = "The server no longer knew the client, and recovering costs " + f.cost()
		f.Likely = "The server restarted, the client's lease ran out, or another host uses the same client ID"
		f.Do = "Look in the server's log. If it did not restart, give each host its own name, or its own " + uniqueID
	case diagnose.TestLoop:
		f.Likely = "The server says that some state is revoked, and the client cannot find which or cannot free it"
		f.Do = "Mount again to end it, and report it with this capture to the makers of the client and the server. Turning delegations off on the server often avoids it"
	}
}

func (f failureFinding) sillyRename(e diagnose.SillyRename) {
	file, host := "a removed file", "a client"
	f.Seen = fmt.Sprintf("Removing %s failed with NOTEMPTY, and it holds %s", e.Directory, e.Name)
	if e.Former != "" {
		file, host = e.Former, client(e.OpenOn)
		f.Seen += fmt.Sprintf(", to which %s had renamed %s", host, file)
	}
	f.Title = fmt.Sprintf("%s cannot be removed, because %s in it is still open", path.Base(e.Directory), file)
	f.Likely = "A client keeps a removed file under a .nfs name until its last user closes it"
	f.Do = fmt.Sprintf("On %s, find the process that has that name open (lsof or fuser), close the file, and then remove the directory", host)
	f.Risk = "Removing the .nfs file from another host gives that process a stale handle"
}
