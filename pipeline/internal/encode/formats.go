package encode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Needs returns what the graph must give the encoder in use.
func (e *Encoder) Needs() (graph.Output, error) {
	if e.isAudio() {
		return e.audioNeeds()
	}
	color, err := av.ColorSetBy(e.Options)
	if err != nil {
		return graph.Output{}, stage.Invalid("%w", err)
	}
	needs := graph.Output{
		Pixels: e.takenPixels(), Matrix: frame.Matrix(color.Matrix), Range: frame.Range(color.Range),
		Primaries: frame.Primaries(color.Primaries), Transfer: frame.Transfer(color.Transfer),
	}
	if e.hardware != nil && e.hardware.memory == e.Device.Memory() {
		needs.Memory = e.hardware.memory
	}
	codec := e.codec.ID().String()
	if asked := equivalents(e.Pixel, needs.Pixels); len(asked) > 0 {
		if needs.Pixels, needs.DefaultRange = asked, frame.RangeLimited; lavfi.IsFullRange(e.Pixel) {
			needs.Range = frame.RangeFull
		}
	} else {
		needs.DefaultPixels, needs.DefaultSDR = e.defaultPixels(needs.Pixels), e.traits().showsSDR || codec == "jpeg2000" && e.Format.Name() == "image2"
	}
	needs.EvenSize = e.traits().evenSize
	needs.AnySize, needs.Interlaced = e.writesPictures(), e.isInterlaced()
	needs.KeepsWideGamut = e.keepsWideGamut()
	e.fitMatrix(&needs)
	return needs, nil
}

// fitMatrix asks for what players assume of an output that cannot tell them otherwise.
func (e *Encoder) fitMatrix(needs *graph.Output) {
	switch codec, format := e.codec.ID().String(), e.Format.Name(); {
	case codec == "mjpeg":
		needs.Matrix, needs.Range = frame.MatrixBT470BG, cmp.Or(needs.Range, frame.RangeFull)
	case codec == "webp":
		needs.Matrix, needs.Range = frame.MatrixBT470BG, frame.RangeLimited
	case e.traits().isBT601:
		needs.Matrix, needs.Range = cmp.Or(needs.Matrix, frame.MatrixBT470BG), cmp.Or(needs.Range, frame.RangeLimited)
	case format == "yuv4mpegpipe": // which has a tag for the range
		needs.Untagged = true
	case e.tagsColors():
	case format == "avi", !e.traits().isRaw:
		needs.Untagged, needs.DefaultRange = true, frame.RangeLimited
	}
}

func (c candidate) takenPixels() []frame.PixelFormat {
	if c.pixels != nil {
		return slices.Clone(c.pixels)
	}
	return named[frame.PixelFormat](c.codec.Support().PixelFormats)
}

// defaultPixels narrows what the encoder takes to what plays everywhere.
func (e *Encoder) defaultPixels(pixels []frame.PixelFormat) []frame.PixelFormat {
	codec := e.codec.ID().String()
	profile, _ := setting(e.Options, "profile")
	switch {
	case slices.Contains(e.traits().eightBitProfiles, profile):
		return keepIf(pixels, func(p frame.PixelFormat) bool {
			return p.Depth() == 8 && !p.HasAlpha() && (is420(p) || codec == "dnxhd")
		})
	case e.hardware == videoEngine && profile == "main10": // which a driver does not code from 8 bits
		return []frame.PixelFormat{frame.P010}
	case e.usualPixel != nil:
		return keepIf(pixels, e.usualPixel)
	case codec == "hevc", codec == "h264":
		return keepIf(pixels, func(p frame.PixelFormat) bool { return is420(p) && p.Depth() <= 10 && !p.HasAlpha() })
	}
	return nil
}

func is420(pixel frame.PixelFormat) bool {
	x, y := pixel.ChromaShift()
	return x == 1 && y == 1
}

// equivalents returns the wanted format if it is among those taken, and otherwise those of them that
// hold the same samples. So -pix_fmt works whichever of NVENC and software encodes.
func equivalents(wanted frame.PixelFormat, taken []frame.PixelFormat) []frame.PixelFormat {
	switch {
	case wanted == "":
		return nil
	case taken == nil || slices.Contains(taken, wanted):
		return []frame.PixelFormat{wanted}
	}
	return keepIf(taken, func(p frame.PixelFormat) bool { return samplingOf(p) == samplingOf(wanted) })
}

type sampling struct {
	depth, shiftX, shiftY int
	rgb, alpha, gray      bool
}

func samplingOf(pixel frame.PixelFormat) sampling {
	if pixel == frame.YUV444P16 {
		pixel = frame.YUV444P10
	}
	x, y := pixel.ChromaShift()
	return sampling{pixel.Depth(), x, y, pixel.IsRGB(), pixel.HasAlpha(), strings.HasPrefix(string(pixel), "gray")}
}

func (e *Encoder) audioNeeds() (graph.Output, error) {
	support := e.codec.Support()
	needs := graph.Output{
		Samples: named[frame.SampleFormat](support.SampleFormats), SampleRates: support.SampleRates,
		Channels: named[frame.ChannelLayout](support.Channels),
	}
	switch {
	case e.channels != nil:
		needs.Channels = e.channels
	case strings.HasPrefix(e.Format.Name(), "mxf"):
		needs.SampleRates = []int{48000}
	case e.Format.Name() == "flv" && e.codec.ID().String() == "mp3":
		needs.SampleRates = []int{44100, 22050, 11025}
	}
	switch {
	case e.SampleRate > 0 && needs.SampleRates != nil && !slices.Contains(needs.SampleRates, e.SampleRate):
		return needs, stage.Invalid("%s does not take %s %d; it takes %v", e.name, e.Say("the SampleRate", "-ar"), e.SampleRate, needs.SampleRates)
	case e.Sample != "" && needs.Samples != nil && !slices.Contains(needs.Samples, e.Sample):
		return needs, stage.Invalid("%s does not take %s samples; it takes %v", e.name, e.Sample, needs.Samples)
	}
	return needs, nil
}

func named[T ~string](names []string) []T {
	var values []T
	for _, name := range names {
		values = append(values, T(name))
	}
	return values
}

// keepIf returns nil if it keeps none.
func keepIf[T any](values []T, keep func(T) bool) (kept []T) {
	for _, value := range values {
		if keep(value) {
			kept = append(kept, value)
		}
	}
	return kept
}
