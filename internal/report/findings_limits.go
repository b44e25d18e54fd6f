package report

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/linux"
)

func (f *Finding) slowStorage(e diagnose.SlowStorage) {
	f.Title = "Waiting for the server's storage costs " + f.cost()
	f.Seen = fmt.Sprintf("The server typically needed %s for each of the %s that changed a file or a directory", units.Duration(e.Disk), units.Plural(f.Calls, "call"))
	if e.QuickCalls > 0 {
		f.Seen += ", and only " + units.Duration(e.Quick) + " for this client's calls that need no disk"
	}
	if overlaps(f, e.Disk) {
		f.Seen += ". " + overlapped
	}
	f.Likely = "The export is sync, so the server answers only once a change is on its slow disk"
	f.do.say(upperFirst(fasterStorage), asyncExport)
	f.do.saves(f.Cure, "if the server did not wait for its disk")
	f.Risk = asyncRisk
}

func moved(t diagnose.Transfer) string { return transferWords(t.Bytes, t.Rate, t.Size, t.InFlight) }

func readingOrWriting(writes bool) string {
	if writes {
		return "writing"
	}
	return "reading"
}

func sizeOption(writes bool) string {
	if writes {
		return "wsize"
	}
	return "rsize"
}

func (f *Finding) smallIO(e diagnose.SmallIO) {
	option := sizeOption(e.Writes)
	f.Title = fmt.Sprintf("%s %s in small pieces costs %s", upperFirst(readingOrWriting(e.Writes)), f.where(), f.cost())
	f.Seen = "The client moved " + moved(e.Transfer)
	switch f.Variant {
	case diagnose.Capped:
		f.Seen += ". It went through each file in order, and no request was larger than " + units.Plural(e.Largest, "byte")
		f.Likely = "The mount option " + option + ", or the server, limits requests to that size"
		f.do.say("Remove "+option+" from the mount options, then unmount and mount again. The client then takes the largest size that the server allows",
			"If the mount has no "+option+", ask the server's admin to raise that size (on Linux, /proc/fs/nfsd/max_block_size, while the service is stopped)")
		f.do.saves(f.Cure, "with requests of 1 MB. They need fewer round trips, but the data itself takes as long")
	case diagnose.Direct:
		f.Seen += ". It went through each file in order, and waited for one piece before it asked for the next"
		f.Likely = "The program bypasses the client's cache with O_DIRECT, or read-ahead is turned off"
		f.do.say("Have the program read without O_DIRECT, or ask for 1 MB at a time (dd bs=1M)")
		f.do.saves(f.Cure, "with requests of 1 MB")
	default:
		f.Seen += ". The requests jumped about in the file"
		f.Likely = "A database or a mapped file is used at random places, so the client cannot join requests or send them ahead"
		f.do.say("Have the program send larger requests, or several at once", "Or give it a larger cache of its own, such as a database's buffer pool")
		f.do.saves(f.Cure, fmt.Sprintf("with %d requests at a time", diagnose.Jobs))
	}
}

func (f *Finding) readAhead(e diagnose.ReadAhead) {
	f.Title = fmt.Sprintf("Reading %s with too little read-ahead costs %s", f.where(), f.cost())
	f.Seen = fmt.Sprintf("The client read %s. So it asks for only %s at once, and then waits a round trip of %s for it",
		moved(e.Transfer), units.Bytes(uint64(e.InFlight*float64(e.Size))), units.Duration(e.RoundTrip))
	const direct = "If the program uses O_DIRECT, there is no read-ahead at all"
	f.Likely = "The client fetches too little ahead of the program. Its setting read_ahead_kb decides that, and is 128 by default. " + direct
	where, device := "On the client, as root, with the mount point in place of DIR", "$(mountpoint -d DIR)"
	if m := f.Mount; m != nil && m.Own.ReadAheadKB != nil {
		where, device = "On the client, as root", safe.Shell(m.Own.Device)
		f.Likely = fmt.Sprintf("The setting read_ahead_kb of %s is %d", m.Dir, *m.Own.ReadAheadKB)
		if uint64(*m.Own.ReadAheadKB) >= e.ReadAheadKB {
			f.Likely += ", which is enough. So the program reads with O_DIRECT, or has told the kernel not to read ahead"
			f.do.say("Have the program read without O_DIRECT, or send several requests at once")
			return
		}
		f.Likely += ", which is too little for this round trip. " + direct
	}
	f.do.command(where, fmt.Sprintf("echo %d > /sys/class/bdi/%s/read_ahead_kb", e.ReadAheadKB, device))
	f.do.saves(f.Cure, withGigabits)
	f.Risk = "A program that reads only a part of each file then fetches more than it needs"
}

func (f *Finding) linkFull(e diagnose.LinkFull) {
	f.Title = fmt.Sprintf("The network is full at %s, so %s %s costs %s", units.BitRate(e.Bits), readingOrWriting(e.Writes), f.where(), f.cost())
	f.Seen = fmt.Sprintf("The client moved %s. The rate never rose, while packets queued so that a round trip took %s in place of %s",
		moved(e.Transfer), units.Duration(e.Loaded), units.Duration(e.RoundTrip))
	f.Likely = fmt.Sprintf("Something on the way from %s to %s carries no more than that: a link, a rate limit, or a host that cannot keep up", address(e.Sender), address(e.Receiver))
	f.do.say("Check the speed of each link (ethtool) and any rate limit (tc qdisc), and ask for a faster path",
		"If the limit is for each connection, "+newConnection+" with the option nconnect=4")
	f.do.saves(f.Cure, "at twice the rate")
}

