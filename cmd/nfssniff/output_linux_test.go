package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
	gonfs "github.com/willscott/go-nfs"
	"github.com/willscott/go-nfs/helpers"
	"github.com/willscott/go-nfs/helpers/memfs"
	"golang.org/x/sys/unix"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

const (
	// childVariable makes the test binary the program, with the handicap that it names.
	childVariable = "NFSSNIFF_TEST_CHILD"
	nobody        = 65534
	oldContents   = "the old file"
)

func TestMain(m *testing.M) {
	switch os.Getenv(childVariable) {
	case "":
		os.Exit(m.Run())
	case "unprivileged":
		if os.Geteuid() == 0 {
			cobra.CheckErr(syscall.Setuid(nobody))
		}
	case "no room":
		cobra.CheckErr(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 20, Max: 20}))
	}
	main()
}

func subprocess(t *testing.T, handicap, line string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "/proc/self/exe", strings.Fields(line)...)
	command.Env = []string{childVariable + "=" + handicap}
	return command
}

func finish(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serveExport starts an NFS server, and returns the flags that lead names to it.
func serveExport(t *testing.T, serve func(net.Listener)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go serve(listener)
	return fmt.Sprintf("--port %d --mount-port %[1]d 127.0.0.1:/x", listener.Addr().(*net.TCPAddr).Port)
}

func serveOneFile(listener net.Listener) {
	files := memfs.New()
	_, _ = files.Create("a")
	_ = gonfs.Serve(listener, helpers.NewCachingHandler(helpers.NewNullAuthHandler(files), 16))
}

func hangUp(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		conn.Close()
	}
}

// everyOutput returns a command line for each format of each command that has -o.
func everyOutput(t *testing.T, capture, export string) (lines []string) {
	inputs := map[string]string{
		"diff": capture + " " + capture, "whatif": "--mount nocto " + capture, "live": "-r " + capture, "demo": "du", "names": export,
	}
	for _, command := range newRootCommand(new(process)).Commands() {
		if command.Flags().Lookup("output") == nil || command.Name() == "run" { // That can only capture, so livetest has it.
			continue
		}
		line := command.Name() + " " + cmp.Or(inputs[command.Name()], capture)
		format := command.Flags().Lookup("format")
		if format == nil {
			lines = append(lines, line)
			continue
		}
		for _, name := range format.Value.(*choice).valid {
			lines = append(lines, line+" --format "+name)
		}
	}
	if len(lines) < 17 {
		t.Fatalf("only %q", lines)
	}
	return lines
}

// besideOldFile moves to a directory that holds only "old", and returns commands that would work.
func besideOldFile(t *testing.T, directory string) []string {
	lines := everyOutput(t, sample.Path(t, "untar-sync"), serveExport(t, serveOneFile))
	t.Chdir(directory)
	writeFile(t, "old", []byte(oldContents))
	return lines
}

func expectOnlyOldFile(t *testing.T, line string) {
	t.Helper()
	if files, err := os.ReadDir("."); err != nil || len(files) != 1 || string(readFile(t, "old")) != oldContents {
		t.Fatalf("%s: the old file has changed, or is not alone in %v (%v)", line, files, err)
	}
}

func expectRefusal(t *testing.T, line string, got outcome, want string) {
	t.Helper()
	last := got.stderr[max(strings.LastIndex(got.stderr, "nfssniff: "), 0):] // live announces its findings first
	if got.code != exitNoResult || got.stdout != "" || !strings.Contains(last, want) || strings.Contains(last, "row group") {
		t.Errorf("%s: got %+v, want %q", line, got, want)
	}
	expectOnlyOldFile(t, line)
}

func TestEveryOutputReplacesItsFile(t *testing.T) {
	for _, line := range besideOldFile(t, t.TempDir()) {
		writeFile(t, "old", []byte(oldContents))
		got := execute(t, nil, line+" -o old")
		if files, _ := os.ReadDir("."); got.code != exitResult || len(files) != 1 || len(readFile(t, "old")) <= len(oldContents) {
			t.Errorf("%s: got %+v and %v", line, got, files)
		}
	}
}

func TestOutputToAFullDevice(t *testing.T) {
	for _, line := range besideOldFile(t, t.TempDir()) {
		expectRefusal(t, line, execute(t, nil, line+" -o /dev/full"), ": cannot write /dev/full: no space left on device\n")
	}
}

