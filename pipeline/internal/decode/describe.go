package decode

import (
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// describe notes what the graphs need to know, from the first frame or, with none, from the container.
func (d *Decoder) describe(first *frame.Frame) {
	if d.Name = d.software.Name(); d.nvdec != nil {
		d.Name = NVDEC
	}
	if d.fallback != nil {
		d.Reason = d.fallback.Error()
	}
	description := &d.Queue.Description
	description.Format, description.Loop = declaredFormat(d.Stream), d.graphRepeats()
	if d.Stream.Kind == av.AudioStream {
		return
	}
	matrix, turned := d.Stream.DisplayMatrix()
	if first != nil {
		if own, found := stage.AVFrame(first).TakeDisplayMatrix(); found {
			matrix, turned = own, true
		}
		if first.Format().Memory != frame.Host {
			description.SoftwarePixel = frame.PixelFormat(d.codec.SoftwarePixelFormat().String())
		}
	}
	if turned && !d.NoAutorotate {
		description.Filters = uprightFilters(matrix)
	}
	if d.Input.Format.Name() == "lavfi" {
		description.UntaggedMatrix = frame.MatrixBT601
	}
	description.FrameRate = d.Rate
}

func declaredFormat(stream *av.Stream) frame.Format {
	if stream.Kind == av.AudioStream {
		return frame.Format{
			Media: frame.Audio, TimeBase: frame.Rational{Num: 1, Den: stream.Sound.SampleRate},
			SampleRate: stream.Sound.SampleRate, Sample: frame.SampleFormat(stream.Sound.SampleFormat),
			Channels: frame.ChannelLayout(av.DefaultChannels(stream.Channels)),
		}
	}
	return frame.Format{
		TimeBase: frame.Rational(stream.TimeBase), Width: stream.Width, Height: stream.Height,
		Pixel: frame.PixelFormat(stream.Pixel.String()),
	}
}

// uprightFilters returns the filters that do to a picture what its display matrix asks of a player.
func uprightFilters(m av.DisplayMatrix) []graph.Filter {
	degrees := math.Round(math.Atan2(m.B, m.A) * 180 / math.Pi)
	switch {
	case math.Mod(degrees, 90) != 0:
		return []graph.Filter{graph.Use("rotate", graph.Set("angle", degrees*math.Pi/180))}
	case math.Abs(m.B) > math.Abs(m.A):
		return []graph.Filter{graph.Use("transpose", graph.Set("dir", transposition(m)))}
	}
	var flips []graph.Filter
	if m.A < 0 {
		flips = append(flips, graph.Use("hflip"))
	}
	if m.D < 0 {
		flips = append(flips, graph.Use("vflip"))
	}
	return flips
}

func transposition(m av.DisplayMatrix) string {
	switch {
	case m.B > 0 && m.C < 0:
		return "clock"
	case m.B > 0:
		return "cclock_flip"
	case m.C < 0:
		return "clock_flip"
	default:
		return "cclock"
	}
}
