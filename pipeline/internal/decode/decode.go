// Package decode turns the packets of a stream into timed frames, with NVDEC or VAAPI where that gives software's bytes.
package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/icc"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Config says how to decode one stream. Package pipeline documents what the user gives.
type Config struct {
	stage.Env
	Input  *endpoint.Input
	Stream *av.Stream
	// Rate is the frame rate of video.
	Rate frame.Rational
	// Requested names a decoder or a codec, and Options are those that may be meant for it.
	Requested                                string
	Options                                  av.Options
	NoNVDEC, VAAPI, NoAutorotate, LowLatency bool
	// Reoriented says that the stream's display matrix is the user's, and overrules those of its frames.
	Reoriented   bool
	MaxErrorRate float64
	// MarksOrigin has each picture remember its time, whatever filters make of that.
	MarksOrigin bool
}

// Decoder decodes one stream, on a goroutine of its own, for all the graphs that use it. Damaged packets are
// counted and passed over.
type Decoder struct {
	Config
	Queue *schedule.FrameQueue
	// Name says what has decoded the first frame, and Reason why that is not hardware, where it might have been.
	// They are set once the queue is primed.
	Name, Reason string
	// These are the ICC profile, transfer function and HDR10 metadata of the first frame, and are set with them.
	Profile  []byte
	Transfer frame.Transfer
	HDR      av.StaticHDR
	// KeepsHoles, which is set before Start, leaves those in sound for a filter to close.
	KeepsHoles bool
	// So are these two, which are for video, and are nil for a plain job.
	Survey *Survey
	Entry  *Entry
	// IsIdle, which is too, says that nothing of the stream is wanted.
	IsIdle bool

	software av.Codec
	options  av.Options
	// engine is set while that may be used, and engineDue when it is to take over before the next frame.
	engine    *engine
	engineDue bool

	codec    *av.Decoder
	hardware *hardware
	// fallback says why the engine is not used after all.
	fallback error
	history  history
	scratch  av.Frame
	cuvid    cuvid
	// orientation is that of the frames that have no display matrix.
	orientation frame.Orientation
	// keepsMargins leaves out the container's crop.
	keepsMargins bool
	holes        timeline.Holes
	// early is the latest picture before the input's Start.
	early *frame.Frame
	// hdr is the latest that the stream has said.
	hdr av.StaticHDR
	// namedColor has the tags that the user has given the input.
	namedColor av.Color
	tagger     icc.Tagger

	// pastComplaints are those of the software decoders that have been replaced.
	pastComplaints int
	damage         damage
	entrance       entrance
}

// New opens a decoder in software. The caller closes it.
func New(config Config, queue *schedule.FrameQueue) (d *Decoder, err error) {
	d = &Decoder{Config: config, Queue: queue, options: config.threading()}
	if d.software, err = Choose(d.Requested, d.Stream); err != nil {
		return nil, err
	}
	if err := d.Limits.CheckSize(d.Stream.Width, d.Stream.Height); err != nil {
		return nil, err
	}
	if d.cuvid, err = d.parseCuvid(); err != nil {
		return nil, err
	}
	maps.Copy(d.options, d.Options)
	d.options = d.software.Taken(d.options)
	if mode, found := croppings[d.options[croppingOption]]; found {
		d.options[croppingOption], d.keepsMargins = mode.byCodec, !mode.byContainer
	}
	if d.codec, err = d.openSoftware(); err != nil {
		return nil, err
	}
	d.namedColor, _ = av.ColorSetBy(d.options) // the decoder has taken them
	d.scratch, d.holes.RealTime = av.NewFrame(), d.Input.Kind.IsRealTime()
	return d, nil
}

// Takes reports whether the decoder has an option.
func (d *Decoder) Takes(option string) bool {
	return d.software.Takes(option) || isCuvid(d.Requested) && slices.Contains(CuvidOptions, option)
}

// AsksForVAAPI reports whether the user does, also by naming a decoder of Quick Sync.
func (d *Decoder) AsksForVAAPI() bool {
	return d.Stream.Kind == av.VideoStream && (d.VAAPI || strings.HasSuffix(d.Requested, quickSyncSuffix))
}

