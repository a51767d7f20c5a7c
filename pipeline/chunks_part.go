package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/chunk"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
)

// part says how to open a job of which only some tracks are made, and whose outputs are not written: a survey or a piece.
type part struct {
	makes func(*track) bool
	// rehearses runs the video on tiny pictures, for which decodes has the real ones decoded. Otherwise chunk says where it starts.
	rehearses, decodes bool
	chunk              chunk.Chunk
	// check, which may be nil, comes before any frame is read, and ready when the encoders are open.
	check, ready func(*Pipeline) error
}

// newPart returns a Pipeline that describes nothing to the user, and whose files never take their places.
func newPart(ctx context.Context, job Job) *Pipeline {
	job.Describe, job.SDP = nil, nil
	loan, lent := gate.LoanIn(ctx)
	if lent {
		loan.Gate = loan.Gate.Fork()
		ctx = gate.WithLoan(ctx, loan)
	}
	p := newPipeline(ctx, job)
	p.files.lent = false
	p.phases = phases{begin: func() error { return nil }, work: p.schedule, finish: p.finishPart}
	return p
}

// hushed returns the job with a logger that drops notes, except within speak. Filters that get no frames, or only some, would
// sum up what is not so.
func (j Job) hushed() (_ Job, speak func(func())) {
	handler := &hushedHandler{Handler: cmp.Or(j.Logger, slog.Default()).Handler()}
	j.Logger = slog.New(handler)
	return j, func(announce func()) {
		handler.speaks.Store(true)
		defer handler.speaks.Store(false)
		announce()
	}
}

type hushedHandler struct {
	slog.Handler
	speaks atomic.Bool
}

func (h *hushedHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return (level != slog.LevelInfo || h.speaks.Load()) && h.Handler.Enabled(ctx, level)
}

func (p *Pipeline) decoders() (decoders []*decode.Decoder) {
	for _, in := range p.inputs {
		decoders = append(decoders, in.decoders...)
	}
	return decoders
}

func (s inputStream) placeAmong(decoders []*decode.Decoder) int {
	return slices.IndexFunc(decoders, func(d *decode.Decoder) bool { return d.Stream == s.stream })
}

// beginnings reads the first frame of each stream, by which the plain job would be planned.
func beginnings(ctx context.Context, job Job, check func(*Pipeline) error) (all []decode.Beginning, err error) {
	job.Device, job.DeviceConfig, job.Logger = nil, hwctx.Config{Kind: hwctx.CPU}, slog.New(slog.DiscardHandler)
	p := newPart(ctx, job)
	defer p.Close()
	p.vaapi.opening.Do(func() { p.vaapi.err = errors.ErrUnsupported })
	err = p.prepare(ctx, func() error {
		if err := p.openUntilConnected(); err != nil {
			return err
		}
		if check != nil {
			if err := check(p); err != nil {
				return err
			}
		}
		if err := p.startReading(); err != nil {
			return err
		}
		for _, d := range p.decoders() {
			all = append(all, d.Beginning())
		}
		return nil
	})
	return all, err
}

func openPart(ctx context.Context, job Job, how part) (*Pipeline, error) {
	firsts, err := beginnings(ctx, job, how.check)
	if err != nil {
		return nil, err
	}
	p := newPart(ctx, job)
	err = p.prepare(ctx, func() error {
		return p.inTurn(p.openUntilConnected, p.settleDevice, func() error { return p.startPart(how, firsts) }, p.settle,
			func() error { return how.ready(p) }, func() error { return p.openPartsGraphs(how) })
	})
	if err != nil {
		return nil, err
	}
	p.roster.sealed = true
	return p, nil
}

// startPart is startReading for the streams that the part needs.
func (p *Pipeline) startPart(how part, firsts []decode.Beginning) error {
	decoders := p.decoders()
	if len(decoders) != len(firsts) {
		return errors.New("an input has changed while it was read")
	}
	for _, t := range p.tracks {
		if !how.makes(t) {
			t.Mute()
		}
	}
	for _, out := range p.outputs {
		out.scheduled.Muxer = chunk.NewRecorder(nil)
		out.scheduled.Shortest = out.Shortest && !slices.ContainsFunc(out.tracks, (*track).IsMuted)
	}
	for index, g := range p.graphs {
		g.entry = how.chunk.Graphs[index]
	}
	for index, d := range decoders {
		isVideo := d.Stream.Kind == av.VideoStream
		if d.Entry = how.chunk.Decoders[index]; isVideo && how.rehearses {
			isStill := d.Input.OnePicture || d.Stream.Cover
			d.Survey = &decode.Survey{Decodes: how.decodes || isStill, Interlaced: firsts[index].IsInterlaced()}
		}
		d.IsIdle = !p.needs(d) || isVideo && d.Survey == nil && d.Entry == nil
	}
	for _, in := range p.inputs {
		in.demuxer.Skip, in.demuxer.IsExcerpt = how.chunk.Skips[in.index], !how.rehearses
	}
	if err := p.startReading(); err != nil {
		return err
	}
	for index, d := range decoders {
		d.Assume(firsts[index])
	}
	return nil
}

// needs reports whether a decoder feeds a graph that makes a track of its kind.
func (p *Pipeline) needs(d *decode.Decoder) bool {
	return slices.ContainsFunc(p.tracks, func(t *track) bool {
		return !t.IsMuted() && t.Kind == d.Stream.Kind && t.pick.graph != nil &&
			slices.ContainsFunc(t.pick.graph.streams, func(s inputStream) bool { return s.stream == d.Stream })
	})
}

func (p *Pipeline) openPartsGraphs(how part) error {
	for _, t := range p.tracks {
		if t.IsMuted() {
			t.discardFrames()
		}
	}
	for _, g := range p.graphs {
		// The survey also has to hear of sound that cannot be left out of a chunk.
		if how.rehearses && (g.hasPictures() || how.check != nil) {
			if err := g.rehearse(); err != nil {
				return err
			}
		}
	}
	_, err := p.openGraphs()
	return err
}

// discardFrames keeps the track's frames from its encoder, if it has one.
func (t *track) discardFrames() {
	if t.Consume != nil {
		t.Discard = func(*frame.Frame) error { return nil }
	}
}

// finishPart closes the graphs, whose filters may fail only then.
func (p *Pipeline) finishPart() (err error) {
	if p.stopped {
		return ErrInterrupted
	}
	for _, g := range p.graphs {
		err = cmp.Or(err, g.close())
	}
	return err
}
