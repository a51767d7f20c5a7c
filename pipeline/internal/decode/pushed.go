package decode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/nal"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Pushed decodes the packets that an application gives it, on the caller's goroutine, and holds none back that the
// codec does not need. From its start, and after any damage, it gives no picture until a keyframe.
type Pushed struct {
	env    stage.Env
	stream *av.BareStream
	header []byte
	codec  *av.Decoder
	// nvdec is nil while software decodes.
	hardware *hardware
	// Fallback says why NVDEC has been given up.
	Fallback error
	// AwaitsKey may be set, after a loss.
	AwaitsKey bool
	// Damaged counts the packets that could not be decoded cleanly.
	Damaged int64

	units nal.Gatherer
	// unproven has the packets that NVDEC has taken and given nothing for, in case software must start with them.
	unproven    []av.Packet
	scratch     av.Frame
	orientation frame.Orientation
}

// maxUnproven is more than any stream reorders.
const maxUnproven = 32

// NewPushed opens a decoder in software, for timestamps in a time base. The caller closes it.
func NewPushed(env stage.Env, codec av.CodecID, header []byte, timeBase frame.Rational) (p *Pushed, err error) {
	p = &Pushed{env: env, header: header, units: nal.Gatherer{RoleOf: nal.SyntaxOf(codec.String(), header)}}
	if p.stream, err = av.NewBareStream(codec, header, av.Rational(timeBase)); err != nil {
		return nil, err
	}
	if p.codec, err = p.open(nil); err != nil {
		p.stream.Free()
		return nil, err
	}
	p.AwaitsKey, p.scratch = p.stream.Kind == av.VideoStream, av.NewFrame()
	return p, nil
}

func (p *Pushed) open(gpu *hwctx.Device) (*av.Decoder, error) {
	config := av.DecoderConfig{Stream: &p.stream.Stream, Scope: p.env.Scope, MaxPixels: p.env.Limits.FramePixels}
	var found bool
	if gpu == nil {
		config.Codec, found = p.stream.Codec.Decoder()
	} else {
		config.Codec, found = av.FindDecoder(p.stream.Codec.String()) // only libav's own can drive NVDEC
		config.Device = av.BufferAt(gpu.AVDevice())
	}
	if !found {
		return nil, fmt.Errorf("this build of FFmpeg has no decoder for %v", p.stream.Codec)
	}
	// Each thread that takes whole frames would hold one back.
	if config.Options = (av.Options{"thread_type": "slice"}); config.Codec.Name() == "libdav1d" {
		config.Options["flags"] = "+low_delay" // which would make other decoders give pictures out of order
	}
	return av.OpenDecoder(config)
}

// UseNVDEC comes before the first packet. It does nothing for sound, or on a device with no GPU.
func (p *Pushed) UseNVDEC(device *hwctx.Device) {
	if p.stream.Kind != av.VideoStream || !device.HasCUDA() {
		return
	}
	accelerated, err := p.open(device)
	if p.Fallback = err; err == nil {
		p.codec.Close()
		p.codec, p.hardware = accelerated, &hardware{engine: nvdecOf(device)}
	}
}

// Name says what decodes now.
func (p *Pushed) Name() string {
	if p.hardware != nil {
		return NVDEC
	}
	software, _ := p.stream.Codec.Decoder()
	return software.Name()
}

// NeedsKey reports whether the sender should be asked for a keyframe. Parameter sets announce one.
func (p *Pushed) NeedsKey() bool { return p.AwaitsKey && !p.units.IsWaiting() }

// Decode lends emit the frames that a packet completes. Damage is no error.
func (p *Pushed) Decode(data []byte, pts int64, emit func(*frame.Frame) error) error {
	if err := p.checkFraming(data); err != nil {
		return err
	}
	if p.units.RoleOf != nil { // libav would take a packet with no picture for damage
		if data = p.units.Gather(data); data == nil {
			return nil
		}
	}
	packet, err := av.NewPacket(data, false, nil)
	if err != nil {
		return err
	}
	defer packet.Free()
	packet.SetTimes(av.Times{PTS: pts, DTS: av.NoTimestamp})
	return p.decode(packet, emit)
}

// Flush lends emit the frames that are held back. Only Close may follow.
func (p *Pushed) Flush(emit func(*frame.Frame) error) error { return p.decode(av.Packet{}, emit) }

// objection is a reason to leave a stream to software.
type objection struct{ error }

