package pipeline

import (
	"bytes"
	"context"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Packet is one encoded picture, or a run of encoded sound. It belongs to whoever receives it, who may
// keep it for as long as they like and need not release it. An application may also make its own, for a Muxer.
type Packet struct {
	Stream *Stream
	// Data is in Annex B form for H.264 and HEVC, with the parameter sets before each keyframe. AAC has
	// no ADTS header, unless it was copied from an input that has one.
	Data []byte
	// PTS is when the packet is shown or heard. DTS is when it is decoded, and rises within a Stream.
	// Either may be a little below zero at the start.
	PTS, DTS, Duration time.Duration
	// Key says that decoding can start here.
	Key bool

	side av.SideData
}

// Stream describes the packets of one stream. They all share it, so it is read-only.
//
// In one that an application makes for a Muxer, video needs only the Codec, and a Header if its keyframes lack their
// parameter sets. So does Opus, which is stereo unless Format.Channels says mono. AAC needs a Header, packets in ADTS,
// or the SampleRate and the Channels of Format. Any other audio needs those two.
type Stream struct {
	// Index is its place among the streams of the Output.
	Index int
	// Codec is libav's name for the codec, such as "h264" or "opus".
	Codec string
	// Format is what was encoded, and tells video from audio.
	Format frame.Format
	// FrameRate is the usual rate of video.
	FrameRate frame.Rational
	// Header is what a decoder is set up with: the parameter sets of H.264 or HEVC in Annex B form, or
	// for other codecs what libav calls extradata. It may be empty.
	Header []byte

	parameters *av.Parameters
	// all lists the streams of the Output.
	all []*Stream
}

func newStream(index int, parameters *av.Parameters) *Stream {
	contents := parameters.Contents()
	s := &Stream{Index: index, Codec: contents.Codec.String(), Header: contents.Header, parameters: parameters}
	if sound := contents.Sound; contents.Kind == av.AudioStream {
		s.Format = frame.Format{
			Media: frame.Audio, TimeBase: frame.Rational(parameters.TimeBase), SampleRate: sound.SampleRate,
			Sample: frame.SampleFormat(sound.SampleFormat), Channels: frame.ChannelLayout(sound.Channels),
		}
		return s
	}
	color := contents.Color
	s.FrameRate = frame.Rational(parameters.FrameRate)
	s.Format = frame.Format{
		TimeBase: frame.Rational(parameters.TimeBase), Width: contents.Width, Height: contents.Height,
		Pixel: frame.PixelFormat(contents.Pixel.String()), Matrix: frame.Matrix(color.Matrix), Range: frame.Range(color.Range),
		Primaries: frame.Primaries(color.Primaries), Transfer: frame.Transfer(color.Transfer), Siting: frame.Siting(color.Siting),
	}
	if contents.Aspect.Num != 0 {
		s.Format.Aspect = frame.Rational(contents.Aspect)
	}
	return s
}

func (s *Stream) isVideo() bool { return s.Format.Media == frame.Video }

// packetTap gives the application a copy of each packet of an output.
func packetTap(ctx context.Context, receive func(context.Context, Packet) error) func([]*av.Parameters, mux.Packet) error {
	var streams []*Stream
	return func(described []*av.Parameters, p mux.Packet) error {
		if streams == nil {
			streams = make([]*Stream, len(described))
			for index, parameters := range described {
				streams[index] = newStream(index, parameters)
				streams[index].all = streams
			}
		}
		times := p.Data.Times()
		if times.PTS == av.NoTimestamp {
			times.PTS = times.DTS
		}
		if times.DTS == av.NoTimestamp {
			times.DTS = times.PTS
		}
		packet := Packet{
			Stream: streams[p.Stream.Index()], Data: bytes.Clone(p.Data.Data()), Key: p.Data.IsKey(), side: p.Data.SideData(),
			PTS: timeline.ToTime(times.PTS, p.TimeBase), DTS: timeline.ToTime(times.DTS, p.TimeBase), Duration: timeline.ToTime(times.Duration, p.TimeBase),
		}
		return fault.Foreign(asApplication(func() error { return receive(ctx, packet) }))
	}
}
