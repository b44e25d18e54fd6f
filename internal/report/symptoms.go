package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const listedPorts = 3

const captureLonger = "a hung mount may send nothing for a minute, so capture for two minutes, or use nfssniff live"

// Symptom is one count about a capture's health. To add one, add a row to symptoms.
type Symptom struct {
	Key    string // in JSON
	Count  uint64
	noun   string // what is counted
	what   string // follows the count and its noun
	advice string // what that means for the report, or what to do
	loss   bool   // The report misses something because of it.
}

func symptoms(r *analyze.Result) []Symptom {
	return slices.Concat(callSymptoms(r), captureSymptoms(r), processSymptoms(r), Unreadables(&r.Health), limitSymptoms(r), trafficSymptoms(&r.Health))
}

func callSymptoms(r *analyze.Result) []Symptom {
	nfs := r.Summary.NFS
	var versions []string
	for _, v := range MajorVersions(r.Summary) {
		if v != 3 && v != 4 {
			versions = append(versions, fmt.Sprint("NFSv", v))
		}
	}
	ifHung := ""
	if r.Obstacle() == analyze.OpenCall {
		ifHung = captureLonger
	}
	return []Symptom{
		{"undecoded_version_calls", nfs.Undecoded, strings.Join(versions, " or ") + " call", "counted and timed, but not decoded", "the report has no files or findings for them", true},
		{"encrypted_calls", nfs.Encrypted, "call", "encrypted by krb5p", "they are only counted and timed. To see inside them, mount with sec=krb5i while you capture", true},
		{"unknown_operation_calls", r.Losses.UnknownOps, "call", "with an unknown NFSv4 operation", "what follows that operation was not read", true},
		{"unreadable_calls", r.Malformed(), "call", "cut short or malformed", "their files or results may be missing", true},
		{"replies_lost", nfs.Ended[exchange.ReplyLost], "reply", "missing from the capture", "the report does not know how long those calls took, and leaves them out of the wait", true},
		{"unanswered_calls", nfs.Ended[exchange.Unanswered], "call", "never answered", "", false},
		{"cut_off_calls", nfs.Ended[exchange.CutOff], "call", "still waiting for a reply when the capture ended", ifHung, false},
		{"resent_calls", nfs.Resent, "call", "sent more than once", "", false},
		{"replies_without_call", r.Health.RepliesWithoutCall, "reply", "to calls that are not in the capture", "", false},
		{"duplicate_replies", r.Health.DuplicateReplies, "reply", "to calls already answered", "", false},
	}
}

func captureSymptoms(r *analyze.Result) []Symptom {
	h := &r.Health
	return []Symptom{
		{"dropped_packets", r.Capture.Dropped, "packet", "dropped while capturing", "use a larger buffer: -B for tcpdump, --buffer for live", true},
		{"holes", h.Holes, "hole", "in the TCP streams (" + units.Bytes(h.LostBytes) + ")", "the capture missed packets, and any calls in them", true},
		{"passed_bytes", h.PassedBytes, "byte", "skipped in search of the start of a call or reply", "", false},
		{"cut_packets", h.CutPackets, "packet", "cut at " + units.Plural(h.SnapLength, "byte"), "capture with -s 0 to get every name", true},
		{"cut_headers", h.Walk.Cut, "packet", "cut inside the headers", "capture with -s 0", true},
		{"one_direction_connections", h.OneDirection, "connection", "seen in one direction only", "capture both directions to see how long calls take", true},
		{"incomplete_datagrams", h.Walk.IncompleteDatagrams, "datagram", "with IP fragments missing", "the network or the capture lost them, or a filter by port left them out", true},
		{"malformed_packets", h.Walk.Malformed, "packet", "with malformed headers", "", true},
		clockSteps(h),
		{"duplicate_packets", h.Duplicates + h.Walk.SpareFragments, "packet", "captured twice and counted once", "", false},
		{"translated_packets", h.Translated, "packet", "captured both before and after NAT, and counted once", "", false},
	}
}