func (f *Finding) tcpWindow(e diagnose.TCPWindow) {
	sender, receiver := address(e.Sender), address(e.Receiver)
	f.Title = fmt.Sprintf("%s %s through a small TCP window costs %s", upperFirst(readingOrWriting(e.Writes)), f.where(), f.cost())
	f.Seen = fmt.Sprintf("The client moved %s. %s sends only %s, and then waits a round trip of %s for the acknowledgement",
		moved(e.Transfer), sender, units.Bytes(e.Flight), units.Duration(e.RoundTrip))
	f.Likely = "The TCP receive buffer on " + receiver + " is too small for this round trip"
	const asRoot = ", as root"
	receiving, sending := fmt.Sprintf("sysctl -w net.ipv4.tcp_rmem='4096 131072 %d'", e.BufferBytes()), fmt.Sprintf("sysctl -w net.ipv4.tcp_wmem='4096 16384 %d'", e.BufferBytes())
	switch f.Variant {
	case diagnose.ReceiverWindow:
		f.Seen += fmt.Sprintf(". %s says that it has room for %s", receiver, units.Bytes(e.Window))
		f.do.command("On "+receiver+asRoot, receiving)
	case diagnose.SenderBuffer:
		f.Seen += fmt.Sprintf(", though %s says that it has room for %s", receiver, units.Bytes(e.Window))
		f.Likely = "The TCP send buffer on " + sender + " is too small for this round trip"
		f.do.command("On "+sender+asRoot, sending)
	default:
		f.Seen += ". The capture lacks the start of the connection, so it does not show how much room " + receiver + " has"
		f.do.command("On "+receiver+asRoot, receiving)
		f.do.command("On "+sender+asRoot, sending)
	}
	f.do.say("Then " + newConnection)
	f.do.saves(f.Cure, withGigabits)
	f.Risk = "Every TCP connection of that host may then use more memory"
}

func (f *Finding) shutWindow(e diagnose.ShutWindow) {
	who, check := "server", "whether its processors (top) or its disks (iostat -x 1) are busy. If they are not, give it "+moreThreads
	if e.Host == f.Client.Addr {
		who, check = "client", "whether its processors are busy (top) or its memory is short (free), and that net.ipv4.tcp_rmem has not been lowered"
	}
	f.Title = fmt.Sprintf("The %s takes in data too slowly, which costs %s", who, f.cost())
	f.Seen = fmt.Sprintf("%s said that it had no room for more data (a TCP zero window) during %s, which took %s", address(e.Host), units.Plural(f.Calls, "call"), each(f.Calls, e.Mean))
	f.Likely = "The " + who + " does not keep up with the data that arrives. The network is not the limit"
	f.do.say("On " + address(e.Host) + ", check " + check)
}

func (f *Finding) slotLimit(e diagnose.SlotLimit) {
	f.Title = fmt.Sprintf("A limit of %s at a time costs %s", units.Plural(e.Slots, "call"), f.cost())
	if f.Variant == diagnose.FixedNumber {
		f.Seen = fmt.Sprintf("About %d files were in use at once, but the client kept only %d calls under way, and each needs a round trip of %s", e.Streams, e.Slots, units.Duration(e.RoundTrip))
		f.Likely = "The client's setting sunrpc.tcp_max_slot_table_entries allows no more, or the program has only so many threads"
		f.do.command("On the client, as root", fmt.Sprint("sysctl -w sunrpc.tcp_max_slot_table_entries=", linux.RPCSlots))
		f.do.say("Then "+newConnection, "If it had that value already, give the program more threads")
	} else {
		f.Seen = fmt.Sprintf("The client's NFSv4 session has %s, and each carries one call at a time. %s took the last free one, and each needs a round trip of %s",
			units.Plural(e.Slots, "slot"), units.Plural(f.Calls, "call"), units.Duration(e.RoundTrip))
		f.Likely = "Further calls wait inside the client for a free slot, where the capture cannot see them"
		f.do.command("On the client, as root",
			fmt.Sprintf("echo %d > /sys/module/nfs/parameters/max_session_slots", e.MoreSlots()))
		f.do.say("Then "+newConnection, "If that changes nothing, the limit is the server's, so ask its admin for more slots in each session")
	}
	f.do.saves(f.Cure, "with twice as many calls at a time")
	f.Risk = "This client can then put more load on the server"
}

func (f *Finding) delayedACK(e diagnose.DelayedACK) {
	f.Title = fmt.Sprintf("Pauses for delayed TCP acknowledgements inside %s cost %s", f.Variant, f.cost())
	f.Seen = fmt.Sprintf("During %s, %s stopped in the middle of a message for %s on average, and went on only when an acknowledgement came",
		units.Plural(f.Calls, "call"), address(e.Sender), units.Duration(e.Pause))
	f.Likely = "The sender holds a small piece back until the one before is acknowledged (Nagle's algorithm), while the receiver holds its acknowledgement back"
	f.do.say("Ask for the socket option TCP_NODELAY in the NFS software on " + address(e.Sender) + ", or in the proxy or tunnel that sends for it")
	f.do.saves(f.Cure, "")
}
