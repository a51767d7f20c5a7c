package decode

import (
	"context"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

// Beginning is what a job is planned by: what a stream's first frame says of it, in software.
type Beginning struct {
	description graph.Input
	profile     []byte
	transfer    frame.Transfer
	hdr         av.StaticHDR
}

// Beginning is for a decoder whose queue is primed.
func (d *Decoder) Beginning() Beginning {
	return Beginning{d.Queue.Description, d.Profile, d.Transfer, d.HDR}
}

// IsInterlaced reports whether the first frame is flagged so.
func (b Beginning) IsInterlaced() bool { return b.description.Interlaced }

// Assume has the job planned as if the decoder had started at the Beginning, though its frames stay in the memory where it puts
// them. Its queue is primed, or else it IsIdle.
func (d *Decoder) Assume(b Beginning) {
	own := d.Queue.Description
	if format := &b.description.Format; own.SoftwarePixel == format.Pixel && format.Media == frame.Video && d.Survey == nil {
		b.description.SoftwarePixel, format.Pixel, format.Memory = own.SoftwarePixel, own.Format.Pixel, own.Format.Memory
	}
	d.Queue.Description, d.Profile, d.Transfer, d.HDR = b.description, b.profile, b.transfer, b.hdr
}

func (d *Decoder) idle() {
	d.Name = d.software.Name()
	d.Queue.Start(func(context.Context) error { return nil }, false)
	d.Queue.End()
}
