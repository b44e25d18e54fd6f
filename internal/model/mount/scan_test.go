package mount

import (
	"fmt"
	"strings"
	"testing"
)

const (
	kernelA = "rw,relatime,vers=3,namlen=255,hard,nocto,proto=tcp,retrans=2,mountaddr=192.0.2.9,addr=192.0.2.1"
	kernelB = "rw,sync,relatime,vers=4.2,acregmin=0,acregmax=0,acdirmin=0,acdirmax=0,hard,noac,retrans=2,clientaddr=2001:db8::9,addr=2001:db8::1"
)

func brief(table Table) string {
	var all []string
	for _, m := range table.Mounts {
		all = append(all, fmt.Sprintf("%s|%s|%s|%d|%s", m.Source(), m.Dir, m.Addr, m.Major, strings.TrimPrefix(m.Options.String(), defaultTimeouts)))
	}
	return strings.Join(all, "\n")
}

// listings are the same two mounts, as each program shows them.
var listings = map[string]string{
	"/proc/mounts": `nfsd /proc/fs/nfsd nfsd rw,relatime 0 0
sunrpc /var/lib/nfs/rpc_pipefs rpc_pipefs rw,relatime 0 0
systemd-1 /mnt/nfs autofs rw,relatime,fd=54,timeout=0,direct 0 0
//nas/nfs /mnt/smb cifs rw,vers=3.1.1,addr=192.0.2.1,actimeo=1 0 0
me@nas:/nfs /mnt/ssh fuse.sshfs rw,sync 0 0
gluster:/nfs /mnt/g fuse.glusterfs rw,sync 0 0
filer:/my\040share /mnt/a\040b nfs A 0 0
[2001:db8::1]:/ /mnt/b nfs4 B 0 0`,
	"grep -Hn": "$ grep -Hn nfs /proc/mounts\n/proc/mounts:7:filer:/my\\040share/ /mnt/a\\040b nfs A 0 0\n/proc/mounts:9:[2001:db8::1]:/ /mnt/b nfs4 B 0 0",
	"mount": `me@host:~$ mount | grep nfs
nfsd on /proc/fs/nfsd type nfsd (rw,relatime)
filer:/my share on /mnt/a b type nfs (A)
[2001:db8::1]:/ on /mnt/b type nfs4 (B)`,
	"findmnt": `TARGET SOURCE FSTYPE OPTIONS
/ /dev/sda1 ext4 rw,sync
├─/mnt/a\x20b filer:/my\x20share[/sub] nfs A
│ └─/mnt/b [2001:db8::1]:/ nfs4 B`,
	"findmnt --pairs": `TARGET="/mnt/a b" SOURCE="filer:/my share" FSTYPE="nfs" OPTIONS="A"
TARGET="/mnt/b" SOURCE="[2001:db8::1]:/" FSTYPE="nfs4" OPTIONS="B"`,
	"findmnt with no type": "filer:/my\\x20share /mnt/a\\x20b A\n[2001:db8::1]:/ /mnt/b B",
	"nfsstat -m":           "/mnt/a\\040b from filer:/my\\040share\n Flags:\tA\n\n/mnt/b from [2001:db8::1]:/\n Flags:\tB\n",
	"mountinfo": `25 1 0:22 / /proc/fs/nfsd rw shared:3 - nfsd nfsd rw
36 25 0:50 / /mnt/a\040b rw,relatime shared:1 - nfs filer:/my\040share A
37 25 0:51 / /mnt/b rw - nfs4 [2001:db8::1]:/ B`,
	"mountstats": `device nfsd mounted on /proc/fs/nfsd with fstype nfsd
device gluster:/v mounted on /mnt/g with fstype fuse.glusterfs
device filer:/my\040share mounted on /mnt/a\040b with fstype nfs statvers=1.1
	opts:	A
	caps:	caps=0x3fc7,wtmult=4096,bsize=0,namlen=255
	RPC iostats version: 1.1  p/v: 100003/3 (nfs)
	per-op statistics
device [2001:db8::1]:/ mounted on /mnt/b with fstype nfs4 statvers=1.1
	opts:	B`,
	"fstab": `# <file system> <mount point> <type> <options>
UUID=12ab / ext4 sync 0 1
UUID=34cd none swap sw 0 0
#filer:/old /mnt/old nfs noac 0 0
filer:/my\040share	/mnt/a\040b	nfs	nfsvers=3, nocto ,addr=192.0.2.1	0 0 # was noac,sync
[2001:db8::1]:/ /mnt/b nfs4 noac`,
	"commands": "mount -t nfs -o v3,nocto,addr=192.0.2.1 filer:/my\\040share /mnt/a\\040b\nsudo mount -t nfs4 [2001:db8::1]:/ /mnt/b -o noac",
}

