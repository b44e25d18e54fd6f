package report

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

func (f *Finding) slowStorage(e diagnose.SlowStorage) {
	f.brief = true
	f.Title = "Waiting for the server's storage costs " + f.cost()
	f.Seen = fmt.Sprintf("%s that must reach the disk typically take the server %s", units.Plural(f.Calls, "call"), units.Duration(e.Disk))
	if e.QuickCalls > 0 {
		f.Seen += ", and others " + units.Duration(e.Quick)
	}
	f.Likely = "The export is sync, and its storage is slow to make a change stable"
	f.Do = "Give the server a protected write cache or a fast log device, or export with async" + f.saving("That")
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
	call, option := "READ", sizeOption(e.Writes)
	if e.Writes {
		call = "WRITE"
	}
	f.Title = fmt.Sprintf("Small %ss cost %s in %s", call, f.cost(), f.where())
	f.Seen, f.Risk = moved(e.Transfer), "None"
	switch f.Variant {
	case diagnose.Capped:
		f.Seen += ", in order. None was larger than " + units.Bytes(e.Largest)
		f.Likely = "The mount's " + option + ", or the server's limit, cuts the requests to that size"
		f.Do = "Drop " + option + " from the mount options, so that the client takes the most that the server allows (on Linux, /proc/fs/nfsd/max_block_size)" + f.saving("That")
	case diagnose.Direct:
		f.Seen += ", in order, each waiting for the one before on its file"
		f.Likely = "The program bypasses the cache with O_DIRECT, or read-ahead is off"
		f.Do = "Read through the cache, or ask for 1 MB at a time" + f.saving("That")
	default:
		f.Seen += ", at offsets that jump about"
		f.Likely = "A database or a mapped file is used at random, so the client cannot gather requests or send them ahead"
		f.Do = "Have the program send larger requests or several at once, or cache more of the file" + f.saving(fmt.Sprint("Sending ", diagnose.Jobs, " at a time"))
	}
}

func (f *Finding) readAhead(e diagnose.ReadAhead) {
	f.Title = fmt.Sprintf("Too little read-ahead costs %s in %s", f.cost(), f.where())
	f.Seen = fmt.Sprintf("%s. Only %s is on its way in each round trip of %s",
		moved(e.Transfer), units.Bytes(uint64(e.InFlight*float64(e.Size))), units.Duration(e.RoundTrip))
	f.Likely = "The mount's read_ahead_kb is small: Linux's default is 128. With O_DIRECT there is no read-ahead at all"
	f.Risk = "A program that reads only a part of each file fetches more than it needs"
	device := "$(mountpoint -d MOUNT)"
	if m := f.Mount; m != nil && m.Own.ReadAheadKB != nil {
		device, f.Likely = safe.Shell(m.Own.Device), fmt.Sprintf("The read_ahead_kb of %s is %d", m.Dir, *m.Own.ReadAheadKB)
		if uint64(*m.Own.ReadAheadKB) >= e.ReadAheadKB {
			f.Likely += ", which is enough. So the program reads with O_DIRECT, or has told the kernel not to read ahead"
			f.Do, f.Risk = "Read through the cache, or have the program send several requests at once", "None"
			return
		}
		f.Likely += ", which is too little for this round trip. With O_DIRECT there is no read-ahead at all"
	}
	f.Do = fmt.Sprintf("On the client: echo %d > /sys/class/bdi/%s/read_ahead_kb", e.ReadAheadKB, device) + f.saving("On a path of 1 Gbit/s, that")
}

func (f *Finding) linkFull(e diagnose.LinkFull) {
	f.Title = fmt.Sprintf("The network is full at %s, and %s %s costs %s", units.BitRate(e.Bits), readingOrWriting(e.Writes), f.where(), f.cost())
	f.Seen = fmt.Sprintf("%s. The rate is flat, while the round trip swells from %s to %s", moved(e.Transfer), units.Duration(e.RoundTrip), units.Duration(e.Loaded))
	f.Likely = fmt.Sprintf("Data queues at the slowest point from %s to %s: a link, a rate limit, or a host that cannot keep up", address(e.Sender), address(e.Receiver))
	f.Do = "Use a faster path, or mount with nconnect=4 if the limit is on each connection (unmount all of the server's exports first, or it has no effect)" + f.saving("Twice the rate")
	f.Risk = "None"
}

