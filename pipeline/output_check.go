package pipeline

import (
	"cmp"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

func (out *output) validate() error {
	if out.Start < 0 || out.Duration < 0 || out.Video.Frames < 0 {
		return invalid("its start, its duration and its number of frames cannot be negative")
	}
	return cmp.Or(out.validateDestination(), out.Video.validate(), out.Audio.validate())
}

func (out *output) validateDestination() error {
	video := out.Video
	encodes := video.Codec != "" || out.Audio.Codec != "" || video.LowLatency || video.BitRate != 0 ||
		video.KeyframeInterval != 0 || video.Refresh
	switch {
	case out.URL == "" && out.Format == "" && out.Packets == nil && out.Frames == nil:
		return invalid("it has no URL, and neither Packets nor Frames")
	case out.givesOnlyToApplication() && out.Format != "":
		return invalid("a Format needs a URL; OpenMuxer can write Packets in one")
	case out.Frames != nil && (out.URL != "" || out.Packets != nil):
		return invalid("Frames takes the place of a URL and of Packets; give those an Output of their own")
	case out.Frames != nil && encodes:
		return invalid("Frames takes the place of the encoders, so their settings would have no effect")
	case video.Memory != frame.Host && (out.Frames == nil || video.Memory != frame.CUDA):
		return invalid("Video.Memory is for an Output with Frames, and is frame.Host or frame.CUDA")
	}
	return nil
}

func (v Video) validate() error {
	switch {
	case v.FrameRate != frame.Rational{} && v.FrameRate.Float() <= 0:
		return invalid("%v is not a frame rate", v.FrameRate)
	case v.Width < 0 || v.Height < 0 || (v.Width == 0) != (v.Height == 0):
		return invalid("%dx%d is not a size", v.Width, v.Height)
	case v.KeyframeInterval < OnRequest:
		return invalid("keyframes cannot be %v apart", v.KeyframeInterval)
	}
	if _, err := frame.ParsePixelFormat(string(v.Pixel)); v.Pixel != "" && err != nil {
		return invalidJobError{err}
	}
	return checkBitRate(v.BitRate)
}

func (a Audio) validate() error {
	switch {
	case a.SampleRate < 0:
		return invalid("%d is not a sample rate", a.SampleRate)
	case a.Channels < 0 || a.Channels > 0 && strings.Contains(av.DefaultChannels(a.Channels), "channels"):
		return invalid("there is no usual layout of %d channels; use the pan or the aformat filter", a.Channels)
	case a.Sample == "":
		return nil
	}
	trial, err := frame.NewAudio(frame.Format{Media: frame.Audio, SampleRate: 1, Sample: a.Sample, Channels: "mono"}, 1)
	if trial.Release(); err != nil {
		return invalid("%q is not a sample format, such as s16 or fltp", a.Sample)
	}
	return nil
}
