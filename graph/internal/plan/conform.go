package plan

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// Conform plans how frames whose format has changed in mid-stream get the samples that an edge was
// planned with. Their time base and their tags are left to the caller.
func Conform(actual frame.Format, planned Stream) (*Plan, error) {
	const reason = "the format has changed in mid-stream"
	var b builder
	in := planned
	in.Format, in.Software = actual, ""
	if actual.Pixel == planned.Format.Pixel {
		in.Software = planned.Software
	}
	edge, want := b.addInput("input", in), planned.Format
	if want.Media == frame.Audio {
		var err error
		accept := lavfi.Accept{
			Samples: []frame.SampleFormat{want.Sample}, SampleRates: []int{want.SampleRate}, Channels: []frame.ChannelLayout{want.Channels},
		}
		if edge, err = b.resample(edge, accept, reason); err != nil {
			return nil, err
		}
	} else {
		wanted := target{pixel: planned.Software, matrix: planned.Matrix, colorRange: rangeOf(want)}
		if width, height := fitted(actual, want); width != want.Width || height != want.Height ||
			actual.Width != want.Width || actual.Height != want.Height {
			edge = b.fit(b.convert(edge, wanted, reason), want, width, height)
		}
		wanted.pixel = want.Pixel
		edge = b.convert(edge, wanted, reason)
	}
	b.addOutput("output", edge, min(want.Memory, frame.CUDA))
	placement := Cheapest
	if actual.Memory == frame.Host && want.Memory == frame.Host { // there may be no GPU
		placement = OnCPU
	}
	b.place(placement)
	return &b.Plan, nil
}

// fitted returns the largest size within want's at which a picture keeps its shape on screen.
func fitted(actual, want frame.Format) (width, height int) {
	stretch := cmp.Or(actual.Aspect.Float(), want.Aspect.Float(), 1) / cmp.Or(want.Aspect.Float(), 1)
	shape := float64(actual.Width) * stretch / float64(actual.Height)
	width = min(want.Width, int(math.Round(float64(want.Height)*shape)))
	height = min(want.Height, int(math.Round(float64(want.Width)/shape)))
	return max(width, 1), max(height, 1)
}

// fit scales a picture to width and height, and centres it on black.
func (b *builder) fit(edge *Edge, want frame.Format, width, height int) *Edge {
	const reason = "a new size is fitted into the first"
	// Older versions of scale and pad know full range only by the name of the format.
	if full, err := frame.ParsePixelFormat(strings.Replace(string(edge.Software), "yuv", "yuvj", 1)); err == nil && edge.Format.Range == frame.RangeFull {
		edge = b.convert(edge, target{pixel: full}, reason)
	}
	out := edge.Stream
	out.Format.Width, out.Format.Height, out.Format.Aspect = want.Width, want.Height, want.Aspect
	// pad works in whole chroma samples.
	outerWidth, outerHeight := roundUpToGrid(out.Format)
	width, height = roundUpToGrid(frame.Format{Width: width, Height: height, Pixel: out.Software})
	size := func(width, height int) []string { return []string{"w", strconv.Itoa(width), "h", strconv.Itoa(height)} }
	scale := size(width, height)
	if lavfi.IsYUV(out.Software) {
		scale = append(scale, "in_range", string(rangeOf(out.Format)), "out_range", string(rangeOf(out.Format)))
	}
	return b.insertRun("fit", edge, out, reason,
		lavfi.Use("scale", scale...),
		lavfi.Use("pad", append(size(outerWidth, outerHeight), "x", "(ow-iw)/2", "y", "(oh-ih)/2")...),
		lavfi.Use("crop", append(size(want.Width, want.Height), "x", "0", "y", "0", "exact", "1")...))
}
