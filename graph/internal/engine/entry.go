package engine

import (
	"encoding/binary"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// entry gives the frames of an input the format that was planned, and a time if they have none.
type entry struct {
	*node
	conformer conformer
	started   bool
	// next is when the last frame ends.
	next int64
}

func (e *entry) advance() (bool, error) {
	if e.in[0].isDrained() {
		if err := e.conformer.flush(); err != nil {
			return false, err
		}
	}
	return e.forward(e.admit)
}

func (e *entry) admit(f *frame.Frame) error {
	planned, config := e.step.Out[0], e.conformer.config
	if !config.Device.Holds(f) {
		return fmt.Errorf("%s: the frame is on another GPU, or in another CUDA context, than the graph's", e.step.Name)
	}
	if !e.started && e.step.IfTransparent != "" && isTransparent(f) {
		config.Logger.Warn(e.step.IfTransparent)
	}
	e.started = true
	if format := f.Format(); format.TimeBase.Num == 0 {
		format.TimeBase = planned.Format.TimeBase
		f.Retag(format)
	}
	setTime(f, f, planned.Format.TimeBase)
	if planned.Motion != plan.Moving {
		f.SetPTS(0)
		f.SetDuration(0)
		f.SetDuration(lavfi.Duration(f, planned.FrameRate))
		e.out[0].ended = true
	}
	if f.PTS() == frame.NoTimestamp {
		f.SetPTS(e.next)
	}
	e.next = f.PTS() + max(1, lavfi.Duration(f, planned.FrameRate))
	return e.conformer.pass(f.Ref())
}

func (e *entry) close() error { return e.conformer.close() }

// isTransparent reports whether a picture on the host can be seen to have a pixel that is not opaque.
func isTransparent(f *frame.Frame) bool {
	format := f.Format()
	descriptor := av.FindPixelFormat(string(format.Pixel)).Descriptor()
	if format.Memory != frame.Host || !descriptor.Alpha || descriptor.Paletted || descriptor.Float {
		return false
	}
	alpha := descriptor.Components[len(descriptor.Components)-1]
	sample := func(bytes []byte) uint16 { return uint16(bytes[0]) }
	if alpha.Depth > 8 && descriptor.BigEndian {
		sample = binary.BigEndian.Uint16
	} else if alpha.Depth > 8 {
		sample = binary.LittleEndian.Uint16
	}
	// Conversions between depths leave opaque a little short of the maximum.
	opaque := uint16(0xff << max(0, min(alpha.Depth, 16)-8))
	plane := f.Plane(alpha.Plane)
	for y := range plane.Rows {
		row := plane.Row(y)
		for x := range format.Width {
			if sample(row[x*alpha.Step+alpha.Offset:])>>alpha.Shift < opaque {
				return true
			}
		}
	}
	return false
}
