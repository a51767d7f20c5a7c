package subtitle

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Painter gives graphs the bitmap subtitles of one stream as video: a transparent picture at each change, and
// the same again whenever an empty packet says that time has passed. It has a goroutine of its own.
type Painter struct {
	reader
	Queue *schedule.FrameQueue

	// canvas, unless it is zero, is the user's size for the pictures.
	canvas av.Size
	// picture shows from since until until. It is sent once nothing can replace it at that time.
	picture      *frame.Frame
	since, until time.Duration
}

// NewPainter opens the decoder. The caller closes it.
func NewPainter(config Config, queue *schedule.FrameQueue, canvas av.Size, rate frame.Rational) (p *Painter, err error) {
	p = &Painter{Queue: queue, canvas: canvas}
	if p.reader, err = openReader(config); err != nil {
		return nil, err
	}
	if err := p.paint(nil); err != nil {
		p.Close()
		return nil, err
	}
	queue.Description.Format, queue.Description.FrameRate = p.picture.Format(), rate
	return p, nil
}

// Start starts the goroutine.
func (p *Painter) Start() {
	p.Queue.Start(func(ctx context.Context) error {
		if err := p.run(ctx); ctx.Err() == nil && !errors.Is(err, io.EOF) {
			return err
		}
		p.Queue.End()
		return nil
	}, false)
}

func (p *Painter) run(ctx context.Context) error {
	for {
		packet, err := p.Queue.NextPacket(ctx)
		if errors.Is(err, io.EOF) {
			return cmp.Or(p.finish(ctx), err)
		}
		if err == nil {
			err = p.take(ctx, packet)
		}
		if packet.Free(); err != nil {
			return err
		}
	}
}

func (p *Painter) take(ctx context.Context, packet av.Packet) error {
	if packet != (av.Packet{}) && packet.Size() == 0 {
		return p.advance(ctx, timeline.ToTime(packet.Times().PTS, p.Stream.TimeBase))
	}
	cue, err := p.read(packet)
	if cue == nil {
		return err
	}
	defer cue.Free()
	if err := p.advance(ctx, cue.Start); err != nil {
		return err
	}
	return p.paint(cue)
}

func (p *Painter) finish(ctx context.Context) error {
	if err := p.take(ctx, av.Packet{}); err != nil {
		return err
	}
	if p.until != av.OpenEnded {
		if err := p.advance(ctx, p.until); err != nil {
			return err
		}
	}
	return p.send(ctx)
}

// advance sends the pictures that start before a time.
func (p *Painter) advance(ctx context.Context, now time.Duration) error {
	for {
		if p.until <= p.since {
			if err := p.paint(nil); err != nil {
				return err
			}
		}
		if now <= p.since {
			return nil
		}
		if err := p.send(ctx); err != nil {
			return err
		}
		p.since = min(now, p.until)
	}
}

func (p *Painter) send(ctx context.Context) error {
	if p.since >= p.Stream.Input.Window().End {
		return io.EOF
	}
	f := p.picture.Ref()
	f.SetPTS(timeline.ToTicks(p.since, p.Stream.TimeBase))
	f.SetDuration(1)
	return p.Queue.Send(ctx, f)
}

// paint replaces the picture with that of a cue, or with nil by an empty one.
func (p *Painter) paint(cue *av.Cue) error {
	size := cmp.Or(p.canvas, p.decoder.Screen())
	if err := p.Limits.CheckSize(size.Width, size.Height); err != nil {
		return p.failure(err)
	}
	picture, err := frame.New(frame.Format{TimeBase: frame.Rational(p.Stream.TimeBase), Width: size.Width, Height: size.Height, Pixel: frame.BGRA})
	if err != nil {
		return p.failure(err)
	}
	for y, plane := 0, picture.Plane(0); y < size.Height; y++ {
		clear(plane.Row(y))
	}
	p.picture.Release()
	if p.picture, p.until = picture, av.OpenEnded; cue != nil {
		cue.Paint(stage.AVFrame(picture))
		p.until = cue.End
	}
	return nil
}

// Close frees everything. The goroutine must have ended.
func (p *Painter) Close() {
	p.picture.Release()
	p.decoder.Close()
}
