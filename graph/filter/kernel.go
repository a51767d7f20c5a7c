package filter

import (
	"cmp"
	"errors"
	"image"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

// KernelFilter is a Filter that makes one picture from each picture of its one input, or is a source, and keeps
// no state between them. Its Open returns OpenKernel.
type KernelFilter interface {
	Filter
	// Kernel is called when the filter opens, and on the new Filter after each live change.
	Kernel(Setup) (Kernel, error)
}

// Kernel is the work of a KernelFilter with one set of options. It serves one Processor, which only reads it.
type Kernel struct {
	// CPU writes the rows of a strip. Several goroutines call it at once, each with a strip of its own.
	CPU func(Strip)
	// CUDA returns the launch that writes the rows of a strip, if Traits.CUDA is set. Left empty, its PTX is the
	// one below, its Block is 32x8, and its Grid has a thread for each pixel of the strip.
	CUDA func(Strip) hwctx.Launch
	// PTX is compiled before the first picture.
	PTX string
	// Table is copied to the GPU once, for Strip.Table. Bytes makes it from a slice.
	Table []byte
	// Reach is how many rows of luma above and below its own a row of the result reads. With Traits.Bands, the
	// filter promises that nothing else bears on it, and only the rows within reach of a changed band are written again.
	Reach int
	// Ended, if it is set, says whether a source ends before the picture with this number.
	Ended func(number int64) bool
}

// Strip is some rows of a result that a Kernel must write. Its frames are borrowed for the call.
type Strip struct {
	// In is read-only, and nil for a source. Out is in the same memory, and other strips share it.
	In, Out *frame.Frame
	// The rows of Out are those from From up to, but not including, To. They split no row of chroma, and
	// a kernel writes them in every plane: in 4:2:0 chroma, those from From/2 up to (To+1)/2.
	From, To int
	// Table is the address of Kernel.Table, for a launch.
	Table uintptr
	// Number and Seconds are those of the Input. A filter that is time-invariant reads neither.
	Number  int64
	Seconds float64
}

// OpenKernel returns the Processor of a KernelFilter. That allocates the results and gives them their timestamps,
// spreads the rows over the device's threads or launches the CUDA kernel, follows live changes, passes the input on
// while the filter is disabled, and frees all that it holds.
func OpenKernel(setup Setup, f KernelFilter) (Processor, error) {
	p := &kernelProcessor{setup: setup, traits: f.Traits()}
	switch {
	case len(setup.Inputs) > 1:
		return nil, errors.New("a KernelFilter has at most one input")
	case p.traits.Enable && (len(setup.Inputs) == 0 || !setup.Inputs[0].Format.SameSamples(setup.Output)):
		return nil, errors.New("a KernelFilter with Traits.Enable must give the size and pixel format that it takes")
	}
	var err error
	if p.table, err = NewTable(setup, nil); err != nil {
		return nil, err
	}
	if p.canvas, err = NewCanvas(setup); err != nil {
		return nil, err
	}
	if err := p.load(f); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

type kernelProcessor struct {
	setup  Setup
	traits Traits
	kernel Kernel
	table  *Table
	canvas *Canvas
}

func (p *kernelProcessor) load(f KernelFilter) (err error) {
	if p.kernel, err = f.Kernel(p.setup); err != nil {
		return err
	}
	if !p.traits.Bands {
		p.kernel.Reach = -1
	}
	if p.setup.Output.Memory == frame.Host {
		return nil
	}
	if p.kernel.CUDA == nil {
		return errors.New("it declares Traits.CUDA, but its Kernel has no CUDA")
	}
	if p.kernel.PTX != "" {
		err = p.setup.Device.Compile(p.kernel.PTX)
	}
	return cmp.Or(err, p.table.Set(p.kernel.Table))
}

func (p *kernelProcessor) Process(in Input, emit Emit) error {
	if in.Changed != nil {
		p.canvas.Reset()
		if err := p.load(in.Changed.(KernelFilter)); err != nil {
			return err
		}
	}
	result, err := p.result(in)
	if err == nil {
		emit(result)
	}
	return err
}

func (p *kernelProcessor) result(in Input) (*frame.Frame, error) {
	strip := Strip{Table: p.table.Address(), Number: in.Number, Seconds: in.Seconds}
	switch {
	case in.Disabled:
		return p.canvas.Pass(in.Frames[0]), nil
	case len(in.Frames) > 0:
		strip.In = in.Frames[0]
	case p.kernel.Ended != nil && p.kernel.Ended(in.Number):
		return nil, io.EOF
	}
	return p.canvas.Draw(strip.In, p.kernel.Reach, func(result *frame.Frame, from, to int) error {
		strip.Out, strip.From, strip.To = result, from, to
		if p.setup.Output.Memory != frame.Host {
			return p.launch(strip)
		}
		p.split(strip)
		return nil
	})
}

func (p *kernelProcessor) launch(strip Strip) error {
	launch := p.kernel.CUDA(strip)
	launch.PTX, launch.Block = cmp.Or(launch.PTX, p.kernel.PTX), cmp.Or(launch.Block, image.Pt(32, 8))
	launch.Grid = cmp.Or(launch.Grid, hwctx.GridFor(image.Pt(p.setup.Output.Width, strip.To-strip.From), launch.Block))
	return p.setup.Device.Launch(launch)
}

func (p *kernelProcessor) split(whole Strip) {
	const bytesPerPixel = 4 // about what a filter reads and writes whose Work is 1
	rows := p.canvas.rowGroup
	groupBytes := float64(bytesPerPixel*p.setup.Output.Width*rows) * max(p.traits.Work, 1)
	p.setup.Device.ForEachStrip((whole.To-whole.From+rows-1)/rows, int(groupBytes), func(from, to int) {
		strip := whole
		strip.From, strip.To = whole.From+from*rows, min(whole.From+to*rows, whole.To)
		p.kernel.CPU(strip)
	})
}

func (*kernelProcessor) Flush(Emit) error { return nil }

func (p *kernelProcessor) Close() error {
	p.table.Close()
	p.canvas.Close()
	return nil
}
