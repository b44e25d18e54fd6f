package capture

import (
	"fmt"
	"runtime/debug"
)

// Guard runs read, which takes packets from the named input. A mapped file that is
// cut or becomes unreadable meanwhile would crash the program; Guard returns an error.
func Guard(name string, read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("%s: the file was cut, or its disk failed, while it was being read", name)
		default:
			panic(cause)
		}
	}()
	return read()
}
