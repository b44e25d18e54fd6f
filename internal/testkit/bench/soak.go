package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/nfssniff/nfssniff/internal/testkit/amplify"
)

// soakLooks is how often a soak prints the program's memory.
const soakLooks = 10

// writeChurn makes a capture of so many short-lived files. It needs no sample.
func writeChurn(to, _ string, files int) (packets int, err error) {
	file, err := os.Create(to)
	if err != nil {
		return 0, err
	}
	return 2 * amplify.ChurnCalls * files, errors.Join(amplify.NewChurn(file).Write(files), file.Close())
}

// soak pipes a churn of so many calls into `live`, and then prints the head of its report.
func (b *bench) soak(calls int) error {
	var report, stderr strings.Builder
	cmd := exec.Command(b.program, "live", "-r", "-")
	cmd.Stdout, cmd.Stderr = &report, &stderr
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = watchMemory(cmd.Process.Pid, amplify.NewChurn(pipe), calls)
	if err := errors.Join(err, pipe.Close(), cmd.Wait()); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	head, _, _ := strings.Cut(report.String(), "\n\n")
	fmt.Printf("\n%s\n", head)
	return nil
}

func watchMemory(pid int, churn *amplify.Churn, calls int) error {
	const columns = "%10v %9s %9s\n"
	process, err := procfs.NewProc(pid)
	if err != nil {
		return fmt.Errorf("a soak needs Linux's /proc: %w", err)
	}
	fmt.Printf(columns, "CALLS", "MEMORY", "HIGHEST")
	files := calls / soakLooks / amplify.ChurnCalls
	for look := 1; look <= soakLooks; look++ {
		if err := churn.Write(files); err != nil {
			return err
		}
		status, err := process.NewStatus()
		if err != nil {
			return err
		}
		fmt.Printf(columns, look*files*amplify.ChurnCalls, megabytes(int64(status.VmRSS)), megabytes(int64(status.VmHWM)))
	}
	return nil
}
