package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
)

// work is a kind of activity that can hold up a job.
type work int

const (
	filtering work = iota
	// waiting is for news of any live input.
	waiting
	receiving
	decoding
	encoding
	writing
)

// obstacle is what a job is held up by, with the stream that it is receiving or decoding, or the track that
// it is encoding or writing.
type obstacle struct {
	work   work
	stream Stream
	track  *Track
}

func (o obstacle) String() string {
	switch o.work {
	case receiving:
		return fmt.Sprintf("the job was waiting for %s", o.stream)
	case decoding:
		return fmt.Sprintf("decoding %s was too slow", o.stream)
	case writing:
		return fmt.Sprintf("%s was stalled or too slow", o.track.output.Name)
	case encoding:
		return fmt.Sprintf("encoding %s with %s was too slow", o.track.output.Name, o.track.Encoder)
	default:
		return "the filters were too slow"
	}
}

// remedy is for pictures that were dropped.
func (o obstacle) remedy(w fault.Wording) string {
	switch {
	case o.work == encoding && o.track.Kind != av.AudioStream:
		return w.Say(`. A faster "preset" or a lower FrameRate would keep up`, ". A faster -preset or a lower -framerate would keep up")
	case o.work == filtering, o.work == decoding:
		return ". A smaller picture or a lower " + w.Say("FrameRate", "-framerate") + " would keep up"
	default:
		return ""
	}
}

// activity is what the scheduler is doing, for other goroutines to see. All frames pass through the
// scheduler, so what it is doing when some are held up is the cause.
type activity struct {
	mu  sync.Mutex
	now obstacle
}

func (a *activity) set(now obstacle) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.now = now
}

// ask notes that the scheduler is getting a frame or a packet for a track.
func (a *activity) ask(t *Track, stream Stream) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.now, t.awaited = obstacle{work: receiving, stream: stream}, stream
}

// obstacleTo returns what holds up some tracks, of which there is at least one.
func (a *activity) obstacleTo(tracks ...*Track) obstacle {
	a.mu.Lock()
	o := a.now
	if o.work == waiting {
		behind := slices.MinFunc(tracks, func(a, b *Track) int { return cmp.Compare(a.Time(), b.Time()) })
		o = obstacle{work: receiving, stream: behind.awaited}
	}
	a.mu.Unlock()
	switch {
	case o.work == receiving && o.stream.Input == nil:
		return obstacle{work: filtering} // the graph makes its own frames
	case o.work == receiving && !o.stream.isDry():
		o.work = decoding
	case o.work == encoding && (o.track.Encoder == "" || o.track.writing.Load()):
		o.work = writing
	}
	return o
}

// dropCauses counts the pictures that an input has dropped, by what was in their way.
type dropCauses struct {
	mu sync.Mutex
	// tracks are those that use the input, once the job runs.
	tracks []*Track
	counts map[obstacle]int
}

// allowDrops does so for a capture whose packets can be left out with no harm to the others: pictures that stand
// alone and keep their own timestamps.
func (in *Input) allowDrops() {
	d := &in.dropCauses
	d.mu.Lock()
	defer d.mu.Unlock()
	d.counts = map[obstacle]int{}
	d.tracks = slices.DeleteFunc(slices.Clone(in.scheduler.tracks), func(t *Track) bool { return !t.uses(in) })
	harmed := func(s *av.Stream) bool { return s.Kind != av.VideoStream || !s.Codec.IsIntraOnly() }
	if in.Format.CapturesVideo() && !in.Renumbers && !slices.ContainsFunc(in.Used, harmed) {
		in.DropsLate.Store(true)
	}
}

func (t *Track) uses(in *Input) bool {
	if t.copier != nil {
		return t.copier.Input == in
	}
	return slices.ContainsFunc(t.graph.inlets, func(i *inlet) bool { return i.Input == in })
}

// noteDrop is called by the reader for each picture that it drops.
func (in *Input) noteDrop() {
	in.dropped.Add(1)
	d := &in.dropCauses
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.tracks) > 0 {
		d.counts[in.scheduler.activity.obstacleTo(d.tracks...)]++
	}
}

// warnOfDrops names the causes, the greatest first. The scheduler is always doing something, so a rare one is chance.
func (in *Input) warnOfDrops() {
	const rare = 4
	d := &in.dropCauses
	d.mu.Lock()
	defer d.mu.Unlock()
	causes := slices.SortedFunc(maps.Keys(d.counts), func(a, b obstacle) int { return d.counts[b] - d.counts[a] })
	var texts []string
	for _, cause := range causes {
		if text := cause.String(); d.counts[cause]*rare >= d.counts[causes[0]] && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	reason := "the job had not started"
	if len(causes) > 0 {
		reason = strings.Join(texts, ", and ") + causes[0].remedy(in.scheduler.Wording)
	}
	if count := in.dropped.Load(); count > 0 {
		in.scheduler.Warnf("%s gave pictures that the job could not take; dropped: %d, because %s", in, count, reason)
	}
}
