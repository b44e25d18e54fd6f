package main

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func brokenPipe(t *testing.T) *os.File {
	t.Helper()
	reader, writer, err := os.Pipe()
	check(t, errors.Join(err, reader.Close()))
	t.Cleanup(func() { writer.Close() })
	return writer
}

func TestAReportOnAPipeOutlivesItsTerminalAndItsReader(t *testing.T) {
	capture := plainSample(t, "bulk")
	t.Chdir(t.TempDir())
	for _, line := range []string{"report -o out -", "report -", "live -r - -o out", "live -r -"} {
		var stderr strings.Builder
		command := subprocess(t, "none", line)
		command.Stdout, command.Stderr = brokenPipe(t), &stderr
		stdin, err := command.StdinPipe()
		check(t, errors.Join(err, command.Start()))
		_, err = stdin.Write(capture) // That is more than a pipe holds, so it is reading by now.
		check(t, errors.Join(err, command.Process.Signal(syscall.SIGHUP)))
		err = command.Wait()
		file, _ := os.ReadFile("out")
		if report := string(file) + stderr.String(); err != nil || !strings.Contains(report, "NFSv3") {
			t.Errorf("%s: %v, and\n%s", line, err, report)
		}
		check(t, os.RemoveAll("out"))
	}
}

func TestAReportWithNoReaderLeftGoesToAFile(t *testing.T) {
	capture := plainSample(t, "bulk")
	t.Chdir(t.TempDir())
	command := subprocess(t, "none", "live -r -")
	command.Stdout, command.Stderr = brokenPipe(t), brokenPipe(t)
	stdin, err := command.StdinPipe()
	check(t, errors.Join(err, command.Start()))
	_, err = stdin.Write(capture)
	check(t, errors.Join(err, command.Process.Signal(syscall.SIGHUP), command.Wait()))
	if files := glob(t, ".", "nfssniff-*.txt"); len(files) != 1 || !strings.HasPrefix(string(readFile(t, files[0])), "NFSv3") {
		t.Errorf("it left %q", files)
	}
}

func TestAWarningThatNobodyReadsDoesNotCostTheFile(t *testing.T) {
	command := subprocess(t, "none", "--client 192.0.2.99 -o out.json "+sample.Path(t, "healthy"))
	t.Chdir(t.TempDir())
	command.Stderr = brokenPipe(t)
	check(t, command.Run())
	if len(readFile(t, "out.json")) == 0 {
		t.Error("the file is empty")
	}
}

func TestAReaderThatLeavesByItselfGetsNoRescue(t *testing.T) {
	var stderr strings.Builder
	command := subprocess(t, "none", "calls -")
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(string(plainSample(t, "bulk"))), brokenPipe(t), &stderr
	if err := command.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v, and\n%s", err, &stderr)
	}
}
