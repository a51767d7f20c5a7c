package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// PacketConfig describes a stream of packets that the application has, as from RTP.
type PacketConfig struct {
	// Codec is "h264", "hevc", "vp8", "vp9", "av1", "opus" or "aac", or a MIME type of one, such as "video/H264".
	Codec string
	// Header is as in a Stream. It is needed for AAC with no ADTS headers, and for H.264 or HEVC whose parameter sets
	// are not among its packets.
	Header []byte
	// ClockRate is that of RTP timestamps. The default is 90000 for video and 48000 for Opus.
	ClockRate int
	// NeedKeyframe asks the sender for one, as with RTCP's picture loss indication. It is called from Push and Lost,
	// about once a second for as long as pictures cannot be decoded. It may be nil.
	NeedKeyframe func()
	// NoNVDEC decodes in software even where there is a GPU.
	NoNVDEC bool
}

// DecoderConfig says what a Decoder takes, and where its frames go.
type DecoderConfig struct {
	PacketConfig
	// Frames borrows each frame, on the goroutine that has pushed its packet. It must not call the Decoder.
	Frames func(context.Context, *frame.Frame) error
	// Device offers NVDEC, and must stay open until the Decoder is closed. It may be nil.
	Device *hwctx.Device
	// Now gives the time of a first RTP timestamp. The default is zero.
	Now    func() time.Duration
	Limits graph.Limits
	// Logger gets notes. What libav says of damaged packets has the level Debug. Nil means slog.Default().
	Logger *slog.Logger
}

// DecoderStats says what a Decoder has done.
type DecoderStats struct {
	// Name and Reason are as in a Coder.
	Name, Reason string
	// Damaged counts the packets that could not be decoded cleanly.
	Packets, Frames, Damaged int64
}

// Decoder turns an application's packets into frames, with no probing and no goroutine of its own. A picture comes
// out as soon as its packet is in, unless the stream reorders them. After Lost, or damage that the codec reports, none
// comes out until a keyframe. It is safe for concurrent use.
//
// A PacketSource and an input of package compose each have one.
type Decoder struct {
	config DecoderConfig
	scope  av.Scope
	media  frame.MediaType
	// device may be asked again until the first packet, and gives nil if there is none.
	device func() *hwctx.Device

	mu sync.Mutex
	// codec is nil after Close.
	codec *decode.Pushed
	stats DecoderStats
	rtp   rtpClock
	// asked is when a keyframe was last asked for, if none has come since.
	asked time.Time
}

var packetCodecs = []string{"h264", "hevc", "vp8", "vp9", "av1", "opus", "aac"}

// codecName returns libav's name for a codec that may be given by its MIME type.
func codecName(given string) string {
	name := strings.ToLower(given[strings.IndexByte(given, '/')+1:])
	return cmp.Or(map[string]string{"h265": "hevc", "mpeg4-generic": "aac"}[name], name)
}

// NewDecoder opens a Decoder, which the caller closes.
func NewDecoder(config DecoderConfig) (*Decoder, error) {
	name := codecName(config.Codec)
	switch {
	case !slices.Contains(packetCodecs, name):
		return nil, stage.Invalid("%q is not one of the codecs %s", config.Codec, strings.Join(packetCodecs, ", "))
	case config.ClockRate < 0:
		return nil, stage.Invalid("%d is not a clock rate", config.ClockRate)
	case config.Frames == nil:
		return nil, stage.Invalid("the Decoder has no Frames")
	}
	d := &Decoder{config: config, device: func() *hwctx.Device { return config.Device }, rtp: rtpClock{rate: config.ClockRate}}
	if name == "opus" || name == "aac" {
		d.media = frame.Audio
	}
	if name != "aac" {
		d.rtp.rate = cmp.Or(config.ClockRate, map[frame.MediaType]int{frame.Video: 90_000, frame.Audio: 48_000}[d.media])
	}
	logger := cmp.Or(config.Logger, slog.Default())
	d.scope = av.NewScope(slog.New(debugHandler{logger.Handler()}), secret.Known{}, nil)
	env := stage.Env{Logger: logger, Scope: d.scope, Limits: config.Limits.WithDefaults()}
	var err error
	if d.codec, err = decode.NewPushed(env, av.FindCodecID(name), bytes.Clone(config.Header), frame.Rational(av.Microsecond)); err != nil {
		d.scope.Close()
		return nil, stage.Invalid("cannot decode %s with that Header: %w", name, err)
	}
	d.stats.Name = d.codec.Name()
	return d, nil
}

