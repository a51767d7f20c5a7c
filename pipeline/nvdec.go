package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/ops"
)

const nvdecName = "NVDEC"

// exactCodecs are those whose standards fix every decoded sample, so that NVDEC gives software's bytes.
var exactCodecs = []string{"h264", "hevc", "vp8", "vp9", "av1"}

// nvdecPixels are the formats of streams whose layout on the GPU the filters know.
var nvdecPixels = []string{"yuv420p", "yuvj420p", "yuv420p10le", "yuv444p", "yuvj444p", "yuv444p10le"}

// mostTrialPackets bounds what is kept for software while NVDEC has yet to give a frame.
const mostTrialPackets = 1000

func cuvidCodec(decoder string) string { return strings.TrimSuffix(decoder, "_cuvid") }

// tryNVDEC returns the first frame from NVDEC, which then goes on decoding. If NVDEC fails, at
// set-up or at the first picture, it returns nothing and leaves software to decode the same packets.
func (d *decoder) tryNVDEC(ctx context.Context) (*frame.Frame, error) {
	device := d.device
	d.device = nil
	var trial *av.Decoder
	if trial, d.fallback = d.openNVDEC(device); trial == nil {
		return nil, nil
	}
	var sent []av.Packet
	var err error
	messages := av.Capture(func() { sent, err = d.decodeFirst(ctx, trial) })
	if err != nil {
		trial.Close()
		d.scratch.Unref()
		d.replay, d.fallback = sent, nvdecRefusal(d.queue.stream, err, messages)
		return nil, context.Cause(ctx)
	}
	for _, packet := range sent {
		packet.Free()
	}
	d.codec.Close()
	d.codec, d.nvdec = trial, &nvdec{device: device}
	return d.takeFrame()
}

func (d *decoder) openNVDEC(device *hwctx.Device) (*av.Decoder, error) {
	stream := d.queue.stream
	// Only libav's own decoder, which has the codec's name, can drive NVDEC.
	codec, found := av.FindDecoder(d.software.ID().String())
	switch {
	case hasWebMAlpha(stream):
		return nil, errors.New("NVDEC would leave its alpha out")
	case !found || !slices.Contains(exactCodecs, codec.Name()):
		return nil, fmt.Errorf("NVDEC is not used for %v", stream.Codec)
	case !slices.Contains(nvdecPixels, stream.Pixel.String()):
		return nil, fmt.Errorf("NVDEC is not used for %v in %v", stream.Codec, cmp.Or(stream.Pixel.String(), "an unknown format"))
	}
	return av.OpenDecoder(av.DecoderConfig{
		Codec: codec, Stream: stream, Device: av.BufferAt(device.AVDevice()), Log: d.log, MostPixels: d.limits.FramePixels,
	})
}

// decodeFirst leaves a frame from the GPU in d.scratch, or fails. It returns the packets that it took.
func (d *decoder) decodeFirst(ctx context.Context, trial *av.Decoder) (sent []av.Packet, err error) {
	for err = av.ErrAgain; errors.Is(err, av.ErrAgain) && len(sent) < mostTrialPackets; {
		var packet av.Packet
		if packet, err = d.nextPacket(ctx); err != nil {
			return sent, err
		}
		sent = append(sent, packet)
		if err = trial.Send(packet); err == nil {
			err = trial.Receive(d.scratch)
		}
	}
	switch {
	case err != nil:
		return sent, err
	case d.scratch.PixelFormat() != av.PixelFormatCUDA:
		return sent, errNotSetUp
	case d.scratch.NeedsCropping() || d.scratch.IsDamaged():
		return sent, errors.New("it is cropped or damaged")
	}
	return sent, nil
}

var errNotSetUp = errors.New("not set up")

func nvdecRefusal(stream *av.Stream, err error, messages []av.Message) error {
	refusal := fmt.Sprintf("NVDEC cannot decode this %v %dx%d %v", stream.Codec, stream.Width, stream.Height, stream.Pixel)
	switch {
	case len(messages) > 0:
		cause := messages[0].Text
		if _, result, found := strings.Cut(cause, " failed -> "); found {
			cause = result // without the C expression that libav quotes
		}
		return fmt.Errorf("%s (%s)", refusal, strings.TrimSuffix(cause, "."))
	case errors.Is(err, errNotSetUp):
		return errors.New(refusal)
	default:
		return fmt.Errorf("%s (%w)", refusal, err)
	}
}

// nvdec moves pictures off the decoder's own surfaces. Old versions of libav hand those out, and
// they are so few that a queue, a filter or an encoder that kept some would stop the decoder.
type nvdec struct {
	device *hwctx.Device
	format frame.Format
	copier *ops.Repack
}

// detach takes over a frame and returns one that may be kept.
func (n *nvdec) detach(f *frame.Frame) (*frame.Frame, error) {
	if !av.LendsDecoderSurfaces {
		return f, nil
	}
	defer f.Release()
	if format := f.Format(); format != n.format {
		copier, err := ops.NewRepack(n.device, format, format)
		if err != nil {
			return nil, err
		}
		n.close()
		n.format, n.copier = format, copier
	}
	return n.copier.Apply(f)
}

func (n *nvdec) close() {
	if n.copier != nil {
		n.copier.Close()
	}
}
