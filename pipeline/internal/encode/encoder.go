// Package encode chooses an encoder for a track, says what frames it needs, and turns those into packets. What
// differs from one encoder to the next is in the table of profiles.
package encode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/icc"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Config says how to encode one track. Package pipeline documents what the user gives.
type Config struct {
	stage.Env
	Device *hwctx.Device
	// VAAPI opens the device that has that GPU, which may be Device.
	VAAPI func() (*hwctx.Device, error)
	// Codec is an encoder or a codec, or empty for the default of the Format at that URL.
	Codec, URL string
	Format     av.OutputFormat
	// Options are those that may be meant for the encoder.
	Options av.Options
	// GlobalHeader says that the header goes beside the packets, and Live that the output is written as it is made.
	GlobalHeader, Live bool
	// LowDelay says that no frame may be held back. LowLatency implies it, and also asks for a real-time preset.
	LowDelay, LowLatency, Refresh bool
	// RealTime asks for such a preset of software alone.
	RealTime bool
	BitRate  int64
	// KeyframeInterval is negative for keyframes on request.
	KeyframeInterval time.Duration
	Forced           ForcedKeyframes
	Pass             Pass
	Pixel            frame.PixelFormat
	FieldOrder       frame.FieldOrder
	AnySize          bool
	// Timecode is for the codecs that store one.
	Timecode string
	// SourceProfile is the ICC profile of the only video that the track is made from, if any.
	SourceProfile icc.Profile
	// SourceHDR has the metadata of the track's sources, for when it starts with a picture that has none.
	SourceHDR  map[frame.Transfer]av.StaticHDR
	SampleRate int
	Sample     frame.SampleFormat
}

// Encoder encodes the frames of a track, on a goroutine of its own.
type Encoder struct {
	Config
	// Fallback says why the encoder in use is not the hardware's.
	Fallback error

	track *schedule.Track
	// candidate is in use, and spare, unless it is nil, takes over if that does not open.
	candidate
	spare *candidate

	context *av.Encoder
	format  frame.Format
	rate    frame.Rational
	feeder  feeder
	hdr     av.StaticHDR
	// begun is set once the stream has been described.
	begun bool

	// The application has asked for these while it runs, and raises requested. newBitRate is 0 until then.
	keyWanted  atomic.Bool
	newBitRate atomic.Int64
	requested  stage.Signal

	hinter hinter
	forcer forcer
	// planned, unless it is nil, has the times of the keyframes that are to be forced, in place of those two.
	planned []int64
	// passLog is open while libav leaves it to us to write that.
	passLog  io.WriteCloser
	surfaces surfaces
	vaapi    surfaceFeeder
	loss     *schedule.LossWatch
	// last is the latest picture, if it may have to be encoded again, and lasts from lastPTS to endPTS.
	last            *frame.Frame
	lastPTS, endPTS int64
}

// New chooses an encoder. The caller closes it.
func New(config Config, track *schedule.Track) (e *Encoder, err error) {
	e = &Encoder{Config: config, track: track, lastPTS: frame.NoTimestamp, requested: make(stage.Signal, 1)}
	if e.forcer, err = newForcer(config.Forced); err != nil {
		return e, err
	}
	return e, e.choose()
}

func (e *Encoder) isAudio() bool { return e.track.Kind == av.AudioStream }

// open replaces libav's encoder with one for the given format.
func (e *Encoder) open(format frame.Format) error {
	e.Finish()
	options, err := e.options()
	if err != nil {
		return err
	}
	e.tune(tuning{e.candidate, options}, format)
	e.codeFields(options)
	config := av.EncoderConfig{
		Codec: e.codec, Options: options,
		GlobalHeader: e.GlobalHeader && !e.begun, // one that takes over in mid-stream must put its own in its packets
		TimeBase:     av.Rational(format.TimeBase), FrameRate: av.Rational(e.rate),
		Width: format.Width, Height: format.Height, Pixel: av.FindPixelFormat(string(format.Pixel)),
		Aspect: av.Rational(format.Aspect), Color: stage.ColorOf(format), HDR: e.hdr,
		Sound: av.Sound{SampleRate: format.SampleRate, SampleFormat: string(format.Sample), Channels: string(format.Channels)},
	}
	if config.PassLog, err = e.preparePass(options); err != nil {
		return err
	}
	if e.hardware == videoEngine {
		config.HardwareFrames, err = e.vaapi.describe(format)
	} else if format.Memory != frame.Host {
		config.HardwareFrames, err = av.NewCUDAFrames(av.BufferAt(e.Device.AVDevice()), format.Width, format.Height, config.Pixel)
	}
	if err != nil {
		return err
	}
	defer config.HardwareFrames.Unref()
	// A bare stream takes its frame rate from the encoder's time base, and all passes must have the same.
	numbered := format.Media == frame.Video && (!e.readsTimestamps || !e.Format.HasTimestamps() || e.isOneOfPasses())
	switch {
	case numbered && e.wholeTimeBase:
		config.TimeBase = av.Rational{Num: 1, Den: int(math.Ceil(e.rate.Float()))}
	case numbered:
		config.TimeBase = av.Rational(timeline.Period(e.rate))
	}
	openInLibav := func() { e.context, err = av.OpenEncoder(config) }
	if e.Scope.Run(openInLibav); err != nil && e.retry != nil && e.retry(options, e.Options) {
		e.Scope.Run(openInLibav)
	}
	if err != nil {
		return err
	}
	pictures := newPictureFeeder(numbered)
	if e.format, e.feeder = format, pictures; e.readsTimestamps && e.isOneOfPasses() {
		pictures.period = timeline.Period(e.rate)
	}
	if format.Media == frame.Audio {
		e.feeder = &sampleFeeder{format: format, length: e.context.FrameSamples()}
	}
	return nil
}

