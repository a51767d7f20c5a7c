package kernel

// #include "launch_args.h"
import "C"

import (
	"image"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

// Launches implements DeviceJob.
func (j Convert) Launches() []cuda.Launch {
	return j.launches("convert", j.launchArgs(), j.Src.alignedTo(vectorBytes))
}

// TextureLaunches is Launches for a Src whose Address is a texture object, point-sampled and read as
// integers. Its texels are four 8-bit channels for the 32-bit orders, and otherwise one channel.
func (j Convert) TextureLaunches() []cuda.Launch {
	args := j.launchArgs()
	args.texture, args.texel_channels = 1, 1
	if j.Weights.c.fields == C.FIELDS_8888 {
		args.texel_channels = 4
	}
	return j.launches("convert_texture", args, true)
}

func (j Convert) launches(wideEntry string, args C.ConvertLaunchArgs, sourceIsAligned bool) []cuda.Launch {
	list := launchList{ptx: ConvertPTX, args: cuda.Bytes(args)}
	var wide image.Rectangle
	if sourceIsAligned && j.Dst.alignedTo(vectorBytes) {
		tile := image.Pt(C.CONVERT_TILE_PIXELS>>j.Dst.ChromaShiftX, C.CONVERT_TILE_ROWS>>j.Dst.ChromaShiftY)
		wide = wholeTiles(j.Dst.wholeBlocks(), tile)
		subsampling := [...]string{"_444", "_420"}[j.Dst.ChromaShiftX]
		list.add(wideEntry+subsampling+j.Dst.sampleSuffix(), wide, tile)
	}
	list.addMargins("convert_narrow", j.Dst.blocks(), wide)
	return list.launches
}

// fieldPlaces says where pixel_channel finds each channel.
type fieldPlaces struct {
	pixelBytes, lift C.int32_t
	shifts, masks    [4]C.uint32_t
}

var placesOfFields = [...]fieldPlaces{
	C.FIELDS_8888:   {4, 0, [4]C.uint32_t{0, 8, 16, 24}, [4]C.uint32_t{0xFF, 0xFF, 0xFF, 0xFF}},
	C.FIELDS_101010: {4, 0, [4]C.uint32_t{0, 10, 20}, [4]C.uint32_t{0x3FF, 0x3FF, 0x3FF}},
	C.FIELDS_565:    {2, 3, [4]C.uint32_t{0, 6, 11}, [4]C.uint32_t{0xF8, 0xFC, 0xF8}},
}

func (j Convert) launchArgs() C.ConvertLaunchArgs {
	weights := j.Weights.c
	places := placesOfFields[weights.fields]
	args := C.ConvertLaunchArgs{
		src: j.Src.args(), dst: j.Dst.args(),
		y_bias: weights.y.bias, u_bias: weights.u.bias, v_bias: weights.v.bias, shift: weights.shift,
		pixel_bytes: places.pixelBytes, lift: places.lift,
	}
	first := 0
	if weights.y.coefficient[0] == 0 {
		first = 1 // the unused byte comes first
	}
	for i := range args.channels {
		channel := first + i
		args.channels[i] = C.RgbChannel{
			shift: places.shifts[channel], mask: places.masks[channel],
			y: C.int32_t(weights.y.coefficient[channel]),
			u: C.int32_t(weights.u.coefficient[channel]),
			v: C.int32_t(weights.v.coefficient[channel]),
		}
	}
	return args
}
