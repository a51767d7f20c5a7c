package av

/*
#include "av.h"
#include <libavutil/cpu.h>
*/
import "C"

// These settings hold for all of libav in the process.

// SetCPUFlags changes the instruction sets that libav uses, as in "-avx2" or "0".
func SetCPUFlags(changes string) error {
	flags := C.uint(C.av_get_cpu_flags())
	err := Explain(func() error { return check(C.av_parse_cpu_caps(&flags, cString(changes))) })
	if err == nil {
		C.av_force_cpu_flags(C.int(flags))
	}
	return err
}

// SetCPUCount replaces the number of cores by which libav chooses its threads.
func SetCPUCount(count int) { C.av_cpu_force_count(C.int(count)) }

// SetMaxAllocation bounds each block of memory that libav takes.
func SetMaxAllocation(bytes int64) { C.av_max_alloc(C.size_t(bytes)) }
