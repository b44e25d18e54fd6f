package mount

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

func TestTheLineOfACure(t *testing.T) {
	const found = ",namlen=255,hard,proto=tcp,timeo=600,retrans=2,sec=sys,mountaddr=192.0.2.1,mountvers=3,mountport=892,mountproto=udp,addr=192.0.2.1"
	for _, c := range []struct {
		kernel, fstab, add string
		remove             []string
		want               string
	}{
		{"ro,noatime,vers=3,rsize=1048576,wsize=32768,nolock,local_lock=all", "", "nocto", nil, "ro,noatime,vers=3,wsize=32768,nolock,nocto"},
		{"rw,relatime,vers=4.2,acregmin=2,acdirmax=9,local_lock=all", "", "actimeo=60", nil, "vers=4.2,local_lock=all,actimeo=60"},
		{"rw,sync,vers=3,acregmin=0,acregmax=0,acdirmin=0,acdirmax=0,noac", "", "actimeo=0", []string{"noac"}, "vers=3,actimeo=0"},
		{"rw,sync,vers=3,acregmin=1", "", "nocto", nil, "sync,vers=3,acregmin=1,nocto"},
		{"rw", "nas:/e /mnt nfs4 cto,_netdev,lookupcache=none 0 2", "nocto,lookupcache=all", nil, "nas:/e /mnt nfs4 _netdev,nocto,lookupcache=all 0 2"},
		{"rw", "nas:/e /mnt nfs rsize=8192", "", []string{"rsize"}, "nas:/e /mnt nfs defaults"},
		{"rw", "damaged", "nocto", nil, "damaged nocto"},
	} {
		m, err := ParseOwn(note.Mount{Source: "nas:/e", Dir: "/mnt", Options: c.kernel + found, Fstab: c.fstab, FstabLine: len(c.fstab)})
		if err != nil {
			t.Fatal(err)
		}
		got := m.Changed(c.add, c.remove...)
		if c.fstab != "" {
			got = m.FstabWith(got)
		}
		if got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
