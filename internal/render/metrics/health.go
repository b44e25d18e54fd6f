package metrics

import (
	"strings"

	"github.com/nfssniff/nfssniff/internal/report"
)

var (
	packets             = metric("capture_packets_total", "Packets read.")
	droppedPackets      = metric("capture_dropped_packets_total", "Packets that the kernel dropped while capturing. Absent if the input does not say.")
	cutPackets          = metric("capture_cut_packets_total", "Packets cut by the snap length.")
	unreadablePackets   = metric("capture_unreadable_packets_total", "Packets that may hold NFS but cannot be read.", "reason")
	holes               = metric("capture_holes_total", "Runs of TCP bytes that are in no captured packet.")
	lostBytes           = metric("capture_lost_bytes_total", "TCP bytes that are in no captured packet.")
	lostReplies         = metric("capture_lost_replies_total", "Calls whose replies the capture missed.")
	repliesWithoutCall  = metric("capture_replies_without_call_total", "Replies whose calls the capture missed.")
	incompleteDatagrams = metric("capture_incomplete_datagrams_total", "IP datagrams with fragments missing.")
	unreadableCalls     = metric("capture_unreadable_calls_total", "Calls that were cut short, encrypted or malformed.")
	unknownOperations   = metric("capture_unknown_operation_calls_total", "NFSv4 calls that were read only as far as an unknown operation.")
	evictions           = metric("evictions_total", "Items given up to stay within a memory limit.", "kind")
)

func (out scrape) health(s *snapshot) {
	h := &s.Health
	out.count(packets, h.Packets)
	if s.Capture.DropsKnown {
		out.count(droppedPackets, s.Capture.Dropped)
	}
	out.count(cutPackets, h.CutPackets)
	out.count(holes, h.Holes)
	out.count(lostBytes, h.LostBytes)
	out.count(lostReplies, s.lostReplies)
	out.count(repliesWithoutCall, h.RepliesWithoutCall)
	out.count(incompleteDatagrams, h.Walk.IncompleteDatagrams)
	out.count(unreadableCalls, s.Losses.Undecoded)
	out.count(unknownOperations, s.Losses.UnknownOps)

	out.count(unreadablePackets, h.Walk.Cut, "cut_headers")
	out.count(unreadablePackets, h.Walk.Malformed, "malformed")
	for _, u := range report.Unreadables(h) {
		out.count(unreadablePackets, u.Packets, strings.TrimSuffix(u.Key, "_packets"))
	}

	out.count(evictions, h.Evicted.Connections, "connections")
	out.count(evictions, h.Evicted.Calls, "calls")
	out.count(evictions, h.Evicted.Replies, "replies")
	out.count(evictions, h.Evicted.Holes, "holes")
	out.count(evictions, h.Evicted.Records, "records")
	out.count(evictions, h.Evicted.Outages, "outages")
	out.count(evictions, h.Walk.EvictedDatagrams, "datagrams")
	out.count(evictions, s.Losses.DecidedEarly, "hindsight")
	out.count(evictions, s.Losses.HostOverflow, "hosts")
}
