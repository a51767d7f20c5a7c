package av

// #include "av.h"
import "C"

// libav allocates each packet afresh. glibc gives free memory back to the system once that is twice the largest
// block that it has ever unmapped. A few raw frames are more, and each would then be faulted in again, which costs
// three times as much as reading it.

const (
	// largePacket is the size from which that matters, and packetsInFlight how many a job may free at once.
	largePacket     = 256 << 10
	packetsInFlight = 4
	// glibc learns nothing from a block of 32 MiB.
	largestLesson = 31 << 20
)

// heapKeeper raises that limit by freeing a block that it has never touched.
type heapKeeper struct{ taught int }

func (k *heapKeeper) note(packet Packet) {
	if size := min(packet.Size()*packetsInFlight, largestLesson); packet.Size() >= largePacket && size > k.taught+k.taught/4 {
		k.taught = size
		C.av_free(C.av_malloc(C.size_t(size)))
	}
}
