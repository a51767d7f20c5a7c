package gpubench

import (
	"errors"
	"image"
	"runtime"
	"unsafe"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// A modelledPlate is a picture of people before a screen, with the host's model of it.
type modelledPlate struct {
	plate *plates.Plate
	model *screen.Model
}

func newModelledPlate(size image.Point) (*modelledPlate, error) {
	plate, err := plates.Busy(size)
	if err != nil {
		return nil, err
	}
	picture := plate.Image()
	picture.Width, picture.Height = size.X, size.Y
	model := screen.New(plates.Keying(picture))
	model.Look(picture)
	runtime.KeepAlive(plate)
	return &modelledPlate{plate, model}, nil
}

// screening is the kernels alone. Their work depends on the picture, which is therefore no noise.
func screening(a *arena) []kernel.Launch {
	if a.plate == nil {
		var err error
		if a.plate, err = newModelledPlate(a.size); err != nil {
			a.err = errors.Join(a.err, err)
			return hashing(a)
		}
	}
	top, model := a.image(&a.results, yuv420p), a.plate.model
	for i, plane := range []kernel.Plane{top.Y, top.U, top.V} {
		samples, stride := a.plate.plate.Plane(i)
		shift := min(i, 1)
		rows := make([]byte, plane.Stride*((a.size.Y+shift)>>shift))
		for y := range len(rows) / plane.Stride {
			copy(rows[y*plane.Stride:][:plane.Stride], samples[y*stride:][:stride])
		}
		a.err = errors.Join(a.err, a.gpu.Write(plane.Address, rows))
	}
	thumbnail := a.take(&a.results, model.PatchGrid().Count()*int(unsafe.Sizeof(kernel.Patch{})), 1)
	key := kernel.ScreenOverlay{
		Main: a.image(&a.sources, yuv420p), Top: top, Dst: a.image(&a.results, yuv420p), Settings: model.Settings(a.table(model.Tables())),
	}
	return append(kernel.Patches{Src: top, Grid: model.PatchGrid(), Dst: thumbnail.Address}.Launches(), key.Launches()...)
}
