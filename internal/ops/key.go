package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
)

// KeySettings say which colour becomes transparent.
type KeySettings = kernel.KeySettings

// Keyed returns the format that Key makes of another, if it takes that one.
func Keyed(pixel frame.PixelFormat) (frame.PixelFormat, bool) {
	layout, known := layoutOf(pixel)
	if !known {
		return "", false
	}
	layout.Alpha = true
	return planarOf(layout)
}

// keying is a step whose results have the format that Keyed gives.
type keying struct {
	step
	from, to kernel.Layout
}

func newKeying(device *hwctx.Device, in frame.Format, modules ...string) (keying, error) {
	out := in
	var possible bool
	if out.Pixel, possible = Keyed(in.Pixel); !possible {
		return keying{}, fmt.Errorf("cannot key %v", in)
	}
	base, err := newStep(device, in, out, modules...)
	from, _ := layoutOf(in.Pixel)
	to, _ := layoutOf(out.Pixel)
	return keying{base, from, to}, err
}

// Key adds alpha to pictures. Its results share with their sources each plane that needs no repacking.
type Key struct {
	keying
	settings KeySettings
}

// NewKey opens a key.
func NewKey(device *hwctx.Device, in frame.Format, settings KeySettings) (*Key, error) {
	base, err := newKeying(device, in, kernel.KeyPTX, kernel.RepackPTX)
	return &Key{base, settings}, err
}

// Apply keys one picture.
func (k *Key) Apply(source *frame.Frame) (*frame.Frame, error) {
	return k.produce(source, func(result *frame.Frame) error {
		KeepTags(result, source)
		if err := k.passThrough(result, source); err != nil {
			return err
		}
		return k.run(kernel.Key{Src: imageOf(source, k.from), Dst: imageOf(result, k.to), Settings: k.settings})
	})
}

// passThrough supplies the planes of colour, but for chroma that was interleaved.
func (k keying) passThrough(result, source *frame.Frame) error {
	if k.from.TopAligned {
		lowered := imageOf(result, k.to)
		lowered.Alpha = false
		if k.from.Interleaved {
			lowered.U = kernel.Plane{}
		}
		return k.run(kernel.Repack{Src: imageOf(source, k.from), Dst: lowered})
	}
	shared := 3
	if k.from.Interleaved {
		shared = 1
	}
	return av.FrameAt(result.AVFrame()).SharePlanes(av.FrameAt(source.AVFrame()), shared)
}
