package ops

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/kernel"
)

var packings = map[frame.PixelFormat]kernel.Packing{
	frame.BGRA: kernel.BGRX, frame.BGRX: kernel.BGRX,
	frame.RGBA: kernel.RGBX, frame.RGBX: kernel.RGBX,
	frame.ARGB: kernel.XRGB, frame.XRGB: kernel.XRGB,
	frame.ABGR: kernel.XBGR, frame.XBGR: kernel.XBGR,
	frame.X2RGB10: kernel.X2RGB10, frame.X2BGR10: kernel.X2BGR10,
	frame.RGB565: kernel.RGB565,
}

var matrices = map[frame.Matrix]kernel.Matrix{
	frame.MatrixBT709: kernel.BT709, frame.MatrixBT2020: kernel.BT2020,
	frame.MatrixBT601: kernel.BT601, frame.MatrixBT470BG: kernel.BT601,
}

// ConvertInputs lists the formats that Convert reads.
func ConvertInputs() []frame.PixelFormat { return slices.Sorted(maps.Keys(packings)) }

// ConvertOutputs lists the formats that Convert writes. In YUV444P16 it writes ten bits at the top,
// which is how NVENC takes 10-bit 4:4:4.
func ConvertOutputs() []frame.PixelFormat {
	return []frame.PixelFormat{
		frame.NV12, frame.P010, frame.YUV420P, frame.YUV444P, frame.YUV420P10, frame.YUV444P10, frame.YUV444P16,
	}
}

// CanConvertTo reports whether Convert knows a matrix.
func CanConvertTo(matrix frame.Matrix) bool {
	_, known := matrices[matrix]
	return known
}

// Converted returns the format of RGB pictures after Convert, tagged to match their pixels.
func Converted(in frame.Format, pixel frame.PixelFormat, matrix frame.Matrix, colorRange frame.Range) frame.Format {
	out := in
	out.Pixel, out.Matrix, out.Range, out.Siting = pixel, matrix, colorRange, ""
	if shift, _ := pixel.ChromaShift(); shift > 0 {
		out.Siting = frame.SitingCenter
	}
	if out.Primaries == "" {
		out.Primaries = frame.PrimariesBT709
	}
	if out.Transfer == "" {
		out.Transfer = frame.TransferBT709
	}
	if out.Memory == frame.CUDATexture {
		out.Memory = frame.CUDA
	}
	return out
}

// Convert turns packed RGB into YUV.
type Convert struct {
	step
	layout   kernel.Layout
	weights  kernel.Weights
	surfaces bands.Ring
}

// NewConvert opens a conversion to a format that Converted returned.
func NewConvert(device *hwctx.Device, in, out frame.Format) (*Convert, error) {
	packing, isPacked := packings[in.Pixel]
	if !isPacked || !CanConvertTo(out.Matrix) || !slices.Contains(ConvertOutputs(), out.Pixel) ||
		!out.SameSamples(Converted(in, out.Pixel, out.Matrix, out.Range)) {
		return nil, fmt.Errorf("cannot convert %v to %v", in, out)
	}
	layout, _ := layoutOf(out.Pixel)
	if out.Pixel == frame.YUV444P16 {
		layout.Depth, layout.TopAligned = 10, true
	}
	base, err := newStep(device, in, out, kernel.ConvertPTX)
	if err != nil {
		return nil, err
	}
	weights := kernel.NewWeights(packing, matrices[out.Matrix], out.Range == frame.RangeFull, layout.Depth)
	c := &Convert{step: base, layout: layout, weights: weights}
	c.owned = append(c.owned, &c.surfaces)
	return c, nil
}

// Apply converts one picture, or only the bands of it that have changed.
func (c *Convert) Apply(source *frame.Frame) (*frame.Frame, error) {
	if err := c.accept(source, c.in); err != nil {
		return nil, err
	}
	return c.surfaces.Make(c.results, source, source.Bands(), func(target, _ *bands.Surface) error {
		job := c.job(target.Picture, source)
		if c.in.Memory == frame.CUDATexture {
			return c.readTexture(job)
		}
		for _, span := range target.Differing(source.Bands()) {
			if err := c.runRows(rowsOf(job, span), span.To-span.From); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Convert) readTexture(job kernel.Convert) error {
	for _, launch := range job.TextureLaunches() {
		if err := c.device.Launch(hwctx.Launch(launch)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Convert) job(result, source *frame.Frame) kernel.Convert {
	return kernel.Convert{Src: planeOf(source, 0), Dst: imageOf(result, c.layout), Weights: c.weights}
}

// rowsOf narrows a job to the rows of chroma that a span touches.
func rowsOf(job kernel.Convert, span bands.Span) kernel.Convert {
	shift := job.Dst.ChromaShiftY
	from, to := span.From>>shift<<shift, min(-(-span.To>>shift)<<shift, job.Dst.Height)
	job.Src, job.Dst.Y = fromRow(job.Src, from), fromRow(job.Dst.Y, from)
	job.Dst.U, job.Dst.V = fromRow(job.Dst.U, from>>shift), fromRow(job.Dst.V, from>>shift)
	job.Dst.Height = to - from
	return job
}

func fromRow(plane kernel.Plane, y int) kernel.Plane {
	plane.Address += uintptr(y * plane.Stride)
	return plane
}