// Push decodes one whole picture, or one packet of sound, of which it reads only the Data and the PTS. Packets come in
// the order of decoding. A damaged one is no error. After Close it gives ErrClosed.
func (d *Decoder) Push(ctx context.Context, p Packet) error {
	return d.withCodec(func() error { return d.push(ctx, p.Data, p.PTS) })
}

// PushRTP is Push for what a depacketizer gives, with its RTP timestamp. The first timestamp stands for the moment
// at which it is pushed, and later ones may wrap around.
func (d *Decoder) PushRTP(ctx context.Context, data []byte, timestamp uint32) error {
	return d.withCodec(func() error {
		if d.rtp.rate == 0 {
			return stage.Invalid("RTP timestamps of AAC need a ClockRate")
		}
		return d.push(ctx, data, d.rtp.timeOf(timestamp, d.config.Now))
	})
}

// SyncRTP takes the two timestamps of an RTCP sender report. From then on PushRTP gives the sender's own time, which
// is the same for all of its tracks, and so keeps pictures and sound together whichever came first.
func (d *Decoder) SyncRTP(rtpTime uint32, ntpTime uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rtp.sync(rtpTime, ntpTime)
}

func (d *Decoder) push(ctx context.Context, data []byte, pts time.Duration) error {
	if err := fault.Cause(ctx); err != nil || len(data) == 0 { // libav would take an empty one for the end
		return err
	}
	if d.stats.Packets++; d.stats.Packets == 1 && !d.config.NoNVDEC {
		if device := d.device(); device != nil {
			d.codec.UseNVDEC(device)
		}
	}
	return d.codec.Decode(data, timeline.ToTicks(pts, av.Microsecond), d.emitter(ctx))
}

func (d *Decoder) emitter(ctx context.Context) func(*frame.Frame) error {
	return func(f *frame.Frame) error {
		d.stats.Frames++
		d.asked = time.Time{}
		return fault.Foreign(d.config.Frames(ctx, f))
	}
}

// Lost says that packets are missing before the next. Lost sound only leaves a gap.
func (d *Decoder) Lost() {
	_ = d.withCodec(func() error { // once it is closed there is nothing to lose
		d.codec.AwaitsKey = d.media == frame.Video
		return nil
	})
}

// withCodec does something under the lock, and then asks for a keyframe if one is due.
func (d *Decoder) withCodec(action func() error) error {
	const askAgainAfter = time.Second
	asks := false
	err := func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.codec == nil {
			return ErrClosed
		}
		err := action()
		if d.stats.Name, d.stats.Damaged = d.codec.Name(), d.codec.Damaged; d.codec.Fallback != nil {
			d.stats.Reason = d.codec.Fallback.Error()
		}
		if asks = d.codec.NeedsKey() && time.Since(d.asked) >= askAgainAfter; asks {
			d.asked = time.Now()
		}
		return err
	}()
	if asks && d.config.NeedKeyframe != nil {
		d.config.NeedKeyframe()
	}
	return err
}

// Stats may also be called after Close.
func (d *Decoder) Stats() DecoderStats {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stats
}

// Close gives Frames the pictures that were held back for reordering, and frees the Decoder. A second call does nothing.
func (d *Decoder) Close(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.codec == nil {
		return nil
	}
	codec := d.codec
	defer d.scope.Close()
	defer codec.Close()
	d.codec = nil
	if err := codec.Flush(d.emitter(ctx)); err != nil {
		return fmt.Errorf("cannot finish decoding: %w", err)
	}
	return nil
}
