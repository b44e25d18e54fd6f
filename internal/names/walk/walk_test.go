package walk

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5"
	gonfs "github.com/willscott/go-nfs"
	"github.com/willscott/go-nfs/helpers"
	"github.com/willscott/go-nfs/helpers/memfs"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func listen(t *testing.T) (net.Listener, Options) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	port := netip.MustParseAddrPort(listener.Addr().String()).Port()
	return listener, Options{Host: "127.0.0.1", Export: "/x", Port: port, MountPort: port, portmapPort: port, Timeout: time.Minute}
}

func walkPaths(t *testing.T, options Options) (paths []string, stats Stats, err error) {
	export, err := Mount(t.Context(), options)
	if err != nil {
		return nil, stats, err
	}
	defer export.Close(t.Context())
	stats, err = export.Walk(t.Context(), func(_ []byte, _ uint64, path string) error {
		paths = append(paths, path)
		return nil
	})
	slices.Sort(paths)
	return paths, stats, err
}

type lockedDir struct{ billy.Filesystem }

func (l lockedDir) ReadDir(path string) ([]os.FileInfo, error) {
	if strings.HasSuffix(path, "locked") {
		return nil, os.ErrPermission
	}
	return l.Filesystem.ReadDir(path)
}

func TestWalksAServer(t *testing.T) {
	files, names := memfs.New(), []string{"locked/secret", "odd \n\xff"}
	for i := range 400 {
		names = append(names, "many/"+strconv.Itoa(i))
	}
	want := []string{"/x", "/x/locked", "/x/many"}
	for _, name := range names {
		if _, err := files.Create(name); err != nil {
			t.Fatal(err)
		}
		if name != "locked/secret" {
			want = append(want, "/x/"+name)
		}
	}
	slices.Sort(want)
	listener, options := listen(t)
	go func() {
		_ = gonfs.Serve(listener, helpers.NewCachingHandler(helpers.NewNullAuthHandler(lockedDir{files}), 4096))
	}()
	got, stats, err := walkPaths(t, options)
	if err != nil || !slices.Equal(got, want) || stats.Directories.Count != 1 {
		t.Errorf("got %d of %d paths, %+v, %v", len(got), len(want), stats, err)
	}
}

// scripted is a server whose reply, after the XID, depends on the program and procedure. For nil, it is silent.
func scripted(t *testing.T, reply func(program, procedure uint32) []byte) Options {
	listener, options := listen(t)
	serve := func(conn net.Conn) {
		defer conn.Close()
		for mark := uint32(0); binary.Read(conn, binary.BigEndian, &mark) == nil; {
			call := make([]byte, mark&^(1<<31))
			if _, err := io.ReadFull(conn, call); err != nil {
				return
			}
			if body := reply(binary.BigEndian.Uint32(call[12:]), binary.BigEndian.Uint32(call[20:])); body != nil {
				_, _ = conn.Write(slices.Concat(binary.BigEndian.AppendUint32(nil, 1<<31|uint32(len(body)+4)), call[:4], body))
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return options
}

func accepted(results ...any) []byte { return wiretest.ReplyMessage(0, wiretest.XDR(results...))[4:] }

func TestFailuresHaveACause(t *testing.T) {
	for want, reply := range map[string][]byte{
		"no answer in":                  nil,
		"refused the mount: permission": accepted(13),
		"not a valid RPC reply":         wiretest.XDR(1, 1, 0, 3, 3),
		"rejected the credentials":      wiretest.XDR(1, 1, 1, 5),
		"does not offer NFSv3":          wiretest.XDR(1, 0, 0, 0, 2, 4, 4),
		"knows no TCP port":             accepted(0),
	} {
		options := scripted(t, func(_, _ uint32) []byte { return reply })
		if reply == nil {
			options.Timeout = 50 * time.Millisecond
		} else if strings.HasPrefix(want, "knows") {
			options.MountPort = 0
		}
		if _, _, err := walkPaths(t, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The only entry of this server's root is the root itself.
func TestServersWithoutHandlesOrAnEnd(t *testing.T) {
	const root = "root"
	attributes := append(wiretest.XDR(2), make([]byte, 80)...)
	page := func(rest ...any) []byte {
		return accepted(0, 0, uint64(0), 1, uint64(5), "loop", uint64(1), wiretest.XDR(rest...))
	}
	for name, c := range map[string]struct {
		plus    []byte
		skipped int
	}{
		"no handles":   {page(0, 0, 0, 1), 0},
		"unsupported":  {accepted(10004, 0), 0},
		"no procedure": {wiretest.XDR(1, 0, 0, 0, 3), 0},
		"endless":      {page(0, 0, 0, 0), 1},
	} {
		options := scripted(t, func(program, procedure uint32) []byte {
			if program == mountService.program {
				return accepted(0, root, 0)
			}
			return map[uint32][]byte{1: accepted(0, attributes), 3: accepted(0, root, 0, 0), 16: page(0, 1), 17: c.plus}[procedure]
		})
		got, stats, err := walkPaths(t, options)
		if err != nil || !slices.Equal(slices.Compact(got), []string{"/x", "/x/loop"}) || stats.Directories.Count != c.skipped {
			t.Errorf("%s: got %q, %+v, %v", name, got, stats, err)
		}
	}
}

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"filer:/a/": "filer /a", "[::1]:/": "::1 /", "::1:/a": "::1 /a", "filer": " ", "nfs://filer/a": " ", "filer:2049:/a": " ",
	} {
		if host, export, err := ParseTarget(text); host+" "+export != want || (err != nil) != (want == " ") {
			t.Errorf("%s: got %q, %q, %v", text, host, export, err)
		}
	}
}
