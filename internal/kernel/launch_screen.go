package kernel

// #include "screen_args.h"
import "C"

import (
	"image"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

// tileLaunch gives each tile of a picture's blocks to one CUDA block.
func tileLaunch(entry string, args []byte, picture Image) []cuda.Launch {
	tiles := countOf(picture.blocks().Size(), image.Pt(C.SCREEN_TILE_WIDTH, C.SCREEN_TILE_HEIGHT))
	return []cuda.Launch{{PTX: ScreenPTX, Entry: entry, Block: threadBlock, Grid: tiles, Arguments: [][]byte{args}}}
}

// Launches implements DeviceJob.
func (j Screen) Launches() []cuda.Launch { return tileLaunch("screen", cuda.Bytes(j.args()), j.Src) }

// Launches implements DeviceJob.
func (j ScreenOverlay) Launches() []cuda.Launch {
	return tileLaunch("screen_overlay", cuda.Bytes(j.args()), j.Main)
}

// Launches implements DeviceJob.
func (j Patches) Launches() []cuda.Launch {
	list := launchList{ptx: ScreenPTX, args: cuda.Bytes(j.args())}
	list.add("patches", image.Rect(0, 0, j.Grid.Columns, j.Grid.Rows), oneBlock)
	return list.launches
}

// Launches implements DeviceJob.
func (j Matte) Launches() []cuda.Launch {
	list := launchList{ptx: ScreenPTX, args: cuda.Bytes(j.args())}
	list.add("matte", image.Rect(0, 0, j.Width, j.Height), oneBlock)
	return list.launches
}
