package decode

// The versions of the portmapper (RFC 1833).
var (
	portmap2 = portmapper("SET UNSET GETPORT DUMP CALLIT")
	rpcbind3 = portmapper("SET UNSET GETADDR DUMP CALLIT GETTIME UADDR2TADDR TADDR2UADDR")
	rpcbind4 = portmapper("SET UNSET GETADDR DUMP BCAST GETTIME UADDR2TADDR TADDR2UADDR GETVERSADDR INDIRECT GETADDRLIST GETSTAT")
)

// portmapper makes a table in which only the look-up is read.
func portmapper(names string) []procedure {
	const getPort = 3
	table := named(KindSession, nil, names)
	table[getPort].args, table[getPort].results = getPortArgs, getPortResults
	return table
}

// getPortArgs notes whether the call asks for a program that a mount needs.
func getPortArgs(c *cursor, op *Op) {
	program := Program(c.uint32())
	op.ofNFS = program == NFS || program == Mount
}

// getPortResults takes a port of 0, or an address of that length, for PROG_UNAVAIL.
func getPortResults(c *cursor, op *Op) {
	if !op.ofNFS {
		return
	}
	if port := c.uint32(); c.err != nil {
		op.Status = Unknown
	} else if port == 0 {
		op.Status = progUnavail
	}
}
