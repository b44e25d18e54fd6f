// Bench times nfssniff on large captures made from the samples, in turn with
// tcpdump reading and discarding the same files. Run it from the repository's root:
//
//	go run ./internal/testkit/bench
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/amplify"
)

type input struct {
	name, sample string
	copies       int
	write        func(to, from string, copies int) (packets int, err error)
	commands     []string
}

var inputs = []input{
	{"metadata", "du-all", 500, amplify.File, []string{"report", "calls --format json", "timeline --file *.c"}},
	{"shared", "du-all", 500, amplify.Shared, []string{"report"}},
	{"small-files", "untar-async", 200, amplify.File, []string{"report"}},
	{"v4.2", "v42-untar-du", 200, amplify.File, []string{"report"}},
	{"v4.2-shared", "v42-open-cto", 500, amplify.Shared, []string{"report"}},
	{"churn", "", 500_000, writeChurn, []string{"report"}},
	{"bulk", "bulk", 20, amplify.File, []string{"report"}},
}

const columns = "%-12s %8s  %-20s %8s %8s %8s %9s %7s\n"

type bench struct {
	directory, program string
	tcpdump            string // "" if it is not installed
	rounds, soakCalls  int
}

func main() {
	var b bench
	flag.StringVar(&b.program, "program", "", "time this `binary` (default: build ./cmd/nfssniff)")
	flag.IntVar(&b.rounds, "rounds", 5, "runs of each command")
	flag.IntVar(&b.soakCalls, "soak", 0, "instead, pipe so many `calls` into live, and print its memory")
	flag.Parse()
	if err := b.run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run() (err error) {
	if b.rounds < 1 || flag.NArg() > 0 {
		return errors.New("usage: go run ./internal/testkit/bench [-program BINARY] [-rounds N] [-soak CALLS], with N at least 1")
	}
	if _, err := os.Stat("pcaps"); err != nil {
		return fmt.Errorf("run it from the repository's root: %w", err)
	}
	b.directory, err = os.MkdirTemp("", "nfssniff-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.directory)
	if b.program == "" {
		b.program = filepath.Join(b.directory, "nfssniff.exe") // Windows needs the suffix, and others ignore it.
		if output, err := exec.Command("go", "build", "-o", b.program, "./cmd/nfssniff").CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %w\n%s", err, output)
		}
	}
	if b.soakCalls > 0 {
		return b.soak(b.soakCalls)
	}
	b.tcpdump, err = exec.LookPath("tcpdump")
	if err != nil {
		fmt.Println("tcpdump is not on the PATH, so there are no ratios")
	}
	fmt.Printf(columns, "INPUT", "SIZE", "COMMAND", "TIME", "CPU", "MEMORY", "TCPDUMP", "RATIO")
	for _, in := range inputs {
		if err := b.time(in); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) time(in input) error {
	file := filepath.Join(b.directory, in.name+".pcap")
	defer os.Remove(file)
	if _, err := in.write(file, filepath.Join("pcaps", in.sample+".pcap.zst"), in.copies); err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	for _, command := range in.commands {
		ours, theirs, err := b.inTurn(append(strings.Fields(command), file), file)
		if err != nil {
			return err
		}
		floor, ratio := "-", "-"
		if len(theirs) > 0 {
			floor, ratio = seconds(theirs.wall()), fmt.Sprintf("%.2fx", ours.ratioTo(theirs))
		}
		fmt.Printf(columns, in.name, megabytes(info.Size()), command,
			seconds(ours.wall()), seconds(ours.cpu()), megabytes(ours.peak()), floor, ratio)
	}
	return nil
}

// inTurn alternates the programs, so that a busy moment slows both.
func (b *bench) inTurn(args []string, file string) (ours, theirs series, err error) {
	for range b.rounds {
		if err := ours.measure(b.program, args...); err != nil {
			return nil, nil, err
		}
		if b.tcpdump == "" {
			continue
		}
		if err := theirs.measure(b.tcpdump, "-nr", file, "less 1"); err != nil {
			return nil, nil, err
		}
	}
	return ours, theirs, nil
}

func seconds(s float64) string { return fmt.Sprintf("%.2f s", s) }

func megabytes(bytes int64) string {
	if bytes == 0 {
		return "-"
	}
	return fmt.Sprint(bytes>>20, " MiB")
}

// series is the runs of one command.
type series []cost

type cost struct {
	wall, cpu float64 // seconds
	peak      int64   // resident bytes
}

// measure runs the command once more, and discards its output.
func (s *series) measure(program string, args ...string) error {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	forgetOwnPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	*s = append(*s, cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMemory(state)})
	return nil
}

func (s series) wall() float64 { return s.median(func(i int) float64 { return s[i].wall }) }
func (s series) cpu() float64  { return s.median(func(i int) float64 { return s[i].cpu }) }

func (s series) ratioTo(other series) float64 {
	return s.median(func(i int) float64 { return s[i].wall / other[i].wall })
}

func (s series) peak() (most int64) {
	for _, c := range s {
		most = max(most, c.peak)
	}
	return most
}

func (s series) median(figure func(run int) float64) float64 {
	figures := make([]float64, len(s))
	for i := range s {
		figures[i] = figure(i)
	}
	slices.Sort(figures)
	return (figures[(len(s)-1)/2] + figures[len(s)/2]) / 2
}
