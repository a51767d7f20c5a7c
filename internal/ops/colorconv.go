package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
)

// colorLayoutOf is layoutOf, and also knows planar RGB, which is 4:4:4 with no matrix.
func colorLayoutOf(pixel frame.PixelFormat) (kernel.Layout, bool) {
	if d := descriptorOf(pixel); strings.HasPrefix(string(pixel), "gbr") && d != nil {
		return kernel.Layout{Depth: pixel.Depth(), Alpha: d.Alpha}, !d.BigEndian && !d.Float && pixel.Depth() <= 16 && d.Components[0].Shift == 0
	}
	return layoutOf(pixel)
}

// CanConvertColors reports whether a ColorStages leads from one pixel format to the other.
func CanConvertColors(from, to frame.PixelFormat) bool {
	_, _, possible := colorLayouts(from, to)
	return possible
}

func colorLayouts(fromPixel, toPixel frame.PixelFormat) (from, to kernel.Layout, possible bool) {
	from, knownFrom := colorLayoutOf(fromPixel)
	if _, isPacked := packings[fromPixel]; isPacked && fromPixel.HasAlpha() { // which a Convert would drop
		from, knownFrom = kernel.Layout{Depth: 8, Alpha: true}, true
	}
	to, knownTo := colorLayoutOf(toPixel)
	return from, to, knownFrom && knownTo && from.ChromaShiftX == to.ChromaShiftX && from.ChromaShiftY == to.ChromaShiftY
}

// Planar describes a format that a ColorStages reads and writes.
type Planar struct {
	RGB, Alpha bool
	// Depth is the least number of bits, up to 16.
	Depth int
	// Like has the subsampling, or less chroma where there is no such format.
	Like frame.PixelFormat
}

// Pixel returns the format.
func (p Planar) Pixel() frame.PixelFormat {
	x, y := p.Like.ChromaShift()
	layout := kernel.Layout{Alpha: p.Alpha, ChromaShiftX: min(x, 1), ChromaShiftY: min(x, y, 1)}
	for _, layout.Depth = range []int{8, 10, 12} {
		if pixel, exists := p.named(layout); exists && layout.Depth >= p.Depth {
			return pixel
		}
	}
	layout.Depth = 16
	pixel, _ := p.named(layout)
	return pixel
}

func (p Planar) named(layout kernel.Layout) (frame.PixelFormat, bool) {
	if !p.RGB {
		return planarOf(layout)
	}
	name := "gbrp"
	if layout.Alpha {
		name = "gbrap"
	}
	if layout.Depth > 8 {
		name = fmt.Sprintf("%s%dle", name, layout.Depth)
	}
	return frame.PixelFormat(name), true
}

// ColorStages gives the stages that take the pictures of one stream to another colour space.
type ColorStages struct {
	from, to kernel.ColorSpace
	src, dst kernel.Layout
	// fixedPeak is the user's. stated has the last values of the stream that made sense.
	fixedPeak float64
	stated    av.LightLevels
	// stage was made for peak.
	stage *kernel.Stage
	peak  float64
}

// NewColorStages prepares a conversion between two formats and between two matrices, which stand in for their tags.
// A peak of 0 nits is the stream's own.
func NewColorStages(in, out frame.Format, fromMatrix, toMatrix frame.Matrix, peak float64) (*ColorStages, error) {
	src, dst, possible := colorLayouts(in.Pixel, out.Pixel)
	if !possible {
		return nil, fmt.Errorf("cannot convert %v to %v", in, out)
	}
	from, fromErr := colorSpaceOf(in, fromMatrix)
	to, toErr := colorSpaceOf(out, toMatrix)
	return &ColorStages{from: from, to: to, src: src, dst: dst, fixedPeak: peak}, cmp.Or(fromErr, toErr)
}

// For returns the stage for the next picture. It is the same pointer for as long as the peak is the same.
func (c *ColorStages) For(picture *frame.Frame) *kernel.Stage {
	if slices.Contains([]kernel.Transfer{kernel.PQ, kernel.HLG}, c.from.Transfer) {
		c.note(av.FrameAt(picture.AVFrame()).StaticHDR().LightLevels())
	}
	if peak := cmp.Or(c.fixedPeak, c.stated.MaxCLL, c.stated.MasteringPeak, kernel.NominalPeak); peak != c.peak {
		stage := kernel.ColorConversion(c.from, c.to, peak, c.src, c.dst)
		c.stage, c.peak = &stage, peak
	}
	return c.stage
}

// note remembers the levels, since many streams state them only on key frames. Values in the wrong unit are common.
func (c *ColorStages) note(levels av.LightLevels) {
	const dimmestPeak = 100
	isPeak := func(nits float64) bool { return nits >= dimmestPeak && nits <= kernel.PQPeak }
	if !isPeak(levels.MaxCLL) || levels.MaxCLL < levels.MaxFALL {
		levels.MaxCLL = 0
	}
	if !isPeak(levels.MasteringPeak) {
		levels.MasteringPeak = 0
	}
	if levels.MaxCLL != 0 || levels.MasteringPeak != 0 && levels.MasteringPeak != c.stated.MasteringPeak {
		c.stated = levels
	}
}

// DropStaleColorData removes from a result of ColorStages the side data that no longer holds.
func DropStaleColorData(result *frame.Frame, in, out frame.Format) {
	av.FrameAt(result.AVFrame()).DropColorData(out.Transfer.IsHDR() && in.Transfer == out.Transfer)
}
