package gpubench

import (
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/screen"
)

// timeScreenFilter times all that greenscreen does for a frame that is on the GPU already: the thumbnail, the wait
// for it, the host's model, its upload, and the fused key.
func timeScreenFilter(out io.Writer, index int, size image.Point) (err error) {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CUDA, Index: index})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	plate, err := plates.Busy(size)
	if err != nil {
		return err
	}
	format := frame.Format{Width: plate.Width, Height: plate.Height, Pixel: frame.YUV420P}
	picture, err := frame.Wrap(format, nil, frame.Buffer{Data: plate.Picture})
	if err != nil {
		return err
	}
	defer picture.Release()
	const mostFrames, enough = 200, time.Second
	var times []time.Duration
	start := time.Now()
	err = KeyOnGPU(device, picture, func(took time.Duration) bool {
		times = append(times, took)
		return len(times) < 2 || len(times) < mostFrames && time.Since(start) < enough
	})
	if err != nil {
		return err
	}
	times = times[1:] // The first finds the screen.
	slices.Sort(times)
	_, err = fmt.Fprintf(out, "The whole of greenscreen and overlay, by the host's clock, with its model and its wait: %s\n", microseconds(times[len(times)/2]))
	return err
}

// KeyOnGPU uploads a picture and keys it over itself, for as long as more says so. That gets each frame's time.
func KeyOnGPU(device *hwctx.Device, picture *frame.Frame, more func(time.Duration) bool) error {
	upload, err := device.NewTransfer(picture.Format())
	if err != nil {
		return err
	}
	defer upload.Close()
	top, err := upload.Apply(picture)
	if err != nil {
		return err
	}
	defer top.Release()
	format := top.Format()
	model, err := ops.NewScreenModel(device, format, frame.MatrixBT709, screen.Controls{White: 1, Despill: 1, Keep: image.Rect(0, 0, format.Width, format.Height)})
	if err != nil {
		return err
	}
	defer model.Close()
	overlay, err := ops.NewScreenOverlay(device, format, format)
	if err != nil {
		return err
	}
	defer overlay.Close()
	main := top.Ref() // With two owners it is not drawn on.
	defer main.Release()
	for {
		start := time.Now()
		if err := model.Look(top); err != nil {
			return err
		}
		result, err := overlay.Apply(main, top, 0, 0, model)
		if err != nil {
			return err
		}
		result.Release()
		if err := device.Wait(); err != nil || !more(time.Since(start)) {
			return err
		}
	}
}
