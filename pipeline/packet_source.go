package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/ops"
)

// PacketSourceConfig describes a PacketSource.
type PacketSourceConfig struct {
	PacketConfig
	// Format is what the graphs are planned for, as in a SourceConfig. Of video it needs only the Width and the Height.
	// Without one, Open waits for the first frame, except of Opus, which is stereo at 48000 Hz.
	Format frame.Format
	// FrameRate is the usual rate of video. The default is 30.
	FrameRate frame.Rational
}

// PacketSource is a Source that takes one stream of packets, as pion or gortsplib give them. They are decoded as
// they are pushed, on the job's NVDEC where it can, or in software if the first comes before Open.
//
// It counts as a real-time input, so others go on without it. It drops no frame: Push waits while the job is behind.
// Its methods may be called from any goroutine.
type PacketSource struct {
	config  PacketSourceConfig
	decoder *Decoder
	source  *Source
	// job is set by Open.
	job atomic.Pointer[packetJob]

	// described is closed once the Source has its format, or never will.
	describing sync.Once
	described  chan struct{}
}

// packetJob is what the PacketSources of a job share.
type packetJob struct {
	device *hwctx.Device
	// origin returns the moment at which it was first called.
	origin func() time.Time
}

// NewPacketSource returns one, which serves as one Input of one Job. That closes it, if the caller has not.
func NewPacketSource(config PacketSourceConfig) (s *PacketSource, err error) {
	s = &PacketSource{config: config, source: &Source{}, described: make(chan struct{})}
	if s.decoder, err = NewDecoder(DecoderConfig{PacketConfig: config.PacketConfig, Frames: s.pass, Now: s.now}); err != nil {
		return nil, err
	}
	s.source.packets = s
	s.decoder.device = func() *hwctx.Device { return cmp.Or(s.job.Load(), &packetJob{}).device }
	switch format := &s.config.Format; {
	case codecName(config.Codec) == "opus" && *format == frame.Format{}:
		*format = frame.Format{Media: frame.Audio, SampleRate: 48_000, Sample: "fltp", Channels: "stereo"}
	case *format != frame.Format{} && s.decoder.media == frame.Video:
		format.Pixel = cmp.Or(format.Pixel, frame.YUV420P)
	case *format != frame.Format{}:
		format.Media, format.Sample = frame.Audio, cmp.Or(format.Sample, "fltp")
	}
	return s, nil
}

// Input returns the Input of a Job that reads the PacketSource.
func (s *PacketSource) Input() Input { return Input{Source: s.source} }

// Push is that of a Decoder. Timestamps are kept, as those of a Source are. It gives ErrClosed as Source.Push does.
func (s *PacketSource) Push(ctx context.Context, p Packet) error { return s.decoder.Push(ctx, p) }

// PushRTP is that of a Decoder. The job's time starts with the first packet of any of its PacketSources, or in Open if
// it has other inputs.
func (s *PacketSource) PushRTP(ctx context.Context, data []byte, timestamp uint32) error {
	return s.decoder.PushRTP(ctx, data, timestamp)
}

// Lost is that of a Decoder.
func (s *PacketSource) Lost() { s.decoder.Lost() }

// Stats is that of a Decoder.
func (s *PacketSource) Stats() DecoderStats { return s.decoder.Stats() }

// Close ends the stream after the packets that have been pushed. It waits for room for any pictures that were held
// back for reordering, until ctx ends.
func (s *PacketSource) Close(ctx context.Context) error {
	defer s.source.Close()
	err := s.decoder.Close(ctx)
	if s.config.Format == (frame.Format{}) {
		s.describing.Do(func() {
			s.source.fault = errors.New("it was closed before any of its packets could be decoded")
			close(s.described)
		})
	}
	if errors.Is(err, ErrClosed) {
		return nil
	}
	return err
}

func (s *PacketSource) now() time.Duration {
	if job := s.job.Load(); job != nil {
		return time.Since(job.origin())
	}
	return 0
}

func (s *PacketSource) pass(ctx context.Context, f *frame.Frame) error {
	s.describe(f, f.Format().Memory)
	return s.source.Push(ctx, f)
}

// describe gives the Source its format, unless it has one. It is given the first frame, or nil if that is declared.
func (s *PacketSource) describe(first *frame.Frame, memory frame.Memory) {
	s.describing.Do(func() {
		defer close(s.described)
		format, orientation := s.config.Format, frame.Orientation{}
		if format == (frame.Format{}) {
			format, orientation = first.Format(), first.Orientation()
		} else if memory != frame.Host && format.Pixel == frame.YUV420P {
			format.Pixel, format.Memory = frame.NV12, memory
		}
		const burst = 8 // of pictures, as after a keyframe that was slow to arrive
		config := SourceConfig{Format: format, FrameRate: cmp.Or(s.config.FrameRate, frame.Rational{Num: 30, Den: 1}), isDecoded: true}
		if format.Media == frame.Video {
			config.Queue = burst
		}
		if format.Memory != frame.Host {
			config.SoftwarePixel, _ = ops.Resampled(format.Pixel, format.Pixel)
		}
		s.source.configure(config)
		s.source.queue.Description.Orientation = orientation
	})
}

// awaitPacketSources comes before anything looks at the formats of the Sources.
func (p *Pipeline) awaitPacketSources() error {
	sources, shared := p.packetSources, &packetJob{origin: sync.OnceValue(time.Now)}
	if slices.ContainsFunc(sources, func(s *PacketSource) bool { return s.decoder.media == frame.Video }) {
		if err := p.openDevice(p.job.DeviceConfig); err != nil {
			return err
		}
		shared.device = p.job.Device
	}
	if len(sources) < len(p.job.Inputs) {
		shared.origin()
	}
	for _, s := range sources {
		s.job.Store(shared)
	}
	for _, s := range sources {
		if s.config.Format != (frame.Format{}) {
			memory := frame.Host
			if s.decoder.media == frame.Video && !s.config.NoNVDEC && shared.device.HasCUDA() {
				memory = frame.CUDA
			}
			s.describe(nil, memory)
		}
		select {
		case <-s.described:
		case <-p.life.Done():
			return fault.Cause(p.life)
		}
	}
	return nil
}
