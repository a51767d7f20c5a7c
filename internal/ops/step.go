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
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
)

// runner runs jobs on the pictures of one format, wherever those are.
type runner struct {
	device  *hwctx.Device
	backend device.Backend
	in      frame.Format
	// owned is closed with the runner.
	owned []closer
}

type closer interface{ Close() }

// newRunner compiles the modules now, which spares the first picture the wait.
func newRunner(d *hwctx.Device, in frame.Format, modules ...string) (runner, error) {
	backend, err := device.Of(d).Backend(in.Memory)
	if err != nil {
		return runner{}, err
	}
	return runner{device: d, backend: backend, in: in}, backend.Compile(modules...)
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

func (r runner) run(job kernel.DeviceJob) error { return r.runRows(job, r.in.Height) }

// runRows runs a job that covers only some of the picture's rows.
func (r runner) runRows(job kernel.DeviceJob, rows int) error {
	const bytesPerPixel = 4 // about what any of the kernels reads and writes
	return r.backend.Run(job, bytesPerPixel*r.in.Width*rows/job.Units())
}

// own takes over a buffer, if there is no error.
func (r *runner) own(buffer device.Buffer, err error) (device.Buffer, error) {
	if err == nil {
		r.owned = append(r.owned, buffer)
	}
	return buffer, err
}

func (r *runner) newPool(format frame.Format) (*hwctx.Pool, error) {
	pool, err := r.device.NewPool(format)
	if err == nil {
		r.owned = append(r.owned, pool)
	}
	return pool, err
}

// newPlanePool gives scratch planes of the size of a picture's luma.
func (r *runner) newPlanePool(picture frame.Format, layout kernel.Layout) (*hwctx.Pool, error) {
	width := picture.Width * layout.SampleBytes()
	return r.newPool(frame.Format{Width: width, Height: picture.Height, Pixel: "gray", Memory: picture.Memory})
}

// Close ends the step. Its results stay valid until they are released.
func (r *runner) Close() {
	for _, resource := range r.owned {
		resource.Close()
	}
	r.owned = nil
}

// opened ends a constructor: it returns the step, or closes it after an error.
func opened[Step closer](step Step, err error) (none Step, _ error) {
	if err != nil {
		step.Close()
		return none, err
	}
	return step, nil
}

// step is a runner that writes new pictures.
type step struct {
	runner
	results *hwctx.Pool
}

func newStep(d *hwctx.Device, in, out frame.Format, modules ...string) (s step, err error) {
	if s.runner, err = newRunner(d, in, modules...); err == nil {
		s.results, err = s.newPool(out)
	}
	return s, err
}

// produce returns a picture with the properties of source and the pixels that fill writes.
func (s step) produce(source *frame.Frame, fill func(result *frame.Frame) error) (*frame.Frame, error) {
	if err := s.accept(source, s.in); err != nil {
		return nil, err
	}
	return s.produceLike(source, fill)
}

// produceLike is produce for a source that the step may not read.
func (s step) produceLike(source *frame.Frame, fill func(result *frame.Frame) error) (*frame.Frame, error) {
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

// offerHDR gives a mix the metadata of a picture in it, since a main picture that was SDR has none of its own.
func offerHDR(result, source *frame.Frame) {
	if transfer := result.Format().Transfer; transfer.IsHDR() && transfer == source.Format().Transfer {
		av.FrameAt(result.AVFrame()).OfferStaticHDR(av.FrameAt(source.AVFrame()).StaticHDR())
	}
}

// redraw is produce, but with inPlace fill writes on the source itself.
func (s step) redraw(source *frame.Frame, inPlace bool, fill func(result *frame.Frame) error) (*frame.Frame, error) {
	if !inPlace {
		return s.produce(source, func(result *frame.Frame) error {
			KeepTags(result, source)
			return fill(result)
		})
	}
	if err := s.accept(source, s.in); err != nil {
		return nil, err
	}
	if err := fill(source); err != nil {
		return nil, err
	}
	return source.Ref(), nil
}

// KeepTags gives a result whose samples mean what its source's do the tags of that source.
func KeepTags(result, source *frame.Frame) {
	format, samples := source.Format(), result.Format()
	format.Width, format.Height, format.Pixel = samples.Width, samples.Height, samples.Pixel
	result.Retag(format)
}
