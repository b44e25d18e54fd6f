package event

// Losses counts what the model could not read, or gave up to stay within its limits.
type Losses struct {
	FoldedFiles  uint64 // cold files that were folded into their directories
	DecidedEarly uint64 // calls released without full hindsight, because too many were held back
	RefusedNames uint64 // names that made a cycle, or passed the limit on depth or links
	HostOverflow uint64 // calls of the hosts past the limit, which share one nameless host
	Undecoded    uint64 // calls whose arguments or results were cut or malformed
	UnknownOps   uint64 // those of them that have an unknown NFSv4 operation
	MaxFiles     int    // the limit behind FoldedFiles
}
