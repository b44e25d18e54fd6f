package model

// Stats counts what the engine gave up to stay within its limits.
type Stats struct {
	FoldedFiles  uint64 // cold files folded into their directories
	DecidedEarly uint64 // calls released without full hindsight, because too many were held back
	RefusedNames uint64 // names ignored: they made a cycle, or passed the limit on depth or links
	HostOverflow uint64 // calls of hosts past MaxHosts, which share one nameless host
	Undecoded    uint64 // calls whose arguments or results were cut or malformed
	UnknownOps   uint64 // those of them that are compounds with an operation that is not known
	MaxFiles     int    // the limit behind FoldedFiles
}
