// Package ops holds the steps that native filters open to, and that the planner inserts and fuses.
// Each runs its kernels where its input's format says that the pixels are.
//
// A step borrows its inputs, whose tags may differ from those that it was opened with. Its result is
// a new reference with the timestamps and side data of the (main) input. A step is for one goroutine
// at a time, and is closed before its device.
package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
)

// runner runs jobs on the pictures of one format.
type runner struct {
	device *hwctx.Device
	in     frame.Format
}

// accept guards the kernels, which trust the sizes and addresses that they are given.
func (r runner) accept(picture *frame.Frame, want frame.Format) error {
	if got := picture.Format(); !got.SameSamples(want) {
		return fmt.Errorf("a step for %v was given %v", want, got)
	}
	if !r.device.Holds(picture) {
		return fmt.Errorf("cannot read %v: it is in another CUDA context", want)
	}
	return nil
}

// compile spares the first picture the wait for its kernels.
func (r runner) compile(modules ...string) error {
	if r.in.Memory == frame.Host {
		return nil
	}
	return r.device.Compile(modules...)
}

func (r runner) run(job kernel.DeviceJob) error { return r.runRows(job, r.in.Height) }

// runRows runs a job that covers only some of the picture's rows.
func (r runner) runRows(job kernel.DeviceJob, rows int) error {
	if r.in.Memory != frame.Host {
		return r.queue(job.Launches())
	}
	const bytesPerPixel = 4 // about what any of the kernels reads and writes
	tier := kernel.Portable + kernel.Tier(r.device.SIMD()-hwctx.Portable)
	r.device.ForEachStrip(job.Units(), bytesPerPixel*r.in.Width*rows/job.Units(), func(from, to int) {
		job.Run(tier, from, to)
	})
	return nil
}

func (r runner) queue(launches []cuda.Launch) error {
	for _, launch := range launches {
		if err := r.device.Launch(hwctx.Launch(launch)); err != nil {
			return err
		}
	}
	return nil
}

// cudaContext is for the few bytes that steps move outside of frames.
func cudaContext(device *hwctx.Device) (cuda.Context, error) {
	if !device.HasCUDA() {
		return cuda.Context{}, hwctx.ErrNoCUDA
	}
	return cuda.Borrow(av.CUDAHandles(av.BufferAt(device.AVDevice())))
}

func newMirror(device *hwctx.Device, size int) (*cuda.Mirror, error) {
	context, err := cudaContext(device)
	if err != nil {
		return nil, err
	}
	return context.NewMirror(size)
}

// step is a runner that writes new pictures.
type step struct {
	runner
	results *hwctx.Pool
}

func newStep(device *hwctx.Device, in, out frame.Format, modules ...string) (s step, err error) {
	s.runner = runner{device, in}
	if err = s.compile(modules...); err == nil {
		s.results, err = device.NewPool(out)
	}
	return s, err
}

// newPlanePool gives scratch planes of the size of a picture's luma.
func newPlanePool(device *hwctx.Device, picture frame.Format, layout kernel.Layout) (*hwctx.Pool, error) {
	width := picture.Width * layout.SampleBytes()
	return device.NewPool(frame.Format{Width: width, Height: picture.Height, Pixel: "gray", Memory: picture.Memory})
}

// produce returns a picture with the properties of source and the pixels that fill writes.
func (s step) produce(source *frame.Frame, fill func(result *frame.Frame) error) (*frame.Frame, error) {
	if err := s.accept(source, s.in); err != nil {
		return nil, err
	}
	result, err := s.results.Get()
	if err != nil {
		return nil, err
	}
	if err = result.CopyProperties(source); err == nil {
		err = fill(result)
	}
	if err != nil {
		result.Release()
		return nil, err
	}
	return result, nil
}

// Close ends the step. Its results stay valid until they are released.
func (s step) Close() { s.results.Close() }

// keepTags gives a result whose samples mean what its source's do the tags of that source.
func keepTags(result, source *frame.Frame) {
	format, samples := source.Format(), result.Format()
	format.Width, format.Height, format.Pixel = samples.Width, samples.Height, samples.Pixel
	result.Retag(format)
}
