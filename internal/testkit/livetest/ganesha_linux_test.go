package livetest

import (
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

const ganeshaConfig = `
NFS_CORE_PARAM { Protocols = 3, 4; Enable_NLM = true; Enable_RQUOTA = false; }
NFSv4 { Graceless = true; RecoveryRoot = /run/recovery; Only_Numeric_Owners = true; }
NFS_KRB5 { Active_krb5 = false; }
EXPORT {
	Export_Id = 1; Path = /run/export; Pseudo = /run/export;
	Access_Type = RW; Squash = No_Root_Squash; SecType = sys, none;
	FSAL { Name = VFS; }
}
`

// ganesha is a server with one export.
type ganesha struct {
	*process        // unshare, whose only child is the server
	export   string // the directory's path outside the host
}

// serveGanesha exports a new directory.
func (h *host) serveGanesha() ganesha {
	h.tb.Helper()
	for _, program := range []string{"ganesha.nfsd", "rpcbind", "rpcinfo"} {
		sample.Need(h.tb, program)
	}
	export := h.file(exportPath)
	must(h.tb, os.Mkdir(export, 0o755))
	h.run("mount", "--bind", h.tb.TempDir(), exportPath)
	must(h.tb, os.Chmod(export, 0o755))
	must(h.tb, os.WriteFile(h.file("/run/ganesha.conf"), []byte(ganeshaConfig), 0o644))
	// In a PID namespace, rpcbind ends with the server.
	p := h.start("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec", `
		mkdir /run/rpcbind /run/recovery
		rpcbind -f &
		until rpcinfo -p 127.0.0.1 >/dev/null 2>&1; do sleep 0.01; done
		exec ganesha.nfsd -F -L STDERR -f /run/ganesha.conf -p /run/ganesha.pid`,
	)
	p.untilItSays("NFS SERVER INITIALIZED")
	return ganesha{p, export}
}

// pid is the server's own, as the test sees it.
func (g ganesha) pid() int {
	g.tb.Helper()
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", g.cmd.Process.Pid))
	if err != nil {
		sample.Lack(g.tb, "a kernel that lists a process's children in /proc")
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(children)))
	must(g.tb, err)
	return pid
}

// tsharkCalls has tshark count the NFSv3 calls in a file.
func (h *host) tsharkCalls(file string) calls {
	h.tb.Helper()
	// Procedures by number, from RFC 1813.
	names := strings.Fields(`NULL GETATTR SETATTR LOOKUP ACCESS READLINK READ WRITE CREATE MKDIR SYMLINK
		MKNOD REMOVE RMDIR RENAME LINK READDIR READDIRPLUS FSSTAT FSINFO PATHCONF COMMIT`)
	numbers := h.run("tshark", "-n", "-r", file, "-o", "tcp.try_heuristic_first:TRUE",
		"-o", "tcp.reassemble_out_of_order:TRUE", "-Y", "rpc.msgtyp == 0",
		"-T", "fields", "-E", "aggregator=/s", "-e", "nfs.procedure_v3")
	counts := calls{}
	for field := range strings.FieldsSeq(numbers) {
		var number int
		_, err := fmt.Sscan(field, &number)
		must(h.tb, err)
		counts[names[number]]++
	}
	return counts
}

func TestLibnfsAgainstGanesha(t *testing.T) {
	const files, size = 5, 3 << 20
	client, server := newPair(t)
	server.serveGanesha()
	must(t, os.WriteFile(client.file("/run/source"), make([]byte, size), 0o644))

	capture := server.live("-w", "/run/saved.pcapng")
	url := "nfs://" + serverAddress + exportPath
	for i := range files {
		file := fmt.Sprint(url, "/file", i)
		client.run("nfs-cp", "/run/source", file)
		client.run("nfs-cat", file)
	}
	client.run("nfs-ls", url)
	got := capture.interrupt()

	got.expectCalls(t, server.tsharkCalls("/run/saved.pcapng"))
	got.expectNoDrops(t)
	// tshark cannot count what the capture missed, so check what is known without it.
	created, written, read := got.calls()["CREATE"], got.dataBytes("WRITE"), got.dataBytes("READ")
	if created != files || written != files*size || read != files*size {
		t.Errorf("%d files, %d bytes written, %d read; want %d files of %d bytes", created, written, read, files, size)
	}
}

func TestNamesGivePathsToGetattrsAlone(t *testing.T) {
	client, server := newPair(t)
	export := server.serveGanesha().export
	m := client.mount(serverAddress)
	var want []string
	var handles [][]byte
	for _, name := range []string{"README", "src/deep/er/café menu.txt", "src/main.c"} {
		must(t, os.MkdirAll(path.Join(export, path.Dir(name)), 0o755))
		must(t, os.WriteFile(path.Join(export, name), nil, 0o644))
		_, handle, err := m.Lookup(name)
		must(t, err)
		want, handles = append(want, path.Join(exportPath, name)), append(handles, handle)
	}
	list := client.run(nfssniff(t, "names", serverAddress+":"+exportPath)...)
	must(t, os.WriteFile(client.file("/run/names"), []byte(list), 0o600))

	capture := client.live("--names", "/run/names", "-w", "/run/saved.pcapng")
	for _, handle := range handles {
		m.getattr(handle)
	}
	for source, got := range map[string]report{
		"live":  capture.interrupt(),
		"saved": client.analyse("--names", "/run/names", "/run/saved.pcapng"),
	} {
		got.expectCalls(t, calls{"GETATTR": len(handles)})
		if diff := cmp.Diff(want, got.paths()); diff != "" {
			t.Errorf("%s paths (-want +got):\n%s", source, diff)
		}
	}
	if bare := client.analyse("/run/saved.pcapng").paths(); strings.Contains(fmt.Sprint(bare), "main.c") {
		t.Errorf("the names were on the wire, so the list proves nothing: %q", bare)
	}
}
