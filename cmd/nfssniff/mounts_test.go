package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// twoServers has a client ask about 100 files of one server and 60 of another, in three rounds 5 s apart.
func twoServers(mountSeen bool) []byte {
	c := wiretest.New()
	var clients []*wiretest.Client
	for _, address := range []string{"192.0.2.1", "192.0.2.2"} {
		c.Sleep(time.Second) // With the same handles and the same times, the two would pass for one server.
		server := c.Server(address, "/export")
		for i := range 100 {
			server.AddFile(fmt.Sprint("f", i), 1)
		}
		if mountSeen {
			clients = append(clients, server.Mount("192.0.2.11"))
			clients[len(clients)-1].ReadDirPlus(".")
		} else {
			clients = append(clients, server.Attach("192.0.2.11"))
		}
	}
	for range 3 {
		c.Sleep(5 * time.Second)
		for i := range 160 {
			clients[i/100].GetAttr(fmt.Sprint("f", i%100))
		}
	}
	return c.Pcap()
}

func underMounts(t *testing.T, capture []byte, mounts string, args ...string) outcome {
	t.Helper()
	got := executeArgs(t, bytes.NewReader(capture), nil, append(args, "--mounted-with", mounts, "-")...)
	if got.code != exitResult {
		t.Fatalf("%q: exit %d and %q", mounts, got.code, got.stderr)
	}
	return got
}

const (
	firstMount  = "one:/export /mnt/one nfs rw,vers=3,acregmin=2,acregmax=2,addr=192.0.2.1 0 0\n"
	secondMount = "two:/export /mnt/two nfs rw,sync,vers=3,noac,addr=192.0.2.2 0 0\n"
)

func TestSeveralMountsGiveEachServerItsOwnCure(t *testing.T) {
	capture := twoServers(true)
	for _, mounts := range []string{firstMount + secondMount, secondMount + "nfsd /proc/fs/nfsd nfsd rw 0 0\n" + firstMount} {
		got := underMounts(t, capture, mounts, "--width", "1000")
		text := strings.Join(strings.Fields(got.stdout), " ")
		for _, want := range []string{
			"GETATTR storm: checking 100 files", "Add acregmin=30,acregmax=30 at the end of the options of /mnt/one,", "and 300 of the client's",
			"caches no file attributes", "again and again, in 180 GETATTR calls", "two:/export, 18", "calls: actimeo=0,cto,sync",
		} {
			if !strings.Contains(text, want) || got.stderr != "" {
				t.Errorf("%q is not in\n%s%s", want, got.stdout, got.stderr)
			}
		}
	}
}

func TestJSONListsTheMounts(t *testing.T) {
	type given struct{ Source, Directory string }
	var r struct {
		Mount struct {
			Options string
			Mounts  []struct {
				Server, Options, Changed string
				Candidates               []given
			}
			Unmatched []given
		}
	}
	for args, want := range map[string]string{
		"report --server 192.0.2.2": "{actimeo=0,cto,sync [{192.0.2.2 actimeo=0,cto,sync  [{two:/export /mnt/two}]}] [{[::1]:/ /c}]}",
		"whatif --mount actimeo=9": "{acregmin=2,acregmax=2,acdirmin=30,acdirmax=60,cto [" +
			"{192.0.2.1 acregmin=2,acregmax=2,acdirmin=30,acdirmax=60,cto actimeo=9,cto [{one:/export /mnt/one}]} " +
			"{192.0.2.2 actimeo=0,cto,sync actimeo=9,cto,sync [{two:/export /mnt/two}]}] [{[::1]:/ /c}]}",
	} {
		r.Mount.Mounts = nil
		got := underMounts(t, twoServers(true), firstMount+secondMount+"[::1]:/ /c nfs4 rw", strings.Fields(args+" --format json")...)
		if err := json.Unmarshal([]byte(got.stdout), &r); err != nil || fmt.Sprint(r.Mount) != want {
			t.Errorf("%s gives %v, %v; want %s", args, r.Mount, err, want)
		}
	}
}

func TestNoMountIsASilentGuess(t *testing.T) {
	seen, unseen := twoServers(true), twoServers(false)
	for _, c := range []struct {
		capture      []byte
		mounts, want string
	}{
		{seen, "noac,noextend,noacl", ""},
		{unseen, firstMount + secondMount, ""},
		{seen, "actimo=60", `"actimo=60" is not a mount option, and has no effect here; did you mean actimeo?`},
		{seen, firstMount, "Only a mount of 192.0.2.1 was given, so its options are applied to all 2 servers."},
		{seen, "192.0.2.3:/export /c nfs noac", "is of 192.0.2.3, which is not a server in the capture"},
		{seen, firstMount + "192.0.2.3:/a\\033 /c nfs rw", `No mount is given for 192.0.2.2, so Linux's defaults are assumed there.*No call in the capture matches 192.0.2.3:/a\x1b.`},
		{seen, firstMount + "192.0.2.2:/home /c nfs rw", "None of the mounts given for 192.0.2.2 holds /export"},
		{seen, firstMount + "two:/export /c nfs rw", "No address is given for two:/export, which is taken to be on 192.0.2.2."},
		{seen, firstMount + secondMount + "two:/ /c nfs rw", "The files of two:/export can also be reached through two:/,"},
		{seen, firstMount + secondMount + "two:/export /c nfs rw", "through two:/export on /mnt/two or two:/export on /c, which differ in their timeouts and sync"},
		{unseen, firstMount + secondMount + "one:/home /c nfs acregmin=2,acregmax=2,nocto", "through one:/export or one:/home, which differ in cto"},
	} {
		for _, command := range []string{"report", "calls"} {
			got := underMounts(t, c.capture, c.mounts, command)
			for want := range strings.SplitSeq(c.want, "*") {
				if !strings.Contains(got.stderr, want) || (got.stderr == "") != (want == "") || strings.Contains(got.stdout+got.stderr, "\033") {
					t.Errorf("%s under %q warns %q, want %q", command, c.mounts, got.stderr, want)
				}
			}
		}
	}
}