func withOptions(listing string) string {
	return strings.NewReplacer(" A", " "+kernelA, "\tA", "\t"+kernelA, "(A", "("+kernelA, `"A`, `"`+kernelA,
		" B", " "+kernelB, "\tB", "\t"+kernelB, "(B", "("+kernelB, `"B`, `"`+kernelB).Replace(listing)
}

func TestEveryListingGivesTheSameMounts(t *testing.T) {
	const want = "filer:/my share|/mnt/a b|192.0.2.1|3|nocto\n[2001:db8::1]:/|/mnt/b|2001:db8::1|4|actimeo=0,cto,sync"
	for name, listing := range listings {
		text := withOptions(listing)
		for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n"), strings.ReplaceAll(text, "\n", "\r"), text + "\n" + text} {
			if table := parsed(t, text); brief(table) != want || table.ForAll || table.Misspelt != nil || table.Unread != nil {
				t.Errorf("%s gives\n%s\n%+v", name, brief(table), table)
			}
		}
	}
}

func TestMountsThatLackAPart(t *testing.T) {
	for text, want := range map[string]string{
		"a:/x /x nfs":                                                "a:/x|/x|invalid IP|0|cto",
		"192.0.2.1:/x /x nfs nocto 0 0":                              "192.0.2.1:/x|/x|192.0.2.1|0|nocto",
		"192.0.2.1:/x /x nfs addr=192.0.2.2":                         "192.0.2.1:/x|/x|192.0.2.2|0|cto",
		"[fe80::1%eth0]:/x /x nfs rw":                                "[fe80::1%eth0]:/x|/x|fe80::1|0|cto",
		"a:/x /x nfs addr=::ffff:192.0.2.1":                          "a:/x|/x|192.0.2.1|0|cto",
		"a:/x nocto":                                                 "a:/x||invalid IP|0|nocto",
		"home -fstype=nfs4,nocto a:/x":                               "a:/x||invalid IP|0|nocto",
		"a:/x on /x (nfs, nodev, nocto)":                             "a:/x|/x|invalid IP|0|nocto",
		"/x nfs nocto":                                               "/x|/x|invalid IP|0|nocto",
		" Flags: nocto":                                              "the mount on line 1||invalid IP|0|nocto",
		`a:/x /x nfs context="a,b c",nocto 0 0`:                      "a:/x|/x|invalid IP|0|nocto",
		"nocto,addr=192.0.2.1\nsync,addr=192.0.2.2":                  "the mount on line 1||192.0.2.1|0|nocto\nthe mount on line 2||192.0.2.2|0|cto,sync",
		"a:/x /x nfs addr=192.0.2.1\na:/y /y nfs rw":                 "a:/x|/x|192.0.2.1|0|cto\na:/y|/y|192.0.2.1|0|cto",
		"a:/x /x nfs addr=::1\na:/y /y nfs addr=::2\na:/z /z nfs rw": "a:/x|/x|::1|0|cto\na:/y|/y|::2|0|cto\na:/z|/z|invalid IP|0|cto",
	} {
		if got := brief(parsed(t, text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestOptionsThatMayBeLostGetAWarning(t *testing.T) {
	for text, want := range map[string]string{
		"/x a:/x nfs4 rw,relatime,vers=4.2,rsize=1048576,wsi":               "line 1 end before addr=",
		"rw,vers=3,namlen=255,hard":                                         "line 1 end before addr=",
		"a:/x /x nfs rw,hard,pro\nto=tcp,noac 0 0":                          "line 2 belong to no mount",
		"device a:/x mounted on /x with fstype nfs\n\topts:\trw,namlen=255": "",
		"a:/x /x nfs rw,relatime,vers=3":                                    "",
		"Here are my mounts\na:/x /x nfs rw":                                "",
	} {
		if got := strings.Join(parsed(t, text).Unread, ""); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
