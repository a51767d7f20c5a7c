package av

/*
#include "filter.h"

static int first_wanting(const uintptr_t *sources, int count) {
    int i = 0;
    while (i < count && av_buffersrc_get_nb_failed_requests((AVFilterContext *)sources[i]) == 0) {
        i++;
    }
    return i;
}

typedef struct {
    int index, result;
} Received;

static Received receive_first(const uintptr_t *sinks, const uintptr_t *sources, int count, bool work, AVFrame *frame) {
    for (int i = 0; i < count; i++) {
        bool works = work && av_buffersrc_get_nb_failed_requests((AVFilterContext *)sources[i]) > 0;
        int result = av_buffersink_get_frame_flags((AVFilterContext *)sinks[i], frame,
                                                   works ? 0 : AV_BUFFERSINK_FLAG_NO_REQUEST);
        if (result != AVERROR(EAGAIN)) {
            return (Received){i, result};
        }
    }
    return (Received){count, AVERROR(EAGAIN)};
}
*/
import "C"

import "unsafe"

// A graph may have hundreds of ends, of which one at a time has work. A call into C for each would cost more than the frame.

// FilterEnd is the address of a source or a sink, in lists that C can read.
type FilterEnd uintptr

// End returns the node's address.
func (n FilterNode) End() FilterEnd { return FilterEnd(unsafe.Pointer(n.c)) }

func listOf(ends []FilterEnd) *C.uintptr_t {
	return (*C.uintptr_t)(unsafe.Pointer(unsafe.SliceData(ends)))
}

// FirstWanting returns the index of the first source of which WantsFrame is true, or else their number.
func FirstWanting(sources []FilterEnd) int {
	return int(C.first_wanting(listOf(sources), C.int(len(sources))))
}

// ReceiveFirst is Receive on each sink in turn, up to the first that does not return ErrAgain. With work, the graph
// runs for a sink if the source of the same index wants a frame.
func ReceiveFirst(sinks, sources []FilterEnd, frame Frame, work bool) (index int, err error) {
	received := C.receive_first(listOf(sinks), listOf(sources), C.int(len(sinks)), C.bool(work), frame.c)
	return int(received.index), check(received.result)
}
