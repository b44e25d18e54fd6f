package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/capture/savefile"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
	"github.com/nfssniff/nfssniff/internal/system/interrupt"
	"github.com/nfssniff/nfssniff/internal/system/oserror"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

// These are in the header of each copy, where Wireshark shows them to the receiver.
const (
	scrubComment      = "Made by nfssniff scrub. Zeros stand for file contents, and bytes of 0xff for what was not understood."
	anonymizedComment = scrubComment + " Names, addresses and users have been replaced."
)

// readOnlyCompressions are those that a name could promise, and that are not written.
var readOnlyCompressions = []string{".xz", ".bz2", ".lz4", ".zip"}

// scrubOptions holds the flags of scrub.
type scrubOptions struct {
	*options
	anonymize bool
	keyPath   string
	keyIsNew  bool
}

func newScrubCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "scrub [flags] CAPTURE... -o OUT.pcapng",
		Short: "Copy a capture without file contents, to send it to someone",
		Long: `Write the NFS traffic of some captures with zeros in place of file contents.
Other traffic, and whatever is not understood, is left out. nfssniff gives the
same findings for the copy, and Wireshark still decodes its calls and replies.

--anonymize also replaces the names of files, exports, hosts, owners and commands,
and addresses, uids and handles. A private file, the key, translates them back.
If that file exists, it is used and extended, so that a name gets the same
replacement in every copy.

Even then the copy reveals times, sizes, the tree's shape, the length of each
name, modes, inode numbers and ports. It is as large as the original was
uncompressed, unless its name ends in .gz or .zst.`,
		Example: `  nfssniff scrub nfs.pcap -o vendor.pcapng.gz
  nfssniff scrub --anonymize nfs.pcap -o vendor.pcapng.gz
  nfssniff scrub --anonymize --key case.key server.pcap -o server.pcapng`,
	}
	s := &scrubOptions{options: &options{process: p, command: command}}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&s.output, "output", "o", "", "write the copy to this `file`, as pcapng; - is standard output")
	flags.BoolVar(&s.anonymize, "anonymize", false, "also replace names, addresses and users")
	flags.StringVar(&s.keyPath, "key", "", "keep the key of --anonymize in this `file` (default OUT.key)")
	s.addReadFlag()
	command.RunE = func(_ *cobra.Command, args []string) error {
		input, err := s.captures(args)
		if err != nil {
			return err
		}
		if err := s.check(input); err != nil {
			return err
		}
		ctx, stop := interrupt.Context(command.Context())
		defer stop()
		if err := s.run(ctx, input); err != nil {
			return failure{err}
		}
		return nil
	}
	return command
}

func (s *scrubOptions) check(input pipeline.Input) error {
	toStream := s.output == "-" || output.IsStream(s.output, s.stdout)
	var overwrites error
	if !toStream && !hasComment(s.output, scrubComment) { // Only a copy can be made again.
		overwrites = spareOriginals(s.output)
	}
	switch changed := s.command.Flags().Changed; {
	case s.output == "":
		return errors.New("name the copy with -o, as in: nfssniff scrub nfs.pcap -o vendor.pcapng")
	case output.LeadsToTerminal(s.output, s.stdout):
		return errors.New("a terminal cannot show a capture; give -o a file, or redirect the output")
	case slices.Contains(readOnlyCompressions, strings.ToLower(filepath.Ext(s.output))):
		return fmt.Errorf("-o %s: scrub compresses only as .gz or .zst", s.output)
	case overwrites != nil:
		return overwrites
	case !toStream && !s.anonymize && hasComment(s.output, anonymizedComment):
		return fmt.Errorf("-o %s is an anonymized copy, and this one would have the real names; add --anonymize, or name another file", s.output)
	case !s.anonymize && changed("key"):
		return errors.New("--key needs --anonymize")
	case !s.anonymize:
		return nil
	case s.keyPath == "" && (toStream || changed("key")), s.keyPath == "-":
		return errors.New("--anonymize needs a file for its key; name one with --key")
	}
	stem, _ := savefile.SplitName(s.output)
	s.keyPath = cmp.Or(s.keyPath, stem+".key")
	switch {
	case output.SamePlace(s.keyPath, s.output) || output.IsStream(s.keyPath, s.stdout):
		return fmt.Errorf("the key and the copy would both go to %s", s.keyPath)
	case output.IsInput(s.keyPath, input.Names, s.stdin):
		return fmt.Errorf("the key %s would be among the captures; name another place with --key", s.keyPath)
	}
	return nil
}

// readRegular returns what read says of a file, or false unless that is a regular one. To read from a pipe would wait.
func readRegular(path string, read func(io.Reader) bool) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return read(file)
}

func hasComment(path, comment string) bool {
	return readRegular(path, func(r io.Reader) bool { return savefile.HasComment(path, r, comment) })
}

func isKey(path string) bool {
	return readRegular(path, func(r io.Reader) bool {
		_, err := pseudonym.Read(r)
		return err == nil
	})
}

func (s *scrubOptions) run(ctx context.Context, input pipeline.Input) error {
	key, keyTarget, err := s.openKey()
	if err != nil {
		return err
	}
	if key != nil {
		defer keyTarget.Discard()
	}
	target, err := output.Open(s.output, s.stdout)
	if err != nil {
		return err
	}
	defer target.Discard()
	comment := scrubComment
	if key != nil {
		comment = anonymizedComment
	}
	file := savefile.NewFile(s.output, comment, target)
	outcome, err := pipeline.Scrub(ctx, pipeline.Job{Input: input, Reading: s.showProgress}, key, file)
	if ctx.Err() != nil && !input.Stream { // A stream has no other end.
		return notWritten(s.output)
	}
	// The key comes first, since a copy without it could not be translated.
	if err == nil && key != nil {
		err = key.Write(keyTarget)
	}
	if err == nil && key != nil {
		err = keyTarget.Commit()
	}
	if err == nil {
		err = target.Commit()
	}
	if err != nil {
		return err
	}
	for _, line := range report.Scrubbed(outcome, s.output, s.keyPath, s.keyIsNew) {
		s.say("%s", line)
	}
	return nil
}

// openKey returns nil without --anonymize.
func (s *scrubOptions) openKey() (*pseudonym.Key, *output.Target, error) {
	if !s.anonymize {
		return nil, nil, nil
	}
	key, err := s.readKey()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot use %s as the key: %w; name another file with --key", s.keyPath, oserror.Cause(err))
	}
	target, err := output.OpenPrivate(s.keyPath)
	return key, target, err
}

// readKey returns a new key if there is none yet.
func (s *scrubOptions) readKey() (*pseudonym.Key, error) {
	info, err := os.Stat(s.keyPath)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (info.Size() == 0 && !info.IsDir()) { // As mktemp makes it, or /dev/null.
		s.keyIsNew = true
		return pseudonym.New(), nil
	}
	file, err := os.Open(s.keyPath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return pseudonym.Read(file)
}