// Without the right to mount a small disk, a limit on file size stands in for one.
func TestOutputToAFullDisk(t *testing.T) {
	directory, handicap, cause := t.TempDir(), "no room", "file too large"
	if unix.Mount("tmpfs", directory, "tmpfs", 0, "nr_blocks=1") == nil {
		t.Cleanup(func() { check(t, unix.Unmount(directory, unix.MNT_DETACH)) })
		handicap, cause = "none", "no space left on device"
	}
	underSudo := "live --format json -o old -r " + sample.Path(t, "untar-sync")
	for _, line := range besideOldFile(t, directory) {
		for _, name := range []string{"old", "new"} {
			expectRefusal(t, line, finish(t, subprocess(t, handicap, line+" -o "+name)), ": cannot write "+name+": "+cause+"\n")
		}
	}
	command := subprocess(t, handicap, underSudo) // as root, this writes into the old file itself
	command.Env = append(command.Env, fmt.Sprint("SUDO_UID=", nobody), fmt.Sprint("SUDO_GID=", nobody))
	expectRefusal(t, underSudo, finish(t, command), ": cannot write old: "+cause+"\n")
}

func TestOutputThatIsReadOnly(t *testing.T) {
	directory := t.TempDir()
	lines := besideOldFile(t, directory)
	t.Cleanup(func() { check(t, os.Chmod(directory, 0o700)) })
	for _, mode := range []struct{ directory, file os.FileMode }{{0o555, 0o666}, {0o777, 0o444}} {
		check(t, errors.Join(os.Chmod(".", mode.directory), os.Chmod("old", mode.file)))
		for _, line := range lines {
			expectRefusal(t, line, finish(t, subprocess(t, "unprivileged", line+" -o old")), ": cannot write old: permission denied\n")
		}
	}
}

func TestOutputOfABadInput(t *testing.T) {
	notes := t.TempDir() + "/notes.txt"
	writeFile(t, notes, []byte("These are some notes on why NFS is slow.\n"))
	besideOldFile(t, t.TempDir())
	for _, line := range everyOutput(t, notes, serveExport(t, hangUp)) {
		switch command, _, _ := strings.Cut(line, " "); command {
		case "demo": // has no input
		case "names":
			expectRefusal(t, line, execute(t, nil, line+" -o old"), "127.0.0.1:/x: ")
		default:
			expectRefusal(t, line, execute(t, nil, line+" -o old"), notes)
		}
	}
}

func TestInterruptedOutput(t *testing.T) {
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, line := range besideOldFile(t, t.TempDir()) {
		var stdout, stderr strings.Builder
		code := run(interrupted, strings.Fields(line+" -o old"), &process{nil, &stdout, &stderr, func(string) string { return "" }})
		expectRefusal(t, line, outcome{code, stdout.String(), stderr.String()}, "interrupted, so old was not written")
	}
}

func TestKilledOutputLeavesNothing(t *testing.T) {
	capture := plainSample(t, "bulk")
	besideOldFile(t, t.TempDir())
	unnamed, err := os.OpenFile(".", os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		sample.Lack(t, "a temporary directory with O_TMPFILE")
	}
	unnamed.Close()
	command := subprocess(t, "none", "calls --format csv -o old -")
	stdin, err := command.StdinPipe()
	check(t, errors.Join(err, command.Start()))
	_, err = stdin.Write(capture) // more than a pipe holds, so the output is open by now
	check(t, errors.Join(err, command.Process.Kill()))
	_ = command.Wait()
	expectOnlyOldFile(t, "killed")
}

func TestParquetIsNotForATerminal(t *testing.T) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	defer master.Close()
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	check(t, errors.Join(err, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0)))
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	defer terminal.Close()
	go func() { _, _ = io.Copy(io.Discard, master) }()
	for flags, want := range map[string]int{"": exitUsage, "-o -": exitUsage, "-o " + terminal.Name(): exitUsage, "-o " + os.DevNull: exitResult} {
		var stderr strings.Builder
		args := strings.Fields("calls --format parquet " + flags + " " + sample.Path(t, "healthy"))
		code := run(t.Context(), args, &process{nil, terminal, &stderr, os.Getenv})
		if code != want || strings.Contains(stderr.String(), "a terminal cannot show Parquet") != (want == exitUsage) {
			t.Errorf("%q: exit %d and %q", flags, code, &stderr)
		}
	}
}
