package bench

/*
#include <stdint.h>
#include <string.h>

typedef uint64_t Quarter __attribute__((vector_size(16)));

// Reads the whole cache lines of some memory, and returns a value that depends on them all.
static uint64_t gf_read_memory(uintptr_t address, size_t size) {
    Quarter sum = {0}, line[4];
    for (size_t at = 0; at + sizeof line <= size; at += sizeof line) {
        memcpy(line, (const void *)(address + at), sizeof line);
        sum ^= (line[0] ^ line[1]) ^ (line[2] ^ line[3]);
    }
    return sum[0] ^ sum[1];
}
*/
import "C"

// readLoop shows how fast one thread can read memory.
var readLoop = plainPeer("read loop", func(frames frameSet) error {
	pixels := frames[0].Plane(0)
	C.gf_read_memory(C.uintptr_t(pixels.Address), C.size_t(pixels.RowBytes*pixels.Rows))
	return nil
})
