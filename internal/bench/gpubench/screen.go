package gpubench

import (
	"image"
	"unsafe"

	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// screening leaves out the model, which is the host's. The kernels take no shortcuts, so the values of the
// cells do not matter.
func screening(a *arena) []cuda.Launch {
	model := screen.New(screen.Picture{Width: a.size.X, Height: a.size.Y, Encoding: kernel.Encoding{Matrix: kernel.BT709}},
		screen.Controls{White: 1, Despill: 1, Keep: image.Rectangle{Max: a.size}})
	settings, top := model.Settings(), a.image(&a.sources, nv12)
	settings.Cells = a.take(&a.sources, settings.Grid.Count()*int(unsafe.Sizeof(kernel.ScreenCell{})), 1).Address
	thumbnail := a.take(&a.results, model.PatchGrid().Count()*int(unsafe.Sizeof(kernel.Patch{})), 1)
	return append(
		kernel.Patches{Src: top, Grid: model.PatchGrid(), Dst: thumbnail.Address}.Launches(),
		kernel.ScreenOverlay{Main: a.image(&a.sources, yuv420p), Top: top, Dst: a.image(&a.results, yuv420p), Settings: settings}.Launches()...,
	)
}
