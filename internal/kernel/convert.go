package kernel

// #include "jobs.h"
import "C"
import "image"

// Convert turns packed RGB into YUV. Dst is 4:2:0, planar or interleaved, or planar 4:4:4, with 8 or
// 10 bits. Src has Dst's size, and Weights were made for Dst's depth.
type Convert struct {
	Src     Plane
	Dst     Image
	Weights Weights
}

// Units counts rows of chroma.
func (j Convert) Units() int { return j.Dst.ChromaHeight() }

// Run implements Job.
func (j Convert) Run(tier Tier, from, to int) { run(tier, C.JOB_convert, j.args(), from, to) }

func (j Convert) args() C.ConvertArgs {
	return C.ConvertArgs{src: j.Src.args(), dst: j.Dst.args(), weights: j.Weights.c}
}

// Launches implements DeviceJob.
func (j Convert) Launches() []Launch {
	return j.launches("convert", j.args(), j.Src.alignedTo(vectorBytes))
}

// TextureLaunches is Launches for a Src whose Address is a texture object, point-sampled and read as
// integers. Its texels are four 8-bit channels for the 32-bit orders, and otherwise one channel.
func (j Convert) TextureLaunches() []Launch {
	args := j.args()
	args.texel_channels = 1
	if args.weights.masks[0] == 0xFF {
		args.texel_channels = 4
	}
	return j.launches("convert_texture", args, true)
}

func (j Convert) launches(entry string, args C.ConvertArgs, sourceIsAligned bool) []Launch {
	list := newLaunchList(ConvertPTX, args)
	var tiled image.Rectangle
	if sourceIsAligned && j.Dst.alignedTo(vectorBytes) {
		tile := image.Pt(C.CONVERT_TILE_PIXELS>>j.Dst.ChromaShiftX, C.CONVERT_TILE_ROWS>>j.Dst.ChromaShiftY)
		tiled = wholeTiles(j.Dst.wholeBlocks(), tile)
		subsampling := [...]string{"_444", "_420"}[j.Dst.ChromaShiftX]
		list.add(entry+subsampling+j.Dst.sampleSuffix(), tiled, tile)
	}
	list.addMargins("convert_scalar", j.Dst.blocks(), tiled)
	return list.launches
}
