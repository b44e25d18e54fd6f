package walk

import (
	"bytes"
	"encoding/binary"
	"errors"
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
	return fragmenting(t, maxReply, reply)
}

// fragmenting is scripted, with records in fragments of a size.
func fragmenting(t *testing.T, size int, reply func(program, procedure uint32) []byte) Options {
	listener, options := listen(t)
	serve := func(conn net.Conn) {
		defer conn.Close()
		for mark := uint32(0); binary.Read(conn, binary.BigEndian, &mark) == nil; {
			call := make([]byte, mark&^(1<<31))
			if _, err := io.ReadFull(conn, call); err != nil {
				return
			}
			if body := reply(binary.BigEndian.Uint32(call[12:]), binary.BigEndian.Uint32(call[20:])); body != nil {
				_, _ = conn.Write(fragments(slices.Concat(call[:4], body), size))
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

// fragments splits a record, and puts an empty fragment after each but the last.
func fragments(record []byte, size int) (stream []byte) {
	for ; len(record) > size; record = record[size:] {
		stream = slices.Concat(stream, wiretest.XDR(size), record[:size], wiretest.XDR(0))
	}
	return slices.Concat(stream, wiretest.XDR(lastFragment|uint32(len(record))), record)
}

func TestRepliesInFragments(t *testing.T) {
	directory, file := append(wiretest.XDR(2), make([]byte, 80)...), append(wiretest.XDR(1), make([]byte, 80)...)
	for _, size := range []int{1, 7, 64, 1000} {
		options := fragmenting(t, size, func(program, procedure uint32) []byte {
			if program == mountService.program {
				return accepted(0, "root", 0)
			}
			return map[uint32][]byte{
				1: accepted(0, directory), 17: accepted(0, 0, uint64(0), 1, uint64(5), "name", uint64(1), 1, file, 1, "file", 0, 1),
			}[procedure]
		})
		if got, _, err := walkPaths(t, options); err != nil || !slices.Equal(got, []string{"/x", "/x/name"}) {
			t.Errorf("in fragments of %d: got %q, %v", size, got, err)
		}
	}
}

func TestBadRecords(t *testing.T) {
	half := append(wiretest.XDR(maxReply/2), make([]byte, maxReply/2)...)
	for name, test := range map[string]struct {
		stream []byte
		want   error
	}{
		"another protocol":     {[]byte("HTTP/1.1 400 Bad Request"), errGarbled},
		"too much in all":      {slices.Concat(half, half, half), errGarbled},
		"no last fragment":     {wiretest.XDR(4, 0), io.EOF},
		"an end in a fragment": {wiretest.XDR(uint32(lastFragment|8), 0), io.ErrUnexpectedEOF},
	} {
		if _, err := readRecord(bytes.NewReader(test.stream)); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAReplyMustBeWholeAndOfItsCall(t *testing.T) {
	reply := wiretest.XDR(7, 1, 0, 2, "short", 0, 42)
	results, err := resultsOf(reply, 7)
	if rest, _ := io.ReadAll(results); err != nil || !bytes.Equal(rest, wiretest.XDR(42)) {
		t.Errorf("after a verifier with padding: got % x, %v", rest, err)
	}
	for n := range len(reply) - 4 {
		if _, err := resultsOf(reply[:n], 7); !errors.Is(err, errGarbled) {
			t.Errorf("cut at %d: got %v", n, err)
		}
	}
	if _, err := resultsOf(reply, 8); !errors.Is(err, errGarbled) {
		t.Errorf("for another call: got %v", err)
	}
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