// Run encodes until the track ends. The Scope is claimed only for each piece of work, since a
// goroutine that waits while it is tied to its thread takes two threads to wake.
func (e *Encoder) Run(ctx context.Context) (err error) {
	e.loss = e.track.WatchLoss(e.delay())
	begin := func() error { return e.begin(nil) }
	overdue := e.track.Overdue()
	if e.isAudio() && e.Live {
		err = e.Scope.Claim(begin) // the pictures must not wait for sound
	}
	var idle <-chan time.Time
	for more := true; more && err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-overdue:
			overdue, err = nil, e.Scope.Claim(begin)
		case <-e.loss.Ticks:
			e.loss.Tick()
		case <-e.requested:
			if idle == nil && e.last != nil {
				idle = time.After(2 * e.hinter.period)
			}
		case <-idle:
			idle, err = nil, e.Scope.Claim(e.repeatIfWanted)
		case f, open := <-e.track.Frames(ctx):
			more, err = open, e.take(f)
			f.Release()
		}
	}
	return err
}

// Discarder returns what serves in place of Run if the frames go nowhere and cost nothing to encode, or else nil.
func (e *Encoder) Discarder() func(*frame.Frame) error {
	if e.Format.Name() != "null" || e.Live || e.name != "wrapped_avframe" && e.name != "pcm_s16le" {
		return nil
	}
	e.loss = e.track.WatchLoss(0, "")
	return e.take
}

// take borrows a frame, or gets nil at the end.
func (e *Encoder) take(f *frame.Frame) error {
	return e.Scope.Claim(func() error { return e.process(f) })
}

// delay returns how long the user's options make the encoder hold a picture back, and what to say of any delay.
func (e *Encoder) delay() (time.Duration, string) {
	frames, culprits := heldFrames(e.Options)
	reason := e.Name() + " holds pictures back"
	if frames == 0 || e.isAudio() {
		return 0, reason
	}
	return timeline.ToTime(int64(frames), timeline.Period(e.rate)), reason + "; leave out " + strings.Join(culprits, " and ")
}

// process borrows a frame, or gets nil at the end.
func (e *Encoder) process(f *frame.Frame) error {
	if e.track.IsSated() {
		return nil
	}
	if f != nil && !e.isAudio() {
		e.relabelFields(f)
	}
	if err := e.begin(f); err != nil {
		return err
	}
	if f != nil && !e.isAudio() {
		return e.processPicture(f)
	}
	err := e.feeder.feed(f, func(part av.Frame) error { return e.encode(part, av.Hints{}) })
	if err != nil || f != nil {
		return err
	}
	if err := e.encode(av.Frame{}, av.Hints{}); err != nil {
		return err
	}
	return e.closePassLog()
}

func (e *Encoder) processPicture(source *frame.Frame) error {
	if err := e.followBitRate(); err != nil {
		return err
	}
	if err := e.followFormat(source.Format()); err != nil {
		return err
	}
	f, err := e.adopt(source)
	if err != nil {
		return err
	}
	defer f.Release()
	f.SetPTS(max(f.PTS(), e.lastPTS+1)) // a repeat may have taken its time
	e.lastPTS, e.endPTS = f.PTS(), f.PTS()+f.Duration()
	e.last.Release()
	if e.last = nil; e.LowLatency && e.track.MayRepeat(source) { // for a keyframe that is asked for while no pictures come
		e.last = f.Ref()
		e.last.SetBands(source.Bands())
	}
	e.dropFalseClaims(f)
	e.flagFields(f)
	at, _ := f.Time()
	isForced := e.isForced(source)
	hints := e.hinter.hints(f, e.keyWanted.Swap(false) || isForced)
	err = e.feeder.feed(f, func(picture av.Frame) error { return e.encode(picture, hints) })
	e.loss.SawFrame(at)
	return err
}