func limitSymptoms(r *analyze.Result) []Symptom {
	evicted, model := r.Health.Evicted, r.Losses
	const limit = "forgotten to stay within a limit on memory"
	return []Symptom{
		{"evicted_connections", evicted.Connections, "connection", limit, "", true},
		{"evicted_calls", evicted.Calls, "unanswered call", limit, "", true},
		{"evicted_replies", evicted.Replies, "early reply", limit, "", true},
		{"evicted_holes", evicted.Holes, "TCP hole", limit, "", true},
		{"evicted_datagrams", r.Health.Walk.EvictedDatagrams, "fragmented datagram", limit, "", true},
		{"evicted_outages", evicted.Outages, "ended connection", limit, "the time taken to reconnect may be missing", true},
		{"evicted_records", evicted.Records, "long message", "read only in part", "", true},
		{"folded_files", model.FoldedFiles, "file", "forgotten at the limit of " + units.Count(model.MaxFiles), "their calls are counted with their directories. Raise --max-files to keep them", true},
		{"folded_removed_files", model.FoldedRemoved, "removed file", "forgotten to save memory", "the costliest are kept, and all calls are counted. Raise --max-files to keep more", false},
		{"decided_early", model.DecidedEarly, "call", "judged before the calls that follow were seen, to stay within a limit on memory", "their causes may be wrong", true},
		{"host_overflow_calls", model.HostOverflow, "call", "from more hosts than can be told apart", "those hosts are counted as one", true},
		{"unlinked_calls", r.Summary.UnlinkedCalls, "call", "between more pairs of hosts than can be listed", "their round trips are not shown", false},
		{"refused_names", model.RefusedNames, "name", "ignored, since a directory would be inside itself, a path too deep, or a file would have too many names", "", false},
	}
}

func trafficSymptoms(h *exchange.Health) []Symptom {
	other, otherPorts := h.OtherRest, OtherPorts(h)
	for _, port := range otherPorts {
		other += port.Packets
	}
	return []Symptom{
		{"tcp_resent", h.Resent, "TCP segment", "resent", "", false},
		{"tcp_reordered", h.Reordered, "TCP segment", "out of order", "", false},
		{"tcp_zero_windows", h.ZeroWindows, "TCP zero window", "seen, in which a host had no room for more data", "", false},
		{"fragments", h.Walk.Fragments, "IP fragment", "seen", "", false},
		{"other_packets", other + h.Walk.NotIP + h.Walk.OtherProtocol, "packet", "of other traffic" + ports(otherPorts), "", false},
	}
}

func ports(others []exchange.Other) string {
	var list []string
	for _, o := range others[:min(len(others), listedPorts)] {
		list = append(list, fmt.Sprint(o.Transport(), " ", o.Port))
	}
	if more := len(others) - listedPorts; more > 0 {
		list = append(list, "and more")
	}
	if len(list) == 0 {
		return ""
	}
	return " (" + strings.Join(list, ", ") + ")"
}

const nfsRDMAPort = 20049

// Unreadables lists every kind of traffic that may hold NFS but cannot be decoded, seen or not.
func Unreadables(h *exchange.Health) []Symptom {
	const useTCP = "to see NFS that uses RDMA, mount with proto=tcp while you capture"
	var iWARP uint64
	if i := slices.IndexFunc(h.Other, isIWARP); i >= 0 {
		iWARP = h.Other[i].Packets
	}
	return append([]Symptom{
		{"tls_packets", h.TLSPackets, "packet", "of RPC over TLS, which cannot be read", "if policy allows, mount with xprtsec=none while you capture", true},
		{"roce_packets", h.Walk.RoCE, "packet", "of RDMA (RoCE), which cannot be read", useTCP, true},
		{"iwarp_packets", iWARP, "packet", "of RDMA (iWARP, port 20049), which cannot be read", useTCP, true},
		{"infiniband_packets", h.Walk.InfiniBand, "packet", "of RDMA (native InfiniBand), which cannot be read", useTCP, true},
		{"ipsec_packets", h.Walk.IPsec, "packet", "of IPsec, which cannot be read", "if NFS is inside, capture where it is decrypted", true},
	}, unreadFrames(h)...)
}

// OtherPorts is the traffic that is not RPC, less what Unreadables counts.
func OtherPorts(h *exchange.Health) []exchange.Other {
	return slices.DeleteFunc(slices.Clone(h.Other), isIWARP)
}

func isIWARP(o exchange.Other) bool { return o.TCP && o.Port == nfsRDMAPort }
