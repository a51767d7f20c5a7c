package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// maxDecoderThreads is libav's bound on those that it starts unasked.
const maxDecoderThreads = 16

// threading starts no thread for pictures so small that handing them over would cost a tenth of the work.
func (c Config) threading() av.Options {
	const fewestPixels = 1 << 17
	switch pixels := c.Stream.Width * c.Stream.Height; {
	case c.Stream.Kind != av.VideoStream:
	case c.Input.Kind.IsLive() && c.Input.Kind != endpoint.PlayedFile:
		return c.liveThreading()
	case pixels > 0 && pixels < fewestPixels:
		return av.Options{"threads": "1"}
	}
	return av.Options{}
}

// liveThreading keeps the delay short, since each thread of a decoder holds back a frame.
func (c Config) liveThreading() av.Options {
	const maxDelay = 500 * time.Millisecond
	frames := int(timeline.ToTicks(maxDelay, timeline.Period(timeline.KnownRate(frame.Rational(c.Stream.FrameRate)))))
	switch {
	case frames < 2 || c.LowLatency:
		return av.Options{"thread_type": "slice"}
	case frames < min(runtime.NumCPU(), maxDecoderThreads):
		return av.Options{"threads": strconv.Itoa(frames)}
	}
	return av.Options{}
}

// Choose returns the software decoder of a stream. The user may have requested one, or a codec.
func Choose(requested string, stream *av.Stream) (av.Codec, error) {
	if requested != "" {
		codec, found := Find(requested)
		if !found || codec.Kind() != stream.Kind {
			return codec, stage.Invalid("there is no %v decoder %q", stream.Kind, requested)
		}
		return codec, nil
	}
	if hasWebMAlpha(stream) {
		// libav's own decoders of VP8 and VP9 leave the alpha out.
		name := map[string]string{"vp8": "libvpx", "vp9": "libvpx-vp9"}[stream.Codec.String()]
		if codec, found := av.FindDecoder(name); found {
			return codec, nil
		}
	}
	codec, found := stream.Codec.Decoder()
	if !found {
		return codec, fmt.Errorf("this build of FFmpeg has no decoder for its %v (%v)", stream.Kind, stream.Codec)
	}
	return codec, nil
}

// Find returns the software decoder that a name stands for. That of hardware, such as h264_cuvid or h264_qsv, stands for its codec.
func Find(name string) (codec av.Codec, found bool) {
	if id := av.FindCodecID(codecOfHardware(name)); id != av.NoCodec {
		return id.Decoder()
	}
	return av.FindDecoder(name)
}

func hasWebMAlpha(stream *av.Stream) bool {
	return stream.Metadata["alpha_mode"] == "1" || stream.Metadata["ALPHA_MODE"] == "1"
}

func (d *Decoder) openSoftware() (*av.Decoder, error) {
	codec, err := av.OpenDecoder(av.DecoderConfig{
		Codec: d.software, Stream: d.Stream, Options: d.options, Scope: d.Scope, MaxPixels: d.Limits.FramePixels,
	})
	if _, ok := errors.AsType[*av.OptionError](err); ok {
		return nil, stage.Invalid("%w", err)
	}
	return codec, err
}

// next returns the next frame, or io.EOF.
func (d *Decoder) next(ctx context.Context) (*frame.Frame, error) {
	if d.readsOnlyPackets() {
		return d.nextByPackets(ctx)
	}
	f, err := d.nextPastDamage(ctx)
	if !d.FailOnDamage || d.errorCount() == 0 || err != nil && !errors.Is(err, io.EOF) {
		return f, err
	}
	f.Release()
	return nil, d.damage.failure()
}

func (d *Decoder) nextPastDamage(ctx context.Context) (*frame.Frame, error) {
	if d.engineDue {
		d.engineDue = false
		d.startEngine()
	}
	for {
		var admitted bool
		err := d.codec.Receive(d.scratch)
		switch {
		case err == nil:
			if err = d.Limits.CheckSize(d.scratch.Size()); err != nil {
				d.scratch.Unref()
				err = d.damage.noteTooLarge(err)
			} else if admitted, err = d.admit(); admitted {
				return d.takeFrame()
			}
		case errors.Is(err, av.ErrEOF):
			err = d.end()
		case errors.Is(err, av.ErrAgain):
			err = d.feed(ctx)
		default:
			err = d.tolerate(err)
		}
		if err != nil {
			return nil, err
		}
	}
}

// end returns nil if the hardware has given nothing, and software is to try.
func (d *Decoder) end() error {
	if d.hardware != nil && !d.damage.decoded && !d.history.broken && len(d.history.packets) > 0 {
		return d.retreat(errors.New(d.hardware.name + " gave no picture"))
	}
	return cmp.Or(d.damage.tooLarge, io.EOF)
}

