//go:build peers

package bench

/*
#cgo LDFLAGS: -lyuv -lxxhash
#include <libyuv/convert_from_argb.h>
#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h> // Makes XXH3_64bits choose the best instructions of this CPU.
#endif

static uint64_t xxh3(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/gofilter/gofilter/frame"
)

const missingPeers = ""

func libyuvPeers() []peer {
	return []peer{plainPeer("libyuv", func(frames frameSet) error {
		src, luma, chroma := frames[0].Plane(0), frames[1].Plane(0), frames[1].Plane(1)
		if C.ARGBToNV12(start(src), C.int(src.Stride), start(luma), C.int(luma.Stride),
			start(chroma), C.int(chroma.Stride), C.int(luma.RowBytes), C.int(luma.Rows)) != 0 {
			return errors.New("ARGBToNV12 failed")
		}
		return nil
	})}
}

func xxhashPeers() []peer {
	return []peer{plainPeer("XXH3", func(frames frameSet) error {
		pixels := frames[0].Plane(0)
		C.xxh3(unsafe.Pointer(start(pixels)), C.size_t(pixels.RowBytes*pixels.Rows))
		return nil
	})}
}

func start(plane frame.Plane) *C.uint8_t { return (*C.uint8_t)(&plane.Row(0)[0]) }
