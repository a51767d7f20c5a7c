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
	input    *input
	queue    *packetQueue
	software av.Codec
	options  av.Options
	// device is set while NVDEC may be used, and nvdecDue when it is to take over before the next frame.
	device   *hwctx.Device
	nvdecDue bool

	codec *av.Decoder
	nvdec *nvdec
	// fallback says why NVDEC is not used after all.
	fallback error
	history  history
	scratch  av.Frame

	// pastComplaints are those of the software decoders that have been replaced.
	pastComplaints int
	limits         graph.Limits
	damage         damage
}

func newDecoder(in *input, stream *av.Stream) (*decoder, error) {
	software, err := softwareDecoder(in, stream)
	if err != nil {
		return nil, err
	}
	if err := in.job.Limits.CheckSize(stream.Width, stream.Height); err != nil {
		return nil, err
	}
	d := &decoder{input: in, software: software, options: in.threading(stream), limits: in.job.Limits}
	maps.Copy(d.options, in.decoderOptions)
	maps.DeleteFunc(d.options, func(name, _ string) bool { return !d.takes(name) })
	if d.codec, err = d.openSoftware(stream); err != nil {
		return nil, err
	}
	d.queue, d.scratch = in.newQueue(stream), av.NewFrame()
	return d, nil
}

// offer lets the decoder use a device's NVDEC, from its first frame.
func (d *decoder) offer(device *hwctx.Device) {
	in, stream := d.input, d.queue.stream
	chosenByName := in.VideoDecoder == d.software.Name() && in.VideoDecoder != stream.Codec.String()
	compressed := stream.Kind == av.VideoStream && !in.holdsPictures() && !stream.Cover && !isRaw(stream.Codec)
	if !device.HasCUDA() || !compressed || in.NoNVDEC || chosenByName {
		return
	}
	if d.fallback = d.objectionToNVDEC(); d.fallback == nil {
		d.device, d.nvdecDue = device, true
	}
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
		Codec: d.software, Stream: stream, Options: d.options, Scope: d.input.scope, MostPixels: d.limits.FramePixels,
	})
	if _, ok := errors.AsType[*av.OptionError](err); ok {
		return nil, invalidJobError{err}
	}
	return codec, err
}

// name says what decodes. Until next has returned, NVDEC may yet give way.
func (d *decoder) name() string {
	if d.nvdec != nil {
		return nvdecName
	}
	return d.software.Name()
}

// next returns the next frame, or io.EOF.
func (d *decoder) next(ctx context.Context) (*frame.Frame, error) {
	f, err := d.nextPastDamage(ctx)
	if !d.input.job.FailOnDamage || d.errorCount() == 0 || err != nil && !errors.Is(err, io.EOF) {
		return f, err
	}
	f.Release()
	return nil, d.damage.failure()
}

func (d *decoder) nextPastDamage(ctx context.Context) (*frame.Frame, error) {
	if d.nvdecDue {
		d.nvdecDue = false
		d.startNVDEC()
	}
	for {
		var admitted bool
		err := d.codec.Receive(d.scratch)
		switch {
		case err == nil:
			if err = d.limits.CheckSize(d.scratch.Size()); err != nil {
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

// end returns nil if NVDEC has given nothing, and software is to try.
func (d *decoder) end() error {
	if d.nvdec != nil && !d.damage.decoded && !d.history.broken && len(d.history.packets) > 0 {
		return d.retreat(errors.New("NVDEC gave no picture"))
	}
	return cmp.Or(d.damage.tooLarge, io.EOF)
}

// nextPacket lends a packet, or returns the zero Packet at the end of the stream.
func (d *decoder) nextPacket(ctx context.Context) (packet av.Packet, number int64, err error) {
	if !d.history.hasUnsent() {
		err = d.boundHistory()
	}
	for err == nil && !d.history.hasUnsent() {
		switch packet, err = d.queue.pop(ctx); {
		case errors.Is(err, io.EOF):
			return av.Packet{}, 0, nil
		case err != nil:
		case packet.Size() == 0:
			packet.Free() // a decoder would take it for the end
		default:
			d.history.add(packet)
		}
	}
	if err == nil {
		packet, number = d.history.nextUnsent()
	}
	return packet, number, err
}

func (d *decoder) feed(ctx context.Context) error {
	packet, number, err := d.nextPacket(ctx)
	if err != nil {
		return err
	}
	if err = d.codec.Send(packet, number); errors.Is(err, av.ErrEOF) {
		return d.end()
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
	case d.nvdec != nil:
		return d.nvdecFailed(err)
	case errors.Is(err, av.ErrNoMemory):
		return err
	case d.history.awaitsKey:
		return nil // the picture needs what came before the keyframe, and has been given
	}
	return d.damage.note(err)
}

// errorCount does not add its two counts, since most failures are in both.
func (d *decoder) errorCount() int { return max(d.damage.count, d.pastComplaints+d.codec.Complaints()) }

func (d *decoder) takeFrame() (*frame.Frame, error) {
	defer d.scratch.Unref()
	stream := d.queue.stream
	if in := d.input; !d.damage.decoded && stream.Kind == av.AudioStream && in.Start > 0 && in.demuxer.Format.HasNoIndex() {
		d.damage, d.pastComplaints = damage{}, -d.codec.Complaints() // the seek has landed inside a frame
	}
	d.damage.noteFrame(d.scratch.IsDamaged())
	if stream.Aspect.Num != 0 {
		d.scratch.SetAspect(stream.Aspect) // the container overrules the codec
	}
	if d.input.Repeat != 0 {
		d.scratch.DropPadding(stream.TimeBase) // it would put the audio further behind at every repeat
	}
	f, err := frame.FromAVFrame(d.scratch.Pointer(), frame.Rational(stream.TimeBase))
	if err != nil || d.nvdec == nil {
		return f, err
	}
	return d.nvdec.detach(f)
}

func (d *decoder) close() {
	if d.codec == nil {
		return
	}
	d.queue.close()
	d.history.close()
	d.scratch.Free()
	d.codec.Close()
	d.codec = nil
	d.nvdec.close()
}
