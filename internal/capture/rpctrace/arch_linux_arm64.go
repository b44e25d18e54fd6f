package rpctrace

// These are members of pt_regs. The first is -1 if the thread came in by a fault.
const (
	syscallRegister                = "syscallno"
	argumentRegister, argumentPast = "regs", 2 * 8
	modeRegister                   = "pstate"
)

// is32Bit looks for PSR_MODE32_BIT (arch/arm64/include/uapi/asm/ptrace.h).
func is32Bit(mode uint32) bool { return mode&0x10 != 0 }

// olderSyscalls is empty, since arm64 has only the newer forms.
var olderSyscalls map[string][]int32
