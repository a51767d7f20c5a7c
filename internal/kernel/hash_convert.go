package kernel

// #include "launch_args.h"
import "C"

import (
	"image"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

// HashConvert is a Hash and a Convert of the same source, which it reads from memory once. Bands must
// hold whole rows of chroma.
type HashConvert struct {
	Hash    Hash
	Convert Convert
	// Needed, if set, is asked on the CPU once a band has been hashed, and spares its conversion by
	// returning false. The GPU converts every band.
	Needed func(band int) bool
}

// Units counts bands.
func (j HashConvert) Units() int { return j.Hash.Units() }

// Run implements Job. A band is still in the cache when it is converted.
func (j HashConvert) Run(tier Tier, from, to int) {
	chromaRows := shiftRoundingUp(j.Hash.bandRows(), j.Convert.Dst.ChromaShiftY)
	for band := from; band < to; band++ {
		j.Hash.Run(tier, band, band+1)
		if j.Needed == nil || j.Needed(band) {
			j.Convert.Run(tier, band*chromaRows, min((band+1)*chromaRows, j.Convert.Units()))
		}
	}
}

// Launches implements DeviceJob. One kernel does both for 32-bit pixels to 4:2:0 in whole, aligned
// tiles, which the usual sizes are.
func (j HashConvert) Launches() []cuda.Launch {
	dst, args := j.Convert.Dst, j.Convert.launchArgs()
	tile := image.Pt(C.CONVERT_TILE_PIXELS, C.CONVERT_TILE_ROWS)
	if args.pixel_bytes != 4 || dst.ChromaShiftY != 1 ||
		dst.Width%tile.X != 0 || dst.Height%tile.Y != 0 || j.Hash.bandRows()%tile.Y != 0 ||
		!j.Convert.Src.alignedTo(vectorBytes) || !dst.alignedTo(vectorBytes) {
		return append(j.Hash.Launches(), j.Convert.Launches()...)
	}
	list := launchList{ptx: HashConvertPTX, args: cuda.Bytes(args)}
	list.add("hash_convert"+dst.sampleSuffix(), dst.blocks(), tile.Div(2), cuda.Bytes(j.Hash.args()))
	return list.launches
}