func (p *Pushed) decode(packet av.Packet, emit func(*frame.Frame) error) error {
	if p.hardware != nil && packet != (av.Packet{}) {
		if len(p.unproven) == maxUnproven {
			p.unproven[0].Free()
			p.unproven = slices.Delete(p.unproven, 0, 1)
		}
		p.unproven = append(p.unproven, packet.Clone())
	}
	err := p.tolerate(p.codec.Send(packet, 0))
	for err == nil {
		if err = p.codec.Receive(p.scratch); errors.Is(err, av.ErrAgain) || errors.Is(err, av.ErrEOF) {
			return nil
		} else if err != nil {
			err = p.tolerate(err)
		} else {
			err = p.pass(emit)
		}
	}
	if reason, is := errors.AsType[objection](err); is {
		return p.retreat(reason.error, emit)
	}
	return err
}

// tolerate notes an error that damage explains, and returns any other.
func (p *Pushed) tolerate(err error) error {
	if err == nil {
		return nil
	}
	if size, found := p.codec.RefusedSize(); found {
		if tooLarge := p.env.Limits.CheckSize(size.Width, size.Height); tooLarge != nil {
			p.AwaitsKey = true
			return tooLarge
		}
	}
	driver, fromDriver := errors.AsType[*av.DriverError](err)
	switch {
	case errors.Is(err, av.ErrNoMemory):
		return err
	case fromDriver && (!driver.IsOfOnePicture() || !p.hardware.worked), p.hardware != nil && errors.Is(err, errors.ErrUnsupported):
		return objection{fmt.Errorf("NVDEC cannot decode it (%w)", err)}
	}
	p.noteDamage()
	return nil
}

func (p *Pushed) noteDamage() {
	p.Damaged++
	p.AwaitsKey = p.stream.Kind == av.VideoStream
}

// pass gives the frame in p.scratch, if it is whole.
func (p *Pushed) pass(emit func(*frame.Frame) error) error {
	defer p.scratch.Unref()
	if err := p.env.Limits.CheckSize(p.scratch.Size()); err != nil {
		return err
	}
	if p.scratch.IsDamaged() {
		p.noteDamage()
		return nil
	}
	if p.AwaitsKey && !p.scratch.IsKey() {
		return nil
	}
	if p.hardware != nil {
		if reason := p.hardware.check(p.stream.Codec, p.codec, p.scratch); reason != nil {
			return objection{reason}
		}
		p.forgetUnproven()
	}
	if matrix, found := p.scratch.TakeDisplayMatrix(); found {
		p.orientation = orientationOf(matrix)
	}
	f, err := frame.FromAVFrame(p.scratch.Pointer(), frame.Rational(p.stream.TimeBase))
	if err == nil && p.hardware != nil {
		f, err = p.hardware.detach(f)
	}
	if err != nil {
		return err
	}
	defer f.Release()
	p.AwaitsKey = false
	f.SetOrientation(p.orientation)
	return emit(f)
}

// retreat leaves the stream to software for good. That starts with the packets since the last picture, which begin
// with a keyframe at the start of the stream and at most changes of format.
func (p *Pushed) retreat(reason error, emit func(*frame.Frame) error) error {
	software, err := p.open(nil)
	if err != nil {
		return err
	}
	p.env.Infof("decoding %v in software, because %v", p.stream.Codec, reason)
	p.codec.Close()
	p.hardware.close()
	p.codec, p.hardware, p.Fallback, p.AwaitsKey = software, nil, reason, true
	defer p.forgetUnproven()
	for _, packet := range p.unproven {
		err = cmp.Or(err, p.decode(packet, emit))
	}
	return err
}

func (p *Pushed) forgetUnproven() {
	for _, packet := range p.unproven {
		packet.Free()
	}
	p.unproven = p.unproven[:0]
}

// Close frees the decoder. Its frames stay valid.
func (p *Pushed) Close() {
	p.forgetUnproven()
	p.scratch.Free()
	p.codec.Close()
	p.hardware.close()
	p.stream.Free()
}

// checkFraming refuses what would otherwise pass for damage for ever.
func (p *Pushed) checkFraming(data []byte) error {
	isADTS := len(data) > 1 && data[0] == 0xff && data[1]&0xf0 == 0xf0
	switch {
	case p.units.RoleOf != nil && !nal.HasStartCode(data):
		return stage.Invalid("a packet of %v must begin with a start code, 00 00 01, unless the Header is in MP4's form", p.stream.Codec)
	case p.stream.Codec.String() == "aac" && len(p.header) == 0 && !isADTS:
		return stage.Invalid("AAC with no ADTS headers needs its AudioSpecificConfig as the Header")
	}
	return nil
}
