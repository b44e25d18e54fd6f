package decode

import (
	"slices"
	"strconv"
)

// Proc identifies a procedure of one version of one program, or an operation of
// NFSv4. Zero means that the call was too short to tell. Other values may differ
// between releases, so store the String. Programs that this package does not name
// share their codes, as do versions from 127 up and procedures from 1,048,575 up.
type Proc uint32

// A Proc holds, from the top: a bit for NFSv4's operations, one more than
// the program's index, the version and the procedure.
const (
	procOperation    = 1 << 31
	procProgramShift = 27
	procVersionShift = 20
	procMaxVersion   = 1<<(procProgramShift-procVersionShift) - 1
	procMaxNumber    = 1<<procVersionShift - 1
)

func (h *Header) proc() Proc {
	return Proc((h.Program.index()+1)<<procProgramShift |
		min(h.Version, procMaxVersion)<<procVersionShift |
		min(h.Procedure, procMaxNumber))
}

// operation returns the code of an operation in the COMPOUND p.
func (p Proc) operation(number uint32) Proc {
	return procOperation | p&^procMaxNumber | Proc(min(number, procMaxNumber))
}

func (p Proc) number() uint32 { return uint32(p) & procMaxNumber }

// IsOperation reports whether p is an operation inside an NFSv4 COMPOUND, and not an RPC procedure.
func (p Proc) IsOperation() bool { return p&procOperation != 0 }

// ProcNames lists the names that String gives to known procedures and operations, NFSv3's first.
func ProcNames() []string {
	var names []string
	add := func(name string) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	add(nullProcedure.name)
	for i := range programs {
		for _, version := range []int{3, 4, 2, 1} { // The commonest comes first.
			for _, known := range programs[i].versions[version] {
				add(known.name)
			}
		}
	}
	for _, known := range slices.Concat(operations, []operation{illegalOperation}, callbacks) {
		add(known.name)
	}
	return append(names, Proc(0).String())
}

// String returns the name, such as "GETATTR", or else "PROC_23" or "OP_99".
func (p Proc) String() string {
	if p == 0 {
		return "UNKNOWN"
	}
	program := uint32(p&^procOperation>>procProgramShift) - 1
	version := uint32(p>>procVersionShift) & procMaxVersion
	number := p.number()
	if p.IsOperation() {
		if how := findOperation(program == callbackProgram, number); how != nil {
			return how.name
		}
		return "OP_" + strconv.FormatUint(uint64(number), 10)
	}
	if name := findProcedure(program, version, number).name; name != "" {
		return name
	}
	return "PROC_" + strconv.FormatUint(uint64(number), 10)
}
