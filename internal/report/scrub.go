package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/scrub"
)

// ScrubOutcome is what scrub made of its input.
type ScrubOutcome struct {
	scrub.Counts
	analyze.Reading
}

// Scrubbed says, in a sentence for each line, what a copy has, what it lacks and what it reveals. key is "" unless it is anonymized.
func Scrubbed(s *ScrubOutcome, path, key string, keyIsNew bool) []string {
	if path == "-" {
		path = "standard output"
	}
	lines := []string{fmt.Sprintf("wrote %s with %s to %s", units.Plural(s.Kept, "packet"), units.Plural(s.Calls, "call"), path)}
	for _, warning := range s.Capture.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	for _, part := range leftOut(s) {
		lines = append(lines, "left out "+part)
	}
	if s.Health.CutPackets > 0 {
		lines = append(lines, "the snap length had cut "+units.Plural(s.Health.CutPackets, "packet")+" short, and the copy lacks their ends too")
	}
	if s.Unread > 0 {
		lines = append(lines, "warning: left out "+units.Plural(s.Unread, "packet")+" of an unknown link type or EtherType, which may hold NFS")
	}
	if s.Late > 0 {
		lines = append(lines, "warning: left out "+units.Plural(s.Late, "RPC message")+" whose packets were too far apart, so the copy's report may differ")
	}
	if key == "" {
		return append(lines, "the copy still reveals the names of files, hosts and commands, link targets, addresses and users; --anonymize replaces those")
	}
	origin := "used the key that was in "
	if keyIsNew {
		origin = "made a new key in "
	}
	return append(lines,
		"the copy still reveals times, sizes, the tree's shape, the length of each name, modes, inode and file system numbers, process IDs, ports and mount options",
		origin+key+"; keep it to yourself, since it translates the names back")
}

func leftOut(s *ScrubOutcome) (parts phrases) {
	add := func(n uint64, before, noun, after string) { parts.add(n > 0, before+units.Plural(n, noun)+after) }
	parts.add(s.FileData > 0, "the file contents, which were "+units.Bytes(s.FileData)+" on the wire")
	other := phrases{" of other traffic"}
	other.add(s.Health.Duplicates+s.Health.Translated > 0, "captured twice")
	other.add(s.Health.Walk.Malformed+s.Health.Walk.Cut > 0, "with damaged headers")
	add(s.Other, "", "packet", strings.Join(other, ", or "))
	add(s.Health.TLSPackets, "the contents of ", "packet", " of RPC over TLS")
	parts.add(s.Health.PassedBytes > 0, units.Bytes(s.Health.PassedBytes)+" in which no start of an RPC message was found")
	add(s.Unpaired, "the results in ", "reply", " whose call was not captured")
	add(s.Misunderstood, "what was not understood of ", "RPC message", "")
	add(s.Notes, "", "note", " on processes or mounts that could not be read")
	return parts
}
