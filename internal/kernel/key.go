package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
)

// KeySettings say which colour becomes transparent. U and V are 8-bit codes at any depth.
type KeySettings struct {
	U, V              uint8
	Similarity, Blend float64
}

// Key computes alpha from the distance of Src's chroma to a colour. Src has 8 to 16 bits; if it has
// alpha, which is low-aligned, the smaller alpha wins. Dst is planar and low-aligned, with Src's size,
// depth and subsampling. Key writes Dst.A, and Dst.U and Dst.V only if Src is interleaved.
type Key struct {
	Src, Dst Image
	Settings KeySettings
}

// Units counts rows of chroma.
func (j Key) Units() int { return j.Src.ChromaHeight() }

// Run implements Job.
func (j Key) Run(tier Tier, from, to int) { run(tier, C.JOB_key, j.args(), from, to) }

func (j Key) args() C.KeyArgs {
	return C.KeyArgs{src: j.Src.args(), dst: j.Dst.args(), key: j.Settings.args(j.Src.Depth)}
}

// A blend up to this gives a hard edge.
const hardBlend = 0.0001

func (s KeySettings) args(depth int) C.KeyParams {
	opaque := float64(maxSample(depth))
	key := C.KeyParams{u: C.float(int(s.U) << (depth - 8)), v: C.float(int(s.V) << (depth - 8))}
	if s.Blend > hardBlend {
		key.similarity, key.gain = C.float(s.Similarity), C.float(opaque/s.Blend)
	} else {
		// A ramp so steep that it rises within one float and is at its top at the similarity. Floats
		// near 0 are too close together for any gain.
		start := min(math.Nextafter32(float32(s.Similarity), -1), float32(s.Similarity)-0x1p-60)
		key.similarity, key.gain = C.float(start), 0x1p100
	}
	for taps := 1; taps < len(key.scale); taps++ {
		key.scale[taps] = C.float(1 / (float64(taps) * math.Sqrt2 * opaque))
	}
	return key
}

// Launches implements DeviceJob.
func (j Key) Launches() []Launch {
	list := newLaunchList(KeyPTX, j.args())
	var tiled image.Rectangle
	if j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) && j.Dst.A.alignedTo(vectorBytes) {
		// The vectorised kernel stops at the bottom of its region within a tile.
		tiled = wholeTiles(j.Src.wholeBlocks(), rowTile)
		list.add("key"+j.Src.sampleSuffix(), tiled, image.Pt(C.TILE_BLOCKS, C.KEY_TILE_ROWS))
	}
	list.addMargins("key_scalar", j.Src.blocks(), tiled)
	return list.launches
}
