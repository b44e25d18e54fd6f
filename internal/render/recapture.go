package render

import (
	"strings"

	"github.com/nfssniff/nfssniff/internal/pipeline"
)

// recapture is the tcpdump line that avoids this capture's losses, or "" if none would.
func recapture(r *pipeline.Result) string {
	h := &r.Health
	cut := h.CutPackets > 0 || h.Walk.Cut > 0
	dropped := r.Capture.Dropped > 0 || h.Holes > 0 || r.Summary.NFS.ReplyLost > 0
	// A filter by host and every interface cure these.
	unseen := h.OneDirection > 0 || h.Walk.IncompleteDatagrams > 0 || h.Walk.UnknownLink > 0
	if !cut && !dropped && !unseen {
		return ""
	}
	words := []string{"tcpdump -i any"}
	if cut {
		words = append(words, "-s 0")
	}
	if dropped || h.Walk.IncompleteDatagrams > 0 {
		words = append(words, "-B 262144")
	}
	words = append(words, "-w nfs-again.pcap")
	if servers := r.Summary.Servers; len(servers) == 1 && servers[0].Addr.IsValid() {
		words = append(words, "host", servers[0].Addr.String())
	}
	return strings.Join(words, " ")
}
