package ops

import (
	"math"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
)

// CanHash reports whether BandHash takes a format.
func CanHash(pixel frame.PixelFormat) bool {
	d := descriptorOf(pixel)
	return d != nil && !d.Paletted && !d.Bitstream && !d.Hardware && !strings.HasPrefix(d.Name, "bayer")
}

// hashPass is one read of one plane. It adds to one of the sets of sums, each of which has a sum for
// every band. Set 0 holds the hashes that users see.
type hashPass struct {
	job        kernel.Hash
	plane, set int
}

func hashPasses(format frame.Format, settings BandSettings) []hashPass {
	d := descriptorOf(format.Pixel)
	var passes []hashPass
	var base uint32
	for plane := range d.Planes {
		job := kernel.Hash{
			Height: format.Height, BandRows: settings.Rows, Mode: kernel.HashDigest, Mask: sampleBits(d, plane), Base: base,
		}
		job.RowBytes, _ = d.PlaneSize(plane, format.Width, format.Height)
		if d.IsChroma(plane) {
			job.ShiftY = d.ChromaShiftY
		}
		if settings.Values {
			job.Mode = kernel.HashWords
		}
		passes = append(passes, hashPass{job: job, plane: plane})
		base = job.NextBase()
	}
	if _, isPacked := packings[format.Pixel]; settings.Values && isPacked && format.Pixel.Depth() == 8 {
		return colorPasses(passes[0].job, d)
	}
	return passes
}

// colorPasses hash the colour of 32-bit pixels, and watch real alpha apart from it.
func colorPasses(job kernel.Hash, d *av.PixelDescriptor) []hashPass {
	color := job
	color.Mode, color.ColorOffset = kernel.HashColor, min(d.Components[0].Offset, d.Components[2].Offset)
	if !d.Alpha {
		return []hashPass{{job: color}}
	}
	job.Mode, job.Mask = kernel.HashDigest, 0xFF<<(8*d.Components[3].Offset)
	return []hashPass{{job: color}, {job: job, set: 1}}
}

// sampleBits returns the bits of each 32-bit word of a plane that belong to samples. Where the words
// of a row differ in that, or are big-endian, all bits count.
func sampleBits(d *av.PixelDescriptor, plane int) uint32 {
	const wordBytes = 4
	var bits uint32
	for _, component := range d.Components {
		if component.Plane != plane {
			continue
		}
		if d.BigEndian || wordBytes%component.Step != 0 {
			return math.MaxUint32
		}
		for offset := component.Offset; offset < wordBytes; offset += component.Step {
			bits |= (1<<component.Depth - 1) << (8*offset + component.Shift)
		}
	}
	return bits
}
