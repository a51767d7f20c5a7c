package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// stage is a kind of work that can hold up a job.
type stage int

const (
	filtering stage = iota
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
	stage  stage
	stream inputStream
	track  *track
}

func (o obstacle) String() string {
	switch o.stage {
	case receiving:
		return fmt.Sprintf("the job was waiting for %s", o.stream)
	case decoding:
		return fmt.Sprintf("decoding %s was too slow", o.stream)
	case writing:
		return fmt.Sprintf("%s was stalled or too slow", o.track.output)
	case encoding:
		return fmt.Sprintf("encoding %s with %s was too slow", o.track.output, o.track.encoder.codec().Name())
	default:
		return "the filters were too slow"
	}
}

// remedy is for pictures that were dropped.
func (o obstacle) remedy() string {
	switch {
	case o.stage == encoding && !o.track.isAudio():
		return ". A faster -preset or a lower -framerate would keep up"
	case o.stage == filtering, o.stage == decoding:
		return ". A smaller picture or a lower -framerate would keep up"
	default:
		return ""
	}
}

// activity is what the scheduler is doing, for other goroutines to see. All frames pass through the
// scheduler, so what it is doing when some are held up is the cause.
type activity struct {
	mu  sync.Mutex
	now obstacle
	// awaited has the stream that each track last asked for.
	awaited map[*track]inputStream
}

func (a *activity) set(now obstacle) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.now = now
}

// ask notes that the scheduler is getting a frame or a packet for a track.
func (a *activity) ask(t *track, stream inputStream) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.awaited == nil {
		a.awaited = map[*track]inputStream{}
	}
	a.now, a.awaited[t] = obstacle{stage: receiving, stream: stream}, stream
}

// obstacleTo returns what holds up some tracks, of which there is at least one.
func (a *activity) obstacleTo(tracks ...*track) obstacle {
	a.mu.Lock()
	o := a.now
	if o.stage == waiting {
		behind := slices.MinFunc(tracks, func(a, b *track) int { return cmp.Compare(a.time(), b.time()) })
		o = obstacle{stage: receiving, stream: a.awaited[behind]}
	}
	a.mu.Unlock()
	switch {
	case o.stage == receiving && o.stream.input == nil:
		return obstacle{stage: filtering} // the graph makes its own frames
	case o.stage == receiving && !o.stream.isDry():
		o.stage = decoding
	case o.stage == encoding && (o.track.encoder == nil || o.track.writing.Load()):
		o.stage = writing
	}
	return o
}

// dropCauses counts the pictures that an input has dropped, by what was in their way.
type dropCauses struct {
	mu sync.Mutex
	// find is nil until the job runs.
	find   func() obstacle
	counts map[obstacle]int
}

func (p *Pipeline) watchDrops(in *input) {
	tracks := keepIf(p.tracks(), func(t *track) bool { return t.uses(in) })
	in.dropCauses.mu.Lock()
	defer in.dropCauses.mu.Unlock()
	if len(tracks) > 0 {
		in.dropCauses.counts = map[obstacle]int{}
		in.dropCauses.find = func() obstacle { return p.activity.obstacleTo(tracks...) }
	}
}

func (t *track) uses(in *input) bool {
	if t.copier != nil {
		return t.origin.input == in
	}
	return slices.ContainsFunc(t.graph.inlets, func(i *inlet) bool { return i.input == in })
}

// noteDrop is called by the reader for each picture that it drops.
func (in *input) noteDrop() {
	in.dropped.Add(1)
	d := &in.dropCauses
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.find != nil {
		d.counts[d.find()]++
	}
}

// explain names the causes, the greatest first. The scheduler is always doing something, so a rare one is chance.
func (d *dropCauses) explain() string {
	const rare = 4
	d.mu.Lock()
	defer d.mu.Unlock()
	causes := slices.SortedFunc(maps.Keys(d.counts), func(a, b obstacle) int { return d.counts[b] - d.counts[a] })
	if len(causes) == 0 {
		return "the job had not started"
	}
	var texts []string
	for _, cause := range causes {
		if text := cause.String(); d.counts[cause]*rare >= d.counts[causes[0]] && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, ", and ") + causes[0].remedy()
}

func (p *Pipeline) warnOfDrops() {
	for _, in := range p.inputs {
		if count := in.dropped.Load(); count > 0 {
			p.job.Logger.Warn(fmt.Sprintf("%s gave pictures that the job could not take; dropped: %d, because %s", in, count, in.dropCauses.explain()))
		}
	}
}
