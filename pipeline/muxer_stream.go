package pipeline

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// muxedStream is what a Muxer knows of one of its streams.
type muxedStream struct {
	*Stream
	// bare is nil for a stream of an Output, whose packets lack nothing.
	bare    *mux.Bare
	isVideo bool
	// joined says that it has had a keyframe, and isTimed that its first packet can be written.
	joined, isTimed bool
	// index is its place in the header, unless it isLeftOut of that.
	index     int
	isLeftOut bool
}

type muxedPacket struct {
	stream *muxedStream
	packet av.Packet
	times  mux.Times
}

// adopt makes those the Muxer's streams, or after a failure leaves it none.
func (m *Muxer) adopt(streams []*Stream) error {
	for place, s := range streams {
		if s == nil || slices.Index(streams, s) < place {
			m.free()
			return stage.Invalid("stream %d is nil, or is listed twice", place)
		}
		muxed, err := m.newStream(s)
		if err != nil {
			m.free()
			return fmt.Errorf("stream %d: %w", place, err)
		}
		m.streams = append(m.streams, muxed)
	}
	return nil
}

func (m *Muxer) newStream(s *Stream) (*muxedStream, error) {
	if s.parameters != nil {
		return &muxedStream{Stream: s, isVideo: s.isVideo(), isTimed: true}, nil
	}
	codec := av.FindCodecID(codecName(s.Codec))
	switch kind := codec.Kind(); {
	case kind != av.VideoStream && kind != av.AudioStream:
		return nil, stage.Invalid("%q is not a codec of video or audio, such as h264, hevc, vp8, vp9, av1, opus or aac", s.Codec)
	case !isUsable(s.FrameRate):
		return nil, stage.Invalid("%v is not a frame rate", s.FrameRate)
	}
	sound := av.Sound{SampleRate: s.Format.SampleRate, Channels: string(s.Format.Channels)}
	bare, err := mux.NewBare(m.env, av.Contents{Codec: codec, Header: s.Header, Sound: sound}, av.Rational(s.FrameRate))
	isVideo := codec.Kind() == av.VideoStream
	return &muxedStream{Stream: s, bare: bare, isVideo: isVideo, isTimed: !isVideo}, err
}

func (m *Muxer) streamOf(p Packet) (*muxedStream, error) {
	if p.Stream == nil {
		return nil, stage.Invalid("a packet needs a Stream")
	}
	if len(m.streams) == 0 {
		streams := p.Stream.all
		if streams == nil {
			streams = []*Stream{p.Stream}
		}
		if err := m.adopt(streams); err != nil {
			return nil, err
		}
	}
	switch place := slices.IndexFunc(m.streams, func(s *muxedStream) bool { return s.Stream == p.Stream }); {
	case place < 0:
		return nil, stage.Invalid("a packet of %s has a Stream that is not among the Muxer's; list all in MuxerConfig.Streams, "+
			"unless they are those of one Output", p.Stream.Codec)
	case m.streams[place].isLeftOut:
		return nil, fmt.Errorf("its stream %d (%s) has begun too late, and was left out", place, p.Stream.Codec)
	default:
		return m.streams[place], nil
	}
}

func (m *Muxer) free() {
	for _, s := range m.streams {
		if s.bare != nil {
			s.bare.Close()
		}
	}
	for _, p := range m.early {
		p.packet.Free()
	}
	m.streams, m.early = nil, nil
}

// described returns nil until the stream is.
func (s *muxedStream) described() *av.Parameters {
	if s.bare != nil {
		return s.bare.Parameters
	}
	return s.parameters
}

// take returns a copy, which the caller frees, or the zero Packet if there is nothing to write yet.
func (s *muxedStream) take(p Packet) (av.Packet, error) {
	switch {
	case s.bare == nil:
		return av.NewPacket(p.Data, p.Key, p.side)
	case len(p.Data) == 0:
		return av.Packet{}, nil
	}
	return s.bare.Take(p.Data, p.Key)
}

func (s *muxedStream) foresee(times mux.Times) {
	if s.bare != nil {
		s.isTimed = s.bare.Foresee(times)
	}
}

func (s *muxedStream) time(times mux.Times, packet av.Packet) mux.Times {
	if s.bare != nil {
		return s.bare.Time(times, packet)
	}
	return times
}
