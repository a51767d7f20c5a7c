package pipeline

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// An added output is a job of its own, on the same device and the same timeline. Its Sources get the frames of the
// running job, so it has its own goroutines, files and failure.

// An added output in real time may be this far behind before it loses frames.
const (
	maxBehindBytes                       = 256 << 20
	minBehindPictures, maxBehindPictures = 4, 300
	maxBehindSounds                      = 1024
)

// openAdded does all that can refuse an Output.
func (p *Pipeline) openAdded(ctx context.Context, out Output) (*member, error) {
	job := p.job
	job.Inputs, job.Graphs, job.Outputs, job.Timestamps, job.Describe = nil, nil, []Output{out}, AsStored, nil
	ctx = gate.WithLoan(ctx, gate.Loan{Gate: p.files.gate.Fork(), Overwrite: out.Overwrite})
	c := newPipeline(ctx, job)
	c.files.lent, c.muxers.Live, c.muxers.RealTime = false, p.muxers.Live, p.muxers.RealTime
	defer context.AfterFunc(p.life, func() { c.fail(ErrClosed) })()
	m := &member{job: c, done: make(chan struct{})}
	err := c.prepare(ctx, func() error {
		if err := cmp.Or(c.confineOutputs(), c.openOutputs()); err != nil {
			return err
		}
		m.output = c.outputs[0]
		m.branch = p.scheduler.NewBranch(m.String(), out.Start, c.fail)
		if err := p.supplyAdded(m); err != nil {
			return m.failure(err)
		}
		if err := c.openInputs(); err != nil {
			return err
		}
		c.muxers.Live, c.muxers.RealTime = p.muxers.Live, p.muxers.RealTime
		c.checkGPURoom()
		for _, step := range []func() error{c.muxers.Check, c.connect, c.settle, c.muxers.Check, c.begin} {
			if err := step(); err != nil {
				return err
			}
		}
		m.keepTimes()
		return nil
	})
	return m, err
}

// supplyAdded gives the job of an added output a Source for each of its streams.
func (p *Pipeline) supplyAdded(m *member) error {
	supplies, err := p.pickSupplies(m.output)
	if err != nil {
		return err
	}
	m.Streams = nil
	var kinds []av.StreamKind
	for index, s := range supplies {
		kinds = append(kinds, s.kind())
		settings, err := m.settingsOfLast(kinds...)
		if err = cmp.Or(err, s.checkSuits(settings)); err != nil {
			return err
		}
		source := NewSource(s.sourceConfig(p.mustNotWait()))
		m.branch.Tap(s.outlet, s.description, &source.queue, s.mayBeLent)
		m.job.job.Inputs, m.Streams = append(m.job.job.Inputs, Input{Source: source}), append(m.Streams, strconv.Itoa(index))
	}
	return m.job.attachSources()
}

// mustNotWait reports whether an added output that is behind loses frames.
func (p *Pipeline) mustNotWait() bool {
	return p.job.RealTime || p.muxers.RealTime || p.muxers.Live && slices.ContainsFunc(p.tracks, (*track).isUrgent)
}

func (s supply) sourceConfig(drops bool) SourceConfig {
	format := s.description.Format
	format.Primaries, format.Transfer = "", "" // those of an ICC profile have no name, and the graph is planned for the description
	config := SourceConfig{Format: format, FrameRate: s.description.FrameRate}
	if !drops {
		return config
	}
	if config.WhenFull, config.Queue = DropOldest, maxBehindSounds; format.Media == frame.Video {
		config.Queue = int(min(max(maxBehindBytes/max(lavfi.PictureBytes(format), 1), minBehindPictures), maxBehindPictures))
	}
	return config
}

// keepTimes leaves the frames of an added output on the job's timeline, where the grid of keyframes is, and moves
// only what is written to its URL.
func (m *member) keepTimes() {
	m.scheduled.CountFromFirstFrame()
	m.writer.Origin = sync.OnceValue(func() time.Duration {
		origin := timeline.Never
		for _, t := range m.tracks {
			if t.Count() > 0 && t.Kind == av.VideoStream {
				return t.First()
			} else if t.Count() > 0 {
				origin = min(origin, t.First())
			}
		}
		return origin
	})
}
