package engine

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/limits"
)

// blank returns a picture of a format that is black, and transparent if it can be.
func (m *mover) blank(format frame.Format) (*frame.Frame, error) {
	f, err := drawBlank(format)
	if err != nil {
		return nil, fmt.Errorf("making a blank picture of %v: %w", format, err)
	}
	onHost := format
	onHost.Memory = frame.Host
	f.Retag(onHost)
	return m.deliver(f, format)
}

func drawBlank(format frame.Format) (*frame.Frame, error) {
	// In a subsampled format, color would round an odd size down.
	spec := lavfi.Spec{Filters: []lavfi.Filter{lavfi.Use("color", "c", "black@0", "s", fmt.Sprintf("%dx%d", format.Width, format.Height))}}
	scale := lavfi.Use("scale")
	if format.Range == frame.RangeFull {
		scale = lavfi.Use("scale", "out_range", "pc")
	}
	drawn := spec.Extend(lavfi.Pad{}, lavfi.Use("format", "pix_fmts", "rgba"), scale, lavfi.Use("format", "pix_fmts", string(format.Pixel)))
	spec.Outputs = []lavfi.Output{{From: drawn, Accept: lavfi.Accept{Pixels: []frame.PixelFormat{format.Pixel}}}}
	planned, err := lavfi.Negotiate(spec, limits.Limits{FrameSide: math.MaxInt32, FramePixels: math.MaxInt32}.WithDefaults()) // the plan has passed them
	if err != nil {
		return nil, err
	}
	run, err := lavfi.Open(planned, 1)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	for {
		if f, _, err := run.Receive(0, true); f != nil || err != nil {
			return f, err
		}
		if pumped, err := run.Pump(true); !pumped || err != nil {
			return nil, cmp.Or(err, io.ErrNoProgress)
		}
	}
}
