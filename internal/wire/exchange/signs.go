package exchange

// Signs are what TCP showed during an outage.
type Signs uint16

// The signs. A message is a call or a reply, and ToServer or ToClient says which way the trouble lies.
const (
	NoReplies      Signs = 1 << iota // A call had no reply, and TCP had no reason to send it again.
	Acknowledged                     // The server's TCP had taken that call.
	Alive                            // The server's TCP was heard well into the silence.
	OthersAnswered                   // The server answered other calls meanwhile.
	WindowShut                       // The server kept its receive window shut.
	Datagrams                        // A call over UDP was sent again, so there was no TCP to watch.

	BrokenOff     // A message stopped half-way.
	DataMissing   // A sender's sequence numbers ran ahead of the data that arrived.
	DataResent    // TCP sent the same bytes again and again.
	ProbesIgnored // TCP's keepalive probes had no answer.
	SYNsIgnored   // Attempts to connect had no answer.
	OnlySmall     // Small packets passed, and a large one did not.
	ToServer
	ToClient

	Disconnected // The client had no connection.
	Refused      // The server turned down attempts to connect.
)

// Has reports whether any of the signs is among s.
func (s Signs) Has(signs Signs) bool { return s&signs != 0 }

// OutageKind is what the signs of an outage add up to.
type OutageKind uint8

// The kinds of outage. The signs of a later one overrule those of an earlier one.
const (
	Reconnecting OutageKind = iota // Nothing shows why there was no connection.
	Stall                          // The server has the calls, and does not answer.
	Unreachable                    // A host or the path is down.
	BlackHole                      // The path drops large packets.
	Closed                         // The server's host is up, and its NFS service is not.
	OutageKinds                    // how many there are
)

// Kind returns the kind of outage that has these signs.
func (s Signs) Kind() OutageKind {
	switch {
	case s.Has(Refused):
		return Closed
	case s.Has(OnlySmall):
		return BlackHole
	case s.Has(BrokenOff | DataMissing | DataResent | ProbesIgnored | SYNsIgnored):
		return Unreachable
	case s.Has(NoReplies | WindowShut | Datagrams):
		return Stall
	}
	return Reconnecting
}

func (s *Signs) add(signs Signs, shown bool) {
	if shown {
		*s |= signs
	}
}