// nextPacket lends a packet, or returns the zero Packet at the end of the stream.
func (d *Decoder) nextPacket(ctx context.Context) (packet av.Packet, number int64, err error) {
	if !d.history.hasUnsent() {
		err = d.boundHistory()
	}
	for err == nil && !d.history.hasUnsent() {
		switch packet, err = d.Queue.NextPacket(ctx); {
		case errors.Is(err, io.EOF):
			return av.Packet{}, 0, nil
		case err != nil:
		case packet.Size() == 0:
			packet.Free() // a decoder would take it for the end
		case d.isBeforeEntry(packet):
			packet.Free()
		default:
			d.Survey.notePacket(packet, d.Stream.Delay > 0)
			d.history.add(packet)
		}
	}
	if err == nil {
		packet, number = d.history.nextUnsent()
	}
	return packet, number, err
}

func (d *Decoder) feed(ctx context.Context) error {
	packet, number, err := d.nextPacket(ctx)
	if err != nil {
		return err
	}
	d.hurry(packet)
	if err = d.codec.Send(packet, number); d.engine == nil {
		d.history.forget() // at once, since a raw frame shares its packet's memory, and may be drawn on only if it is alone
	}
	if errors.Is(err, av.ErrEOF) {
		return d.end()
	}
	return d.tolerate(err)
}

// tolerate counts an error that damage explains, and returns any other.
func (d *Decoder) tolerate(err error) error {
	if err == nil {
		return nil
	}
	if size, found := d.codec.RefusedSize(); found {
		if tooLarge := d.Limits.CheckSize(size.Width, size.Height); tooLarge != nil {
			return d.damage.noteTooLarge(tooLarge)
		}
	}
	switch {
	case d.hardware != nil:
		return d.engineFailed(err)
	case errors.Is(err, av.ErrNoMemory):
		return err
	case d.history.awaitsKey:
		return nil // the picture needs what came before the keyframe, and has been given
	}
	return d.damage.note(err)
}

// errorCount does not add its two counts, since most failures are in both.
func (d *Decoder) errorCount() int { return max(d.damage.count, d.pastComplaints+d.codec.Complaints()) }

func (d *Decoder) takeFrame() (*frame.Frame, error) {
	defer d.scratch.Unref()
	stream := d.Stream
	if !d.damage.decoded && stream.Kind == av.AudioStream && d.Input.Start > 0 && d.Input.Format.HasNoIndex() {
		d.damage, d.pastComplaints = damage{}, -d.codec.Complaints() // the seek has landed inside a frame
	}
	d.damage.noteFrame(d.scratch.IsDamaged())
	if stream.Aspect.Num != 0 {
		d.scratch.SetAspect(stream.Aspect) // the container overrules the codec
	}
	if d.Input.Repeat != 0 {
		d.scratch.DropPadding(stream.TimeBase) // it would put the audio further behind at every repeat
	}
	f, err := frame.FromAVFrame(d.scratch.Pointer(), frame.Rational(stream.TimeBase))
	if err == nil && d.hardware != nil {
		f, err = d.hardware.detach(f)
	}
	if err == nil && stream.Kind == av.VideoStream {
		d.completeColor(f)
		if strings.HasSuffix(stream.Codec.String(), "png") { // whose flag means only that the file holds a coarse picture first
			f.SetFieldOrder(frame.Progressive)
		}
	}
	return f, err
}

// maxTooLarge is how many packets may fail after a picture that is too large. A damaged header lasts
// until the next key frame; after that the size is taken to be meant.
const maxTooLarge = 300

// damage counts what a decoder has passed over.
type damage struct {
	// count is of the failures that the decoder returned or marked, and attempts also of the good frames.
	count, attempts int
	first           error
	// decoded says that there has been a frame. Since the last, tooLarge has been met, and then refused packets.
	decoded  bool
	tooLarge error
	refused  int
}

func (d *damage) noteFrame(concealed bool) {
	if d.attempts++; concealed {
		d.count++
	}
	d.decoded, d.tooLarge, d.refused = true, nil, 0
}

// note counts a packet that gave no frame. It returns an error only if the stream is past a limit.
func (d *damage) note(err error) error {
	d.count, d.attempts = d.count+1, d.attempts+1
	d.first = cmp.Or(d.first, err)
	if d.tooLarge == nil {
		return nil
	}
	if d.refused++; d.decoded && d.refused <= maxTooLarge {
		return nil
	}
	return d.tooLarge
}

func (d *damage) noteTooLarge(refusal error) error {
	d.tooLarge = refusal
	return d.note(refusal)
}

// failure is for Job.FailOnDamage. It does not wrap the decoder's error, which may be that of an end.
func (d *damage) failure() error {
	if d.first == nil {
		return stage.ErrDamaged
	}
	return fmt.Errorf("%w (%s)", stage.ErrDamaged, d.first.Error())
}
