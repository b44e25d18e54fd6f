package event

// Cause is why a client sent a WRITE, COMMIT or GETATTR.
type Cause uint8

// The causes. docs/reading-the-report.md defines them.
const (
	NoCause Cause = iota
	Close
	Sync
	Background
	Expired
	Open
	Uncached
	Causes // how many there are
)

var causeNames = [Causes]string{"", "close", "sync", "background", "expired", "open", "uncached"}

func (c Cause) String() string { return causeNames[c] }
