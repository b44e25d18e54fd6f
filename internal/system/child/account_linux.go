package child

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

// RunAs makes a command run as an account, with its groups and its home. If those cannot be
// looked up it says so, and the command still has the account's user and main group.
//
// It asks getent and id, since the users of NFS are often in LDAP, which a static program cannot ask.
func RunAs(cmd *exec.Cmd, a *privilege.Account) error {
	who := &syscall.Credential{Uid: uint32(a.UID), Gid: uint32(a.GID)}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: who}
	entry, err := exec.Command("getent", "passwd", strconv.Itoa(a.UID)).Output()
	fields := strings.Split(string(entry), ":")
	if err != nil || len(fields) < 7 {
		return fmt.Errorf("getent does not know user %d", a.UID)
	}
	name, home := fields[0], fields[5]
	cmd.Env = append(cmd.Environ(), "HOME="+home, "USER="+name, "LOGNAME="+name)
	groups, err := exec.Command("id", "-G", "--", name).Output()
	for word := range strings.FieldsSeq(string(groups)) {
		if gid, err := strconv.ParseUint(word, 10, 32); err == nil {
			who.Groups = append(who.Groups, uint32(gid))
		}
	}
	if err != nil {
		return fmt.Errorf("id cannot list the groups of %s: %w", name, err)
	}
	return nil
}
