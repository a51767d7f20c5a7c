package pipeline

import (
	"cmp"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

// videoTick is the time base of pushed video that names none. The usual rates are whole numbers of it.
var videoTick = frame.Rational{Num: 1, Den: 360_000}

// isUsable reports whether a rate or a time base is unset, or one that libav can count in.
func isUsable(r frame.Rational) bool {
	return r == frame.Rational{} || min(r.Num, r.Den) > 0 && max(r.Num, r.Den) <= math.MaxInt32
}

// complete checks the config, fills in its defaults, and names its format as frames will.
func (c *SourceConfig) complete() error {
	switch {
	case !isUsable(c.FrameRate):
		return invalid("%v is not a frame rate", c.FrameRate)
	case !isUsable(c.Format.TimeBase):
		return invalid("%v is not a time base", c.Format.TimeBase)
	case c.WhenFull < Wait || c.WhenFull > DropNewest:
		return invalid("%d is not a DropPolicy", c.WhenFull)
	case c.Queue < 0:
		return invalid("a queue cannot hold %d frames", c.Queue)
	case c.Format.Media != frame.Video && c.Format.Media != frame.Audio:
		return invalid("%d is not a MediaType", c.Format.Media)
	case c.Format.Media == frame.Audio:
		return c.completeAudio()
	default:
		return c.completeVideo()
	}
}

func (c *SourceConfig) completeVideo() error {
	pixel, err := frame.ParsePixelFormat(string(c.Format.Pixel))
	if err != nil {
		return invalidJobError{err}
	}
	if min(c.Format.Width, c.Format.Height) < 1 {
		return invalid("%dx%d is not a size that a picture can have", c.Format.Width, c.Format.Height)
	}
	if !isUsable(c.Format.Aspect) {
		return invalid("%v is not an aspect", c.Format.Aspect)
	}
	if err := checkTags(c.Format); err != nil {
		return err
	}
	c.Format.Pixel, c.FrameRate, c.Queue = pixel, knownRate(c.FrameRate), cmp.Or(c.Queue, 2)
	if c.Still {
		c.WhenFull, c.Queue = DropOldest, 1
	}
	return nil
}

// checkTags refuses a name that libav lacks, which a frame would drop in silence.
func checkTags(format frame.Format) error {
	sample := av.NewFrame()
	defer sample.Free()
	wanted := av.Color{
		Matrix: string(format.Matrix), Range: string(format.Range), Primaries: string(format.Primaries),
		Transfer: string(format.Transfer), Siting: string(format.Siting),
	}
	if sample.SetColor(wanted); sample.Color() != wanted {
		return invalid("libav does not know all of the colour tags %+v; its names are such as bt709 and tv", wanted)
	}
	return nil
}

func (c *SourceConfig) completeAudio() error {
	if c.Still {
		return invalid("audio cannot be Still")
	}
	sample, err := frame.NewAudio(c.Format, 1)
	if sample.Release(); err != nil {
		return invalid("%q is not a format of audio, such as 48000 Hz stereo s16", c.Format)
	}
	c.Format, c.Queue = sample.Format(), cmp.Or(c.Queue, 64)
	return nil
}

// timeBase is that in which frames reach the graphs.
func (c *SourceConfig) timeBase() frame.Rational {
	if c.Format.Media == frame.Audio {
		return frame.Rational{Num: 1, Den: c.Format.SampleRate}
	}
	return cmp.Or(c.Format.TimeBase, videoTick)
}

func (c *SourceConfig) newClock() clock {
	if c.Format.Media == frame.Audio {
		return &audioClock{}
	}
	return &videoClock{timeBase: c.timeBase(), rate: c.FrameRate}
}

// label returns a reference to a frame that has the Source's tags and time base where it had none.
func (c *SourceConfig) label(f *frame.Frame) *frame.Frame {
	format, declared := f.Format(), c.Format
	if format.TimeBase.Float() <= 0 {
		format.TimeBase = cmp.Or(declared.TimeBase, period(c.FrameRate))
		if format.Media == frame.Audio {
			format.TimeBase = cmp.Or(declared.TimeBase, frame.Rational{Num: 1, Den: format.SampleRate})
		}
	}
	if format.Pixel.IsRGB() == declared.Pixel.IsRGB() {
		format.Matrix, format.Range = cmp.Or(format.Matrix, declared.Matrix), cmp.Or(format.Range, declared.Range)
		format.Siting = cmp.Or(format.Siting, declared.Siting)
	}
	format.Primaries, format.Transfer = cmp.Or(format.Primaries, declared.Primaries), cmp.Or(format.Transfer, declared.Transfer)
	format.Aspect = cmp.Or(format.Aspect, declared.Aspect)
	labelled := f.Ref()
	labelled.Retag(format)
	labelled.SetBands(frame.Bands{}) // they would tell of changes since a frame that may be dropped
	return labelled
}

func (c *SourceConfig) description() graph.Input {
	description := graph.Input{Format: c.Format, Still: c.Still}
	description.Format.TimeBase = c.timeBase()
	if c.Format.Media == frame.Video {
		description.FrameRate = c.FrameRate
	}
	return description
}

// stream describes the Source as far as the choice of streams looks.
func (c *SourceConfig) stream() av.Stream {
	return av.Stream{
		Kind: kindOf(c.Format.Media), TimeBase: av.Rational(c.timeBase()), FrameRate: av.Rational(knownRate(c.FrameRate)),
		Width: c.Format.Width, Height: c.Format.Height,
	}
}
