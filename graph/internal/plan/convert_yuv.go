package plan

import (
	"cmp"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// canConvertYUV reports whether our kernels lead from YUV to the target.
func canConvertYUV(from Stream, to target) bool {
	matrix, _ := to.colors(from)
	if resampled, exists := ops.Resampled(from.Software, to.pixel); exists {
		return ops.CanRecolor(resampled, to.pixel, from.Matrix, matrix)
	}
	recolored, exists := ops.Resampled(to.pixel, from.Software)
	return exists && ops.CanRecolor(from.Software, recolored, from.Matrix, matrix)
}

// convertYUV changes the subsampling if it differs, and then all else.
func (b *builder) convertYUV(edge *Edge, to target, reason string) *Edge {
	matrix, colorRange := to.colors(edge.Stream)
	if ops.CanRecolor(edge.Software, to.pixel, edge.Matrix, matrix) {
		if !ops.CanRecolor(edge.Format.Pixel, to.pixel, edge.Matrix, matrix) {
			edge = b.asSoftware(edge)
		}
		out := withPixel(edge.Stream, to.pixel)
		if to.recolors(edge.Stream) {
			out.Matrix, out.Format.Matrix, out.Format.Range = matrix, matrix, colorRange
		}
		return b.insertConversion(conversion.Recolor, edge, out, reason)
	}
	resampled, exists := ops.Resampled(edge.Software, to.pixel)
	if !exists { // 12-bit 4:2:0 with alpha, on the way from ProRes 4444
		first := to
		first.pixel, _ = ops.Resampled(to.pixel, edge.Software)
		return b.convert(b.convert(edge, first, reason), to, reason)
	}
	if !ops.CanScale(edge.Format.Pixel, resampled) {
		planar, _ := ops.Resampled(edge.Software, edge.Software)
		edge = b.convert(edge, target{pixel: planar}, reason)
	}
	out := withPixel(edge.Stream, resampled)
	out.Format.Siting = sitingAfter(edge.Format.Siting, resampled)
	tagged := out
	// libswscale takes chroma to be centred as it makes 4:4:4, and leaves the tag. Only the same way back shifts nothing.
	if chromaShifts(edge.Software) == 0 && out.Format.Siting != "" && earlierRun(edge) != nil {
		out.Format.Siting = frame.SitingCenter
	}
	kind := conversion.Resample
	if edge.weighsAlpha && resampled.HasAlpha() {
		kind = conversion.ResampleByAlpha
	}
	resampledEdge := b.insertConversion(kind, edge, out, reason)
	if step := resampledEdge.From; kind == conversion.ResampleByAlpha {
		step.Reasons = append(step.Reasons, whyWeighed)
	}
	return b.convert(b.retag(resampledEdge, tagged, reason), to, reason)
}

// sitingAfter keeps chroma in the centre, or else gives it the siting that players assume.
func sitingAfter(siting frame.Siting, pixel frame.PixelFormat) frame.Siting {
	if shift, _ := pixel.ChromaShift(); shift == 0 {
		return ""
	}
	if cmp.Or(siting, frame.SitingCenter) == frame.SitingCenter {
		return frame.SitingCenter
	}
	return frame.SitingLeft
}
