package bench

import (
	"image"
	"unsafe"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// screenWork is all that greenscreen does for a frame: the thumbnail, the model, and the fused key.
func screenWork() work {
	models := map[image.Point]*screenModel{}
	return work{
		name:    "greenscreen and overlay",
		formats: []frame.PixelFormat{"yuv420p", "yuv420p", "yuv420p"},
		paint:   func(frames frameSet) error { return paintPlate(frames[1]) },
		job: func(frames frameSet) kernel.Job {
			o := overlayOf(frames)
			size := image.Pt(o.Top.Width, o.Top.Height)
			if models[size] == nil {
				models[size] = newScreenModel(size)
			}
			return kernel.ScreenOverlay{Main: o.Main, Top: o.Top, Dst: o.Dst, Settings: models[size].look(o.Top)}
		},
		bytesPerPixel: 4.5,
		peers:         []peer{filterPeer("FFmpeg", 2, chromakeyFilter, filter{"despill", ""}, filter{"overlay", ""})},
	}
}

type screenModel struct {
	*screen.Model
	thumbnail []kernel.Patch
}

func newScreenModel(size image.Point) *screenModel {
	model := screen.New(screen.Picture{Width: size.X, Height: size.Y, Encoding: kernel.Encoding{Matrix: kernel.BT709}},
		screen.Controls{White: 1, Despill: 1, Keep: image.Rectangle{Max: size}})
	return &screenModel{model, make([]kernel.Patch, model.PatchGrid().Count())}
}

func (m *screenModel) look(picture kernel.Image) kernel.ScreenSettings {
	runWhole(kernel.Patches{Src: picture, Grid: m.PatchGrid(), Dst: uintptr(unsafe.Pointer(&m.thumbnail[0]))}, kernel.Best())
	m.Observe(m.thumbnail)
	settings := m.Settings()
	settings.Cells = uintptr(unsafe.Pointer(&m.Cells()[0]))
	return settings
}

// paintPlate gives the keyer people with loose hair and blurred hands, since its time depends on how much
// of a picture is edge.
func paintPlate(f *frame.Frame) error {
	const leastSide = 16
	even := func(side int) int { return max(side+side%2, leastSide) }
	plate, err := plates.Render(plates.Spec{Seed: 2, Width: even(f.Format().Width), Height: even(f.Format().Height), Frames: 1})
	if err != nil {
		return err
	}
	samples := plate.Picture
	for i := range f.Planes() {
		shift, plane := min(i, 1), f.Plane(i)
		width, height := plate.Width>>shift, plate.Height>>shift
		for y := range plane.Rows {
			copy(plane.Row(y), samples[y*width:])
		}
		samples = samples[width*height:]
	}
	return nil
}
