package schedule

import (
	"slices"
	"sync"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Outlet is a place where a Branch can take frames: behind an inlet, or at an output of a graph. It is safe for
// concurrent use.
type Outlet struct {
	mu sync.Mutex
	// taps is replaced, and never changed.
	taps  []*tap
	ended bool
}

// Outlet returns that of the stream at an input of the graph. It is for the goroutine that sets the job up.
func (g *Graph) Outlet(port int) *Outlet { return &g.inlets[port].outlet }

// Outlet returns that of the frames that the track's graph gives it.
func (t *Track) Outlet() *Outlet { return t.outlet }

// Ended reports whether no more frames will come.
func (o *Outlet) Ended() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.ended
}

// offer lends a frame to each tap, or with nil ends them.
func (o *Outlet) offer(f *frame.Frame) {
	o.mu.Lock()
	taps := o.taps
	o.ended = o.ended || f == nil
	o.mu.Unlock()
	for _, t := range taps {
		t.take(f)
	}
}

func (o *Outlet) add(t *tap) (added bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.ended {
		o.taps = append(slices.Clip(o.taps), t)
	}
	return !o.ended
}

func (o *Outlet) remove(t *tap) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.taps = slices.DeleteFunc(slices.Clone(o.taps), func(other *tap) bool { return other == t })
}

// endOutlets is for a job that has no track left.
func (s *Scheduler) endOutlets() {
	for _, inlet := range s.inlets {
		inlet.outlet.offer(nil)
	}
	for _, t := range s.tracks {
		if t.outlet != nil {
			t.outlet.offer(nil)
		}
	}
}

// Branch takes frames of a running job to the Sources of another, which makes an added output. Its streams begin
// together, with the first picture. It is set up on one goroutine, and Cut may be called from any.
type Branch struct {
	scheduler *Scheduler
	// name is the output's, and failed hears of a frame that could not be passed on.
	name   string
	failed func(error)
	taps   []*tap

	mu sync.Mutex
	// window has the time from which frames are taken. Until leader, unless it is nil, has had a picture, that is not final.
	window             timeline.Window
	leader             *tap
	joined, cut, warns bool
}

// tap is one stream of a Branch. The fields that change are under its lock.
type tap struct {
	*Branch
	outlet *Outlet
	queue  *SourceQueue
	kind   av.StreamKind
	clock  timeline.AudioClock
	// early has the latest sound that came before the first picture, and ended says that no more will follow it.
	early []*frame.Frame
	ended bool
	// copies is nil unless the pictures may be in an application's buffers, and the job will not wait for them.
	copies *pictureCopier
}

// NewBranch returns one that leaves out what comes before start, unless that is zero. The caller cuts it.
func (s *Scheduler) NewBranch(name string, start time.Duration, failed func(error)) *Branch {
	return &Branch{scheduler: s, name: name, failed: failed, window: timeline.NewWindow(start, 0).Shift(start), warns: true}
}

// Tap has a queue get the frames of an outlet, which description is of. mayBeLent says that an application may be
// waiting to get their memory back.
func (b *Branch) Tap(outlet *Outlet, description graph.Input, queue *SourceQueue, mayBeLent bool) {
	t := &tap{Branch: b, outlet: outlet, queue: queue, kind: av.VideoStream}
	if format := &description.Format; format.Media == frame.Audio {
		t.kind, format.TimeBase = av.AudioStream, frame.Rational{Num: 1, Den: format.SampleRate}
	} else if b.leader == nil {
		b.leader = t
	}
	if t.kind == av.VideoStream && mayBeLent && queue.DropOldest {
		t.copies = &pictureCopier{device: b.scheduler.Device}
	}
	queue.Description, queue.Prepare = description, (*frame.Frame).Ref
	b.taps = append(b.taps, t)
}

// Join starts the flow, and keeps the job going until Cut.
func (b *Branch) Join() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.joined = !b.cut; !b.joined {
		return
	}
	b.scheduler.branches.Add(1)
	for _, t := range b.taps {
		if !t.outlet.add(t) {
			_ = t.end() // it has no sound to pass on yet
		}
	}
}

// Cut ends the streams after the frames that they have had. It may be called again.
func (b *Branch) Cut() {
	for _, t := range b.taps {
		t.queue.Refuse(stage.ErrClosed) // first, since the scheduler may hold the lock while it waits for room
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cut {
		return
	}
	b.cut = true
	for _, t := range b.taps {
		t.outlet.remove(t)
		for _, f := range t.early {
			f.Release()
		}
		t.copies.close()
	}
	if b.joined {
		b.scheduler.branches.Add(-1)
		b.scheduler.noteChange()
	}
}

// take borrows a frame, or gets nil at the end.
func (t *tap) take(f *frame.Frame) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var err error
	switch {
	case t.cut:
	case f == nil:
		err = t.end()
	case t.kind == av.VideoStream:
		err = t.takePicture(f)
	default:
		err = t.takeSound(f.Ref())
	}
	if err != nil {
		t.failed(err)
	}
}

func (t *tap) end() (err error) {
	if t == t.leader {
		err = t.begin()
	}
	if len(t.early) > 0 {
		t.ended = true
	} else {
		t.queue.Refuse(stage.ErrClosed)
	}
	return err
}

// begin passes on the sound that has waited for the first picture.
func (b *Branch) begin() (err error) {
	b.leader = nil
	for _, t := range b.taps {
		for ; len(t.early) > 0 && err == nil; t.early = t.early[1:] {
			err = t.passSound(t.early[0])
		}
		if t.ended {
			t.queue.Refuse(stage.ErrClosed)
		}
	}
	return err
}

func (t *tap) takePicture(source *frame.Frame) (err error) {
	if t.window.IsBefore(source) {
		return nil
	}
	if t == t.leader {
		if at, timed := source.Time(); timed {
			t.window.Start = at
		}
		if err := t.begin(); err != nil {
			return err
		}
	}
	// An output that is behind must not use up the application's ring of buffers.
	var f *frame.Frame
	if _, _, queued := t.queue.stats(); queued == 0 || t.copies == nil {
		f = source.Ref()
	} else if f, err = t.copies.copy(source); err != nil {
		return err
	}
	f.SetBands(frame.Bands{}) // they tell of changes since a picture that the output may not have
	t.push(f)
	return nil
}

// takeSound takes over a frame.
func (t *tap) takeSound(f *frame.Frame) error {
	if t.clock.Stamp(f); t.leader == nil {
		return t.passSound(f)
	}
	if t.early = append(t.early, f); len(t.early) > t.queue.Limit {
		t.early[0].Release()
		t.early = t.early[1:]
	}
	return nil
}

func (t *tap) passSound(f *frame.Frame) error {
	part, _, err := t.window.Cut(f)
	if part != nil {
		t.push(part)
	}
	return err
}

// push takes over a frame.
func (t *tap) push(f *frame.Frame) {
	defer f.Release()
	_ = t.queue.Push(t.scheduler.life, f) // one of the two jobs has ended, and will say why
	if _, dropped, _ := t.queue.stats(); dropped > 0 && t.warns {
		t.warns = false
		t.scheduler.Warnf("%s is stalled or too slow, so it loses frames; the other outputs go on", t.name)
	}
}
