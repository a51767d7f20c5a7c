// Package xserver asks an X server whether its screen can be captured.
package xserver

/*
#cgo CFLAGS: -Wall
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "xserver.h"
*/
import "C"

import "unsafe"

// IsRootless reports whether a display has only windows, and no picture of its whole screen. That is so for the
// Xwayland of a Wayland desktop, but not for one that runs in a window. An empty name stands for $DISPLAY.
//
// It reports false if it cannot connect, and blocks while the server is frozen.
func IsRootless(display string) bool {
	name := C.CString(display)
	defer C.free(unsafe.Pointer(name))
	return bool(C.gf_is_rootless(name))
}