// Start starts the goroutine, which uses the device's engine if it can. openVAAPI gives the device for that one.
func (d *Decoder) Start(device *hwctx.Device, openVAAPI func() (*hwctx.Device, error)) {
	if d.IsIdle {
		d.idle()
		return
	}
	chosenByName := d.Requested == d.software.Name() && d.Requested != d.Stream.Codec.String()
	isRaw := d.Stream.Codec.String() == "wrapped_avframe" || d.Stream.Codec.String() == "rawvideo"
	compressed := d.Stream.Kind == av.VideoStream && !d.Input.Pictures && !d.Stream.Cover && !d.Stream.IsTiled() && !isRaw
	var wanted *engine
	switch {
	case !compressed || chosenByName || d.readsOnlyPackets():
	case d.AsksForVAAPI(), device.Kind() == hwctx.VAAPI && !d.NoNVDEC:
		var opened *hwctx.Device
		if opened, d.fallback = openVAAPI(); d.fallback == nil {
			wanted = vaapiOf(opened, opened == device)
		}
	case device.HasCUDA() && !d.NoNVDEC:
		wanted = nvdecOf(device)
	}
	if wanted != nil {
		if d.fallback = d.objectionTo(wanted); d.fallback == nil {
			d.engine, d.engineDue = wanted, true
		}
	}
	d.Queue.Start(d.run, d.engine != nil)
}

func (d *Decoder) run(ctx context.Context) error {
	defer d.Close() // at once: its threads and pictures are much of a job's memory
	if err := d.decode(ctx); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot decode %s: %w", d.Queue, err)
	}
	if count := d.errorCount(); d.MaxErrorRate > 0 && float64(count) > d.MaxErrorRate*float64(d.damage.attempts) {
		return fmt.Errorf("cannot decode %s: %w, with %d errors in %d frames", d.Queue, stage.ErrDamaged, count, d.damage.attempts)
	} else if count > 0 {
		d.Warnf("%s had errors in decoding: %d%s", d.Queue, count, d.damageHint())
	}
	d.Queue.End()
	return nil
}

func (d *Decoder) decode(ctx context.Context) error {
	clock := d.newClock()
	f, err := d.first(ctx, clock)
	if errors.Is(err, io.EOF) && d.damage.first != nil {
		return fmt.Errorf("none of it is valid (%w)%s", d.damage.first, d.damageHint())
	}
	d.describe(f)
	if err == nil && d.Input.LoopsPicture {
		return d.repeat(ctx, f)
	}
	for err == nil {
		if err = d.emit(ctx, clock, f); err != nil {
			break
		}
		if f, err = d.next(ctx); err == nil && d.Stream.Kind == av.VideoStream {
			d.orient(f)
		}
	}
	if errors.Is(err, io.EOF) {
		return cmp.Or(d.sendEarly(ctx, nil), err)
	}
	return err
}

func (d *Decoder) damageHint() string {
	if !d.Input.RawVideo {
		return ""
	}
	return "; its length is not a whole number of frames, so check " + d.Say(`the options "video_size" and "pixel_format"`, "-s and -pix_fmt")
}

func (d *Decoder) newClock() timeline.Clock {
	if d.Stream.Kind == av.AudioStream {
		return &timeline.AudioClock{}
	}
	timeBase, renumber := frame.Rational(d.Stream.TimeBase), d.Input.Renumbers || d.Input.LoopsPicture
	if renumber {
		timeBase = timeline.Period(d.Rate)
	}
	return &timeline.VideoClock{TimeBase: timeBase, Rate: d.Rate, Renumber: renumber, Anchor: -timeline.ToTicks(d.Input.Start, timeBase)}
}

// graphRepeats reports whether a looped picture is left to the graph, which converts it only once
// and ends it with the moving inputs.
func (d *Decoder) graphRepeats() bool {
	in := d.Input
	return in.LoopsPicture && in.Start == 0 && in.Duration == 0 && in.Shift == 0 && in.ReadRate == 0 && !in.Kind.IsPlayed()
}

func (d *Decoder) repeat(ctx context.Context, picture *frame.Frame) error {
	defer picture.Release()
	clock := d.newClock()
	for count := int64(0); ctx.Err() == nil && (count == 0 || !d.graphRepeats()); count++ {
		if err := d.Queue.Input.Pace(ctx, timeline.ToTime(count, timeline.Period(d.Rate))-d.Input.Start); err != nil {
			return err
		}
		if err := d.emit(ctx, clock, picture.Ref()); err != nil {
			return err
		}
	}
	return io.EOF
}

// Close does nothing the second time. The goroutine must have ended.
func (d *Decoder) Close() {
	if d.codec == nil {
		return
	}
	d.early.Release()
	d.Survey.close()
	d.history.close()
	d.scratch.Free()
	d.codec.Close()
	d.codec = nil
	d.hardware.close()
}
