package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

// needs returns what the graph must give the encoder in use.
func (e *encoder) needs() (graph.Output, error) {
	if e.track.isAudio() {
		return e.audioNeeds()
	}
	video, codec := e.track.output.Video, e.codec()
	color, err := av.ColorSetBy(e.offered())
	if err != nil {
		return graph.Output{}, invalidJobError{err}
	}
	needs := graph.Output{Pixels: e.pixels(), Matrix: frame.Matrix(color.Matrix), Range: frame.Range(color.Range)}
	if codec.IsNVENC() && e.device.HasCUDA() {
		needs.Memory = frame.CUDA
	}
	needs.Filters = video.scaling()
	if asked := equivalents(video.Pixel, needs.Pixels); len(asked) > 0 {
		needs.Pixels = asked
		if strings.HasPrefix(string(video.Pixel), "yuvj") {
			needs.Range = frame.RangeFull
		}
	} else {
		needs.DefaultPixels = e.defaultPixels(needs.Pixels)
	}
	switch codec.ID().String() {
	case "h264", "hevc", "av1":
		needs.EvenSize = true
	case "mjpeg":
		needs.Matrix, needs.Range = frame.MatrixBT470BG, cmp.Or(needs.Range, frame.RangeFull)
	case "webp":
		needs.Matrix, needs.Range = frame.MatrixBT470BG, frame.RangeLimited
	}
	return needs, nil
}

func (v Video) scaling() []graph.Filter {
	if v.Width == 0 {
		return nil
	}
	return []graph.Filter{graph.Use("scale", graph.Set("w", v.Width), graph.Set("h", v.Height))}
}

func (e *encoder) pixels() []frame.PixelFormat {
	if e.codec().IsNVENC() {
		return nvencPixels(e.codec())
	}
	return named[frame.PixelFormat](e.codec().Support().PixelFormats)
}

// defaultPixels narrows what the encoder takes to what plays everywhere.
func (e *encoder) defaultPixels(pixels []frame.PixelFormat) []frame.PixelFormat {
	var wanted func(frame.PixelFormat) bool
	switch codec := e.codec(); {
	case codec.Name() == "h264_nvenc" && len(e.candidates) == 1:
		// Few cards have 10-bit H.264, and there is no software encoder to turn to.
		wanted = func(p frame.PixelFormat) bool { return is420(p) && p.Depth() == 8 }
	case codec.ID().String() == "h264" || codec.ID().String() == "hevc":
		wanted = func(p frame.PixelFormat) bool { return is420(p) && p.Depth() <= 10 && !p.HasAlpha() }
	case codec.Name() == "libvpx-vp9":
		// Newer versions of libav list more formats with alpha, and refuse them as experimental.
		wanted = func(p frame.PixelFormat) bool { return !p.HasAlpha() || p == frame.YUVA420P }
	case codec.Name() == "mjpeg":
		wanted = func(p frame.PixelFormat) bool { return strings.HasPrefix(string(p), "yuvj") }
	default:
		return nil
	}
	if narrowed := keepIf(pixels, wanted); len(narrowed) > 0 {
		return narrowed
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
	rgb, alpha, grey      bool
}

func samplingOf(pixel frame.PixelFormat) sampling {
	if pixel == frame.YUV444P16 {
		pixel = frame.YUV444P10
	}
	x, y := pixel.ChromaShift()
	return sampling{pixel.Depth(), x, y, pixel.IsRGB(), pixel.HasAlpha(), strings.HasPrefix(string(pixel), "gray")}
}

// ignoresPixel reports whether the output asks for a pixel format that the encoder has nothing like.
func (e *encoder) ignoresPixel() bool {
	wanted := e.track.output.Video.Pixel
	return !e.track.isAudio() && wanted != "" && len(equivalents(wanted, e.pixels())) == 0
}

// opusChannels are the layouts that libopus takes. It does not declare them, and refuses "5.1(side)".
var opusChannels = []frame.ChannelLayout{"mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"}

func (e *encoder) audioNeeds() (graph.Output, error) {
	out, codec := e.track.output, e.codec()
	support := codec.Support()
	needs := graph.Output{
		Samples: named[frame.SampleFormat](support.SampleFormats), SampleRates: support.SampleRates,
		Channels: named[frame.ChannelLayout](support.Channels),
	}
	switch {
	case codec.Name() == "libopus":
		needs.Channels = opusChannels
	case strings.HasPrefix(out.format.Name(), "mxf"):
		needs.SampleRates = []int{48000}
	case out.format.Name() == "flv" && codec.ID().String() == "mp3":
		needs.SampleRates = []int{44100, 22050, 11025}
	}
	switch rate, sample := out.Audio.SampleRate, out.Audio.Sample; {
	case rate > 0 && needs.SampleRates != nil && !slices.Contains(needs.SampleRates, rate):
		return needs, invalid("%s does not take -ar %d; it takes %v", codec.Name(), rate, needs.SampleRates)
	case sample != "" && needs.Samples != nil && !slices.Contains(needs.Samples, sample):
		return needs, invalid("%s does not take %s samples; it takes %v", codec.Name(), sample, needs.Samples)
	}
	return out.Audio.narrow(needs), nil
}

// narrow replaces each list of choices with what the user has asked for, if anything.
func (a Audio) narrow(needs graph.Output) graph.Output {
	if a.SampleRate > 0 {
		needs.SampleRates = []int{a.SampleRate}
	}
	if a.Channels > 0 {
		needs.Channels = []frame.ChannelLayout{frame.ChannelLayout(av.DefaultChannels(a.Channels))}
	}
	if a.Sample != "" {
		needs.Samples = []frame.SampleFormat{a.Sample}
	}
	return needs
}

func named[T ~string](names []string) []T {
	var values []T
	for _, name := range names {
		values = append(values, T(name))
	}
	return values
}

func keepIf[T any](values []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !keep(value) })
}
