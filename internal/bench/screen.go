package bench

import (
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// screenWork is all that greenscreen does for a frame: the thumbnail, the model, and the fused key.
func screenWork() work {
	models := map[image.Point]*screen.Model{}
	return work{
		name:    "greenscreen and overlay",
		formats: []frame.PixelFormat{"yuv420p", "yuv420p", "yuv420p"},
		paint:   func(frames frameSet) error { return paintPlate(frames[1]) },
		job: func(frames frameSet) kernel.Job {
			o := overlayOf(frames)
			size := image.Pt(o.Top.Width, o.Top.Height)
			if models[size] == nil {
				models[size] = screen.New(plates.Keying(o.Top))
			}
			return kernel.ScreenOverlay{Main: o.Main, Top: o.Top, Dst: o.Dst, Settings: models[size].Look(o.Top)}
		},
		bytesPerPixel: 4.5,
		peers:         []peer{filterPeer("FFmpeg", 2, chromakeyFilter, filter{"despill", ""}, filter{"overlay", ""})},
	}
}

func paintPlate(f *frame.Frame) error {
	plate, err := plates.Busy(image.Pt(f.Format().Width, f.Format().Height))
	if err != nil {
		return err
	}
	for i := range f.Planes() {
		samples, stride := plate.Plane(i)
		for y := range f.Plane(i).Rows {
			copy(f.Plane(i).Row(y), samples[y*stride:])
		}
	}
	return nil
}
