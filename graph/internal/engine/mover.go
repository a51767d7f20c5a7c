package engine

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// fewFrames is more than wait in a run whose streams keep pace with each other.
const fewFrames = 8

// maxMoves is how many steps a mover keeps for other sizes, which a stream may change with every frame.
const maxMoves = 8

// mover looks after pictures that nothing reads while they wait, or pass through a run. Meanwhile those
// of one stream may differ in memory and in layout.
type mover struct {
	device *hwctx.Device
	// steps are opened at the first picture that needs them.
	steps map[move]conversion.Step
}

func newMover(device *hwctx.Device) mover { return mover{device, map[move]conversion.Step{}} }

// move is a change of memory or of layout. One that changes neither is the copy of a picture that may be held.
type move struct{ from, to storage }

// storage is the part of a format that says how samples lie in memory.
type storage struct {
	width, height int
	pixel         frame.PixelFormat
	memory        frame.Memory
}

func storageOf(f frame.Format) storage { return storage{f.Width, f.Height, f.Pixel, f.Memory} }

// keep takes over a picture on the GPU, and returns one that may be held for any time.
func (m *mover) keep(f *frame.Frame) (*frame.Frame, error) { return m.apply(f, f.Format()) }

// deliver takes over a picture, and gives it the planned memory and layout. It keeps
// its own colours, as it would if it had had those all along. Any other difference is left to a conformer.
func (m *mover) deliver(f *frame.Frame, planned frame.Format) (_ *frame.Frame, err error) {
	to := f.Format()
	if to.Width != planned.Width || to.Height != planned.Height || to.Pixel != planned.Pixel && !ops.CanRepack(to.Pixel, planned.Pixel) {
		return f, nil
	}
	if to.Pixel != planned.Pixel && planned.Memory == frame.VAAPI { // where nothing can be repacked
		onHost := planned
		onHost.Memory = frame.Host
		if f, err = m.deliver(f, onHost); err != nil {
			return nil, err
		}
		to = f.Format()
	}
	if to.Memory != planned.Memory {
		to.Memory = planned.Memory
		if f, err = m.apply(f, to); err != nil {
			return nil, err
		}
	}
	if to.Pixel == planned.Pixel {
		return f, nil
	}
	to.Pixel = planned.Pixel
	return m.apply(f, to)
}

func (m *mover) apply(f *frame.Frame, to frame.Format) (*frame.Frame, error) {
	defer f.Release()
	key := move{storageOf(f.Format()), storageOf(to)}
	if m.steps[key] == nil {
		m.forgetOtherSizes(key.from)
		opened, err := m.open(f.Format(), to)
		if err != nil {
			return nil, err
		}
		m.steps[key] = opened
	}
	return m.steps[key].Apply(f)
}

func (m *mover) forgetOtherSizes(now storage) {
	for key, opened := range m.steps {
		if len(m.steps) > maxMoves && (key.from.width != now.width || key.from.height != now.height) {
			opened.Close()
			delete(m.steps, key)
		}
	}
}

func (m *mover) open(from, to frame.Format) (conversion.Step, error) {
	switch {
	case from.Memory != to.Memory:
		return ops.NewTransfer(m.device, from, to.Memory)
	case from.Pixel != to.Pixel:
		return ops.NewRepack(m.device, from, to)
	default:
		return ops.NewKeep(m.device, from)
	}
}

func (m *mover) close() {
	for _, opened := range m.steps {
		opened.Close()
	}
}

// send takes over a frame for an input of the run. With carry it is not of the planned format.
func (r *runner) send(input int, f *frame.Frame, carry bool) (err error) {
	if f.Format().Memory != frame.Host && (r.step.Run.Routes[input].Kept || r.run.HeldInAll() >= fewFrames) {
		if f, err = r.mover.keep(f); err != nil {
			return err
		}
	}
	if carry {
		return r.run.Carry(input, f)
	}
	return r.run.Send(input, f)
}

// deliver takes over a picture from an output that carries unread ones.
func (r *runner) deliver(output int, f *frame.Frame) (*frame.Frame, error) {
	// No tag overrules the range that the name of a format fixes, so none may in NVDEC's layout of it.
	if format := f.Format(); lavfi.IsFullRange(r.out[output].planned.AsGiven().Software) {
		format.Range = frame.RangeFull
		f.Retag(format)
	}
	return r.mover.deliver(f, r.out[output].planned.Format)
}
