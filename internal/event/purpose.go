package event

// Step is what a call was for: what the application was doing when it waited.
// The model decides it once, and every table and lane goes by it.
type Step uint8

// The steps. Their names are keys in JSON.
const (
	StepOther Step = iota
	StepCreate
	StepFlushAtClose
	StepSyncWrite
	StepWriteback // nobody waits for it
	StepSetTimes
	StepSetAttributes
	StepList
	StepRevalidate
	StepLookUp
	StepCheckAccess
	StepRead
	StepOpenClose
	StepRemove
	StepRename
	StepLock
	StepDelegation // its recall or return, which is part of no run
	StepReconnect  // an Outage in which there was no connection, or the server refused one
	StepOutage     // any other Outage; no call has either
	StepRecover    // getting NFSv4 state back
	StepCopy       // a COPY or a CLONE, whose data stays on the server
	Steps          // how many there are
)

var stepNames = [Steps]string{
	"other", "create", "flush at close", "synchronous write", "background write", "set times", "set attributes",
	"list", "revalidate", "look up", "check access", "read", "open and close", "remove", "rename",
	"wait for a lock", "delegation", "reconnect", "outage", "state recovery", "copy on the server",
}

func (s Step) String() string { return stepNames[s] }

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
	Invalidated
	Causes // how many there are
)

var causeNames = [Causes]string{"", "close", "sync", "background", "expired", "open", "uncached", "invalidated"}

func (c Cause) String() string { return causeNames[c] }
