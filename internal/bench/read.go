package bench

// #include "read.h"
import "C"

// readLoop shows how fast one thread can read memory.
var readLoop = plainPeer("read loop", func(frames frameSet) error {
	pixels := frames[0].Plane(0)
	C.gf_read_memory(C.uintptr_t(pixels.Address), C.size_t(pixels.RowBytes*pixels.Rows))
	return nil
})