// writesPictures reports whether each frame stands alone, in a size and a format of its own.
func (e *Encoder) writesPictures() bool {
	images := []string{"bmp", "dpx", "exr", "gif", "jpeg2000", "jpegls", "jpegxl", "mjpeg", "pam", "pbm", "pcx", "pgm", "png", "ppm", "qoi", "sgi", "targa", "tiff", "webp"}
	isImage := slices.Contains(images, e.codec.ID().String()) && e.name != "libwebp_anim"
	return e.Format.Name() == "image2" && isImage || e.AnySize && (isImage && e.codec.ID().String() != "gif" || e.traits().isRaw) && !e.Format.HasTimestamps()
}

// followFormat starts the encoder again for a picture of another format, where the output has room for one.
func (e *Encoder) followFormat(format frame.Format) error {
	if format == e.format || !e.writesPictures() {
		return nil
	}
	if err := e.encode(av.Frame{}, av.Hints{}); err != nil {
		return err
	}
	if err := e.open(format); err != nil {
		return fmt.Errorf("%s cannot encode %v: %w", e.name, format, err)
	}
	return nil
}

// adopt returns a reference to a picture, or to a copy if the encoder cannot take an application's memory.
func (e *Encoder) adopt(source *frame.Frame) (*frame.Frame, error) {
	if e.hardware == videoEngine {
		return e.vaapi.adopt(source)
	}
	if e.format.Memory != frame.Host {
		return e.surfaces.adopt(e.Device, source)
	}
	f := source.Ref()
	if err := errors.Join(stage.AVFrame(f).StoreDownwards(), stage.AVFrame(f).GiveMargin()); err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// begin describes the stream, unless that is done. The plan cannot always foresee the colour tags and
// aspect of frames that come from libavfilter, so the first frame has the last word.
func (e *Encoder) begin(first *frame.Frame) error {
	if e.begun {
		return nil
	}
	hasPicture := first != nil && !e.isAudio()
	if hasPicture {
		e.hdr = e.staticHDROf(first)
	}
	if first != nil && first.Format() != e.format || !e.hdr.IsZero() {
		if err := e.open(first.Format()); err != nil {
			return fmt.Errorf("%s cannot encode %v: %w", e.name, first.Format(), err)
		}
	}
	if e.begun = true; !e.isAudio() {
		e.hinter = e.newHinter()
	}
	return e.track.Describe(func() error {
		if err := e.track.Stream.Encoded(e.context, av.Rational(e.format.TimeBase)); err != nil || !hasPicture {
			return err
		}
		return e.describePictures(first)
	})
}

func (e *Encoder) encode(f av.Frame, hints av.Hints) error {
	err := e.context.Send(f, hints)
	for err == nil {
		var packet av.Packet
		if packet, err = e.context.Receive(); errors.Is(err, av.ErrAgain) {
			return nil
		}
		if err != nil && !errors.Is(err, av.ErrEOF) {
			break
		}
		if logErr := e.writePassLog(); logErr != nil || err != nil {
			packet.Free()
			return logErr
		}
		packet.SetTimes(e.feeder.restore(packet.Times()))
		at := timeline.ToTime(packet.Times().PTS, e.format.TimeBase)
		if e.endAnimation != nil {
			e.endAnimation(packet.Data(), timeline.ToTime(e.endPTS, e.format.TimeBase)-at)
		}
		if e.loss.SawPacket(at); packet.IsKey() {
			e.hinter.lastKey = max(e.hinter.lastKey, at) // whether or not it was asked for
		}
		if err := e.track.Write(packet, av.Rational(e.format.TimeBase)); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s failed: %w", e.name, err)
}

// Finish closes libav's encoder, since some write their own files only then.
func (e *Encoder) Finish() {
	if e.context != nil {
		e.Scope.Run(e.context.Close)
		e.feeder.close()
		e.context = nil
	}
}

// Close frees everything. Run must have returned.
func (e *Encoder) Close() {
	e.Finish()
	_ = e.closePassLog() // it is open only if the job has failed
	e.last.Release()
	e.surfaces.close()
	e.vaapi.close()
}
