package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// mostDecoderThreads is libav's bound on those that it starts unasked.
const mostDecoderThreads = 16

// decoder turns the packets of one queue into frames, with NVDEC where that works. Damaged packets
// are counted and passed over. It belongs to the goroutine of its decodedStream.
type decoder struct {
	queue    *packetQueue
	software av.Codec
	options  av.Options
	repeats  bool
	log      av.Log
	// device is set if NVDEC is to be tried.
	device *hwctx.Device

	codec *av.Decoder
	nvdec *nvdec
	// fallback says why NVDEC is not used after all.
	fallback error
	// replay holds packets to decode before those of the queue.
	replay  []av.Packet
	scratch av.Frame

	limits graph.Limits
	damage damage
}

func newDecoder(in *input, stream *av.Stream) (*decoder, error) {
	software, err := softwareDecoder(in, stream)
	if err != nil {
		return nil, err
	}
	if err := in.job.Limits.CheckSize(stream.Width, stream.Height); err != nil {
		return nil, err
	}
	d := &decoder{software: software, options: in.threading(stream), repeats: in.Repeat != 0, log: in.log, limits: in.job.Limits}
	maps.Copy(d.options, in.decoderOptions)
	maps.DeleteFunc(d.options, func(name, _ string) bool { return !d.takes(name) })
	if d.codec, err = d.openSoftware(stream); err != nil {
		return nil, err
	}
	d.queue, d.scratch = in.newQueue(stream), av.NewFrame()
	chosenByName := in.VideoDecoder == software.Name() && in.VideoDecoder != stream.Codec.String()
	compressed := stream.Kind == av.VideoStream && !in.holdsPictures() && !stream.Cover && !isRaw(stream.Codec)
	if device := in.job.Device; device.HasCUDA() && compressed && !in.NoNVDEC && !chosenByName {
		d.device = device
	}
	return d, nil
}

// threading keeps the delay of a live input short, since each thread of a decoder holds back a frame.
func (in *input) threading(stream *av.Stream) av.Options {
	const longestDelay = 500 * time.Millisecond
	if stream.Kind != av.VideoStream || !in.isLive() || in.isPlayedFile() {
		return av.Options{}
	}
	frames := int(toTicks(longestDelay, period(knownRate(frame.Rational(stream.FrameRate)))))
	switch {
	case frames < 2 || slices.ContainsFunc(in.job.Outputs, func(out Output) bool { return out.Video.LowLatency }):
		return av.Options{"thread_type": "slice"}
	case frames < min(runtime.NumCPU(), mostDecoderThreads):
		return av.Options{"threads": strconv.Itoa(frames)}
	}
	return av.Options{}
}

func isRaw(codec av.CodecID) bool { return codec == wrappedFrames || codec.String() == "rawvideo" }

func softwareDecoder(in *input, stream *av.Stream) (av.Codec, error) {
	if stream.Kind == av.VideoStream && in.VideoDecoder != "" {
		return namedDecoder(in.VideoDecoder)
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

func namedDecoder(name string) (av.Codec, error) {
	// FFmpeg's commands for NVDEC name decoders such as h264_cuvid. Here the codec's name does that job.
	id := av.FindCodecID(cuvidCodec(name))
	codec, found := id.Decoder()
	if id == av.NoCodec {
		codec, found = av.FindDecoder(name)
	}
	if !found || codec.Kind() != av.VideoStream {
		return codec, invalid("there is no video decoder %q", name)
	}
	return codec, nil
}

func hasWebMAlpha(stream *av.Stream) bool {
	return stream.Metadata["alpha_mode"] == "1" || stream.Metadata["ALPHA_MODE"] == "1"
}

func (d *decoder) takes(option string) bool { return d.software.Takes(option) }

func (d *decoder) openSoftware(stream *av.Stream) (*av.Decoder, error) {
	codec, err := av.OpenDecoder(av.DecoderConfig{
		Codec: d.software, Stream: stream, Options: d.options, Log: d.log, MostPixels: d.limits.FramePixels,
	})
	if _, ok := errors.AsType[*av.OptionError](err); ok {
		return nil, invalidJobError{err}
	}
	return codec, err
}

// name says what decodes. It is final once next has returned.
func (d *decoder) name() string {
	if d.nvdec != nil {
		return nvdecName
	}
	return d.software.Name()
}

// next returns the next frame, or io.EOF.
func (d *decoder) next(ctx context.Context) (*frame.Frame, error) {
	if d.device != nil {
		if first, err := d.tryNVDEC(ctx); first != nil || err != nil {
			return first, err
		}
	}
	for {
		err := d.codec.Receive(d.scratch)
		switch {
		case err == nil:
			if err = d.limits.CheckSize(d.scratch.Size()); err == nil {
				return d.takeFrame()
			}
			d.scratch.Unref()
			err = d.damage.noteTooLarge(err)
		case errors.Is(err, av.ErrEOF):
			return nil, cmp.Or(d.damage.tooLarge, io.EOF)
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

// nextPacket returns the zero Packet at the end of the stream.
func (d *decoder) nextPacket(ctx context.Context) (packet av.Packet, err error) {
	if len(d.replay) > 0 {
		packet, d.replay = d.replay[0], d.replay[1:]
		return packet, nil
	}
	for {
		if packet, err = d.queue.pop(ctx); errors.Is(err, io.EOF) {
			return av.Packet{}, nil
		}
		if err != nil || packet.Size() > 0 {
			return packet, err
		}
		packet.Free() // a decoder would take it for the end
	}
}

func (d *decoder) feed(ctx context.Context) error {
	packet, err := d.nextPacket(ctx)
	if err != nil {
		return err
	}
	defer packet.Free()
	if err = d.codec.Send(packet); errors.Is(err, av.ErrEOF) {
		return cmp.Or(d.damage.tooLarge, io.EOF)
	}
	return d.tolerate(err)
}

// tolerate counts an error that damage explains, and returns any other.
func (d *decoder) tolerate(err error) error {
	if err == nil {
		return nil
	}
	if size, found := d.codec.RefusedSize(); found {
		if tooLarge := d.limits.CheckSize(size.Width, size.Height); tooLarge != nil {
			return d.damage.noteTooLarge(tooLarge)
		}
	}
	switch {
	case errors.Is(err, av.ErrNoMemory):
		return err
	case d.nvdec != nil && !errors.Is(err, av.ErrInvalidData):
		return fmt.Errorf("NVDEC failed: %w; -hwaccel none before -i decodes in software", err)
	}
	return d.damage.note(err)
}

// errorCount does not add its two counts, since most failures are in both.
func (d *decoder) errorCount() int { return max(d.damage.count, d.codec.Complaints()) }

func (d *decoder) takeFrame() (*frame.Frame, error) {
	defer d.scratch.Unref()
	d.damage.noteFrame(d.scratch.IsDamaged())
	stream := d.queue.stream
	if stream.Aspect.Num != 0 {
		d.scratch.SetAspect(stream.Aspect) // the container overrules the codec
	}
	if d.repeats {
		d.scratch.DropPadding(stream.TimeBase) // it would put the audio further behind at every repeat
	}
	f, err := frame.FromAVFrame(d.scratch.Pointer(), frame.Rational(stream.TimeBase))
	if err != nil || f.Format().Memory == frame.Host {
		return f, err
	}
	return d.nvdec.detach(f)
}

func (d *decoder) close() {
	if d.codec == nil {
		return
	}
	d.queue.close()
	for _, packet := range d.replay {
		packet.Free()
	}
	d.scratch.Free()
	d.codec.Close()
	d.codec = nil
	if d.nvdec != nil {
		d.nvdec.close()
	}
}
