// Package tcpdump has the one way of capturing that the program advises. docs/capturing.md gives the reasons.
package tcpdump

const (
	// Start takes whole packets from every interface, with a buffer of 256 MiB.
	Start = "tcpdump -i any -s 0 -B 262144"
	// ToFile saves all the traffic with one server.
	ToFile = "sudo " + Start + " -w nfs.pcap host SERVER"
	// ToPipe writes each packet of that traffic to standard output at once.
	ToPipe = "sudo " + Start + " -U -w - host SERVER"
)
