package chunk

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"slices"
	"sort"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline/internal/encode"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Notes is the schedule.Watcher of a track in a survey.
type Notes struct {
	Rhythm encode.Rhythm
	// Foresee is the encoder's.
	Foresee func(*frame.Frame) bool
	// Offset leads from the track's timeline to the job's.
	Offset time.Duration
	// MayBeEnded says that another track may end this one.
	MayBeEnded bool

	steps    []Step
	frames   []timing
	forced   []int64
	timeBase frame.Rational
	last     LastFrame
}

// timing is the timestamp of a frame for the encoder, and that of the latest frame from the graph.
type timing struct{ PTS, Source int64 }

func digestOf(frames []timing) uint64 {
	hash := fnv.New64a()
	_ = binary.Write(hash, binary.LittleEndian, frames) // a hash never fails
	return hash.Sum64()
}

// Admits implements schedule.Watcher.
func (n *Notes) Admits(f *frame.Frame, retimer timeline.Resumer) bool {
	n.steps = append(n.steps, Step{f.PTS(), retimer.Mark(), n.Count()})
	return true
}

// Passes implements schedule.Watcher.
func (n *Notes) Passes(f *frame.Frame) (bool, error) {
	if n.Foresee(f) {
		n.forced = append(n.forced, n.Count())
	}
	n.last = LastFrame{n.Count(), f.Duration()}
	n.frames, n.timeBase = append(n.frames, timing{f.PTS(), n.steps[len(n.steps)-1].PTS}), f.Format().TimeBase
	return false, nil
}

// Count returns the number of frames.
func (n *Notes) Count() int64 { return int64(len(n.frames)) }

func (n *Notes) timeOf(number int64) time.Duration {
	return timeline.ToTime(n.frames[number].PTS, n.timeBase) + n.Offset
}

// before counts the frames that come before a time.
func (n *Notes) before(at time.Duration) int64 {
	return int64(sort.Search(len(n.frames), func(i int) bool { return n.timeOf(int64(i)) >= at }))
}

// cuttable lists the frames that may start a chunk of about some length. Where it can, that is only those that are keyframes
// anyway, so that the cuts cost no bits and leave a grid as it is.
func (n *Notes) cuttable(length time.Duration) (numbers []int64) {
	r := n.Rhythm
	if r.IsForced {
		return n.forced
	}
	if frames := n.before(n.timeOf(0) + length); !r.IsPinned && (r.GOP < 1 || r.GOP > frames && frames < n.Count()) {
		r.GOP = 1
	}
	var lastKey int64
	for number := range n.Count() {
		if _, isForced := slices.BinarySearch(n.forced, number); isForced || number-lastKey == r.GOP {
			numbers, lastKey = append(numbers, number), number
		}
	}
	return numbers
}

// span returns that of some frames, and the number of the graph's first frame that it needs.
func (n *Notes) span(first, end int64) (s Span, graphFrame int64) {
	s = Span{First: first, End: end, FirstPTS: n.frames[first].PTS, Lead: max(first-n.Rhythm.Lead, 0), Checked: end + 1}
	if end < n.Count() {
		s.EndPTS, s.Overruns = n.frames[end].PTS, n.Rhythm.Overruns
	} else {
		// How a stream ends may depend on the real filters, and concerns no other chunk.
		const doubtful = 3
		s.End, s.Checked = graph.Never, max(n.Count()-doubtful, first)
		if n.MayBeEnded {
			s.Last, s.Checked = &n.last, n.Count()
		}
	}
	s.Digest = digestOf(n.frames[first:s.Checked])
	for _, number := range slices.Concat(n.forced, []int64{first, end}) {
		if number >= s.Lead && number <= min(end, n.Count()-1) {
			s.Keyframes = append(s.Keyframes, n.frames[number].PTS)
		}
	}
	slices.Sort(s.Keyframes)
	// The first frame may be a repeat of the graph's frame before, which is known by its time.
	after, _ := slices.BinarySearchFunc(n.steps, s.Lead+1, func(step Step, count int64) int { return cmp.Compare(step.Count, count) })
	from, _ := slices.BinarySearchFunc(n.steps, n.steps[max(after-2, 0)].PTS, func(step Step, pts int64) int { return cmp.Compare(step.PTS, pts) })
	if from > 0 {
		s.Resume = &n.steps[from]
	}
	return s, int64(from)
}
