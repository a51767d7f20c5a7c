package ops

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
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
	out.Primaries = PrimariesOf(in)
	if out.Transfer == "" {
		out.Transfer = frame.TransferBT709
	}
	if out.Memory == frame.CUDATexture {
		out.Memory = frame.CUDA
	}
	return out
}

func convertedLayout(pixel frame.PixelFormat) kernel.Layout {
	layout, _ := colorLayoutOf(pixel)
	if pixel == frame.YUV444P16 {
		layout.Depth, layout.TopAligned = 10, true
	}
	return layout
}

func weightsOf(rgb, yuv frame.Format) kernel.Weights {
	return kernel.NewWeights(packings[rgb.Pixel], matrices[yuv.Matrix], yuv.Range == frame.RangeFull, convertedLayout(yuv.Pixel).Depth)
}

// Convert turns packed RGB into YUV, or into planar RGB of its own depth.
type Convert struct {
	step
	layout   kernel.Layout
	weights  kernel.Weights
	surfaces bands.Ring
}

// NewConvert opens a conversion to a format that Converted returned.
func NewConvert(device *hwctx.Device, in, out frame.Format) (*Convert, error) {
	_, isPacked := packings[in.Pixel]
	toYUV := CanConvertTo(out.Matrix) && slices.Contains(ConvertOutputs(), out.Pixel)
	toPlanes := out.Matrix == "gbr" && out.Pixel == Planar{RGB: true, Depth: in.Pixel.Depth()}.Pixel()
	if !isPacked || !toYUV && !toPlanes || !out.SameSamples(Converted(in, out.Pixel, out.Matrix, out.Range)) {
		return nil, fmt.Errorf("cannot convert %v to %v", in, out)
	}
	base, err := newStep(device, in, out, kernel.ConvertPTX)
	if err != nil {
		return nil, err
	}
	c := &Convert{step: base, layout: convertedLayout(out.Pixel), weights: weightsOf(in, out)}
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
			if err := c.runRows(convertingRows(job, span), span.To-span.From); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Convert) readTexture(job kernel.Convert) error {
	for _, launch := range job.TextureLaunches() {
		if err := device.Of(c.device).GPU.Launch(launch); err != nil {
			return err
		}
	}
	return nil
}

func (c *Convert) job(result, source *frame.Frame) kernel.Convert {
	return kernel.Convert{Src: planeOf(source, 0), Dst: imageOf(result, c.layout), Weights: c.weights}
}

func convertingRows(job kernel.Convert, span bands.Span) kernel.Convert {
	job.Src, job.Dst = rowsOf(kernel.Image{Layout: job.Dst.Layout, Y: job.Src}, span).Y, rowsOf(job.Dst, span)
	return job
}