func (f *Finding) tcpWindow(e diagnose.TCPWindow) {
	sender, receiver := address(e.Sender), address(e.Receiver)
	f.Title = fmt.Sprintf("A small TCP window slows %s %s, and costs %s", readingOrWriting(e.Writes), f.where(), f.cost())
	f.Seen = fmt.Sprintf("%s. TCP sends %s in each round trip of %s", moved(e.Transfer), units.Bytes(e.Flight), units.Duration(e.RoundTrip))
	f.Likely = "The receive buffer on " + receiver + " is too small for this round trip"
	f.Do = "On " + receiver + ", raise the last figure of net.ipv4.tcp_rmem, and mount again"
	switch f.Variant {
	case diagnose.ReceiverWindow:
		f.Seen += fmt.Sprintf(", and %s offers a window of %s", receiver, units.Bytes(e.Window))
	case diagnose.SenderBuffer:
		f.Seen += fmt.Sprintf(", though %s offers a window of %s", receiver, units.Bytes(e.Window))
		f.Likely = "The send buffer on " + sender + " is too small for this round trip"
		f.Do = "On " + sender + ", raise the last figure of net.ipv4.tcp_wmem, and mount again"
	default:
		f.Seen += ". The capture lacks the handshake, so the size of the window is unknown"
		f.Do += ". If it is large already, raise net.ipv4.tcp_wmem on " + sender
	}
	f.Do += f.saving("On a path of 1 Gbit/s, that")
	f.Risk = "Each connection may use more memory"
}

func (f *Finding) shutWindow(e diagnose.ShutWindow) {
	who, check := "server", "its nfsd threads, processors and storage"
	if e.Host == f.Client.Addr {
		who, check = "client", "its processors and free memory, and net.ipv4.tcp_rmem"
	}
	f.Title = fmt.Sprintf("The %s takes in data too slowly, which costs %s", who, f.cost())
	f.Seen = fmt.Sprintf("%s shut its TCP receive window during %s, which took %s on average", address(e.Host), units.Plural(f.Calls, "call"), units.Duration(e.Mean))
	f.Likely = "The " + who + " is not reading its socket fast enough. The network is not the limit"
	f.Do, f.Risk = "On "+address(e.Host)+", check "+check, "None"
}

func (f *Finding) slotLimit(e diagnose.SlotLimit) {
	f.Title = fmt.Sprintf("A limit of %s at a time costs %s", units.Plural(e.Slots, "call"), f.cost())
	f.Seen = fmt.Sprintf("%s found the last of the session's %d slots in use, across a round trip of %s", units.Plural(f.Calls, "call"), e.Slots, units.Duration(e.RoundTrip))
	f.Likely = "Further calls queue in the client, where the capture cannot see them"
	f.Do = "Raise max_session_slots in the client's nfs module and mount again, or raise the server's limit on slots"
	if f.Variant == diagnose.FixedNumber {
		f.Seen = fmt.Sprintf("About %d files take turns, with %d calls in flight across a round trip of %s", e.Streams, e.Slots, units.Duration(e.RoundTrip))
		f.Likely = "The client's table of RPC slots is full, or the program has only so many threads"
		f.Do = "Raise sunrpc.tcp_max_slot_table_entries on the client and mount again, or give the program more threads"
	}
	f.Do += f.saving("Twice as many")
	f.Risk = "One client can then put more load on the server"
}

func (f *Finding) delayedACK(e diagnose.DelayedACK) {
	f.Title = fmt.Sprintf("Pauses for delayed ACKs inside %s cost %s", f.Variant, f.cost())
	f.Seen = fmt.Sprintf("During %s, %s stopped within a message for %s on average, until a bare ACK came", units.Plural(f.Calls, "call"), address(e.Sender), units.Duration(e.Pause))
	f.Likely = "The sender holds a small piece back until the last is acknowledged (Nagle's algorithm), while the receiver holds its ACK back"
	f.Do = "Set TCP_NODELAY on the socket of " + address(e.Sender) + ", or of a proxy or tunnel that sends for it" + f.saving("That")
	f.Risk = "None"
}
