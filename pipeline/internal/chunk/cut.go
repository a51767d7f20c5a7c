package chunk

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Survey is what has been noted of a whole job. Its maps are as those of a Chunk.
type Survey struct {
	Tracks   map[int]*Notes
	Graphs   map[int]Graph
	Decoders map[int]Decoder
}

// Graph is a rehearsal, with the index of the decoder at each input and of the track at each output.
type Graph struct {
	*graph.Rehearsal
	Decoders, Tracks []int
}

// Decoder is the survey of one stream.
type Decoder struct {
	*decode.Survey
	Input int
	// TimeBase is that of its packets, and Rate the number of frames in a second.
	TimeBase av.Rational
	Rate     float64
	// CanSkip says that a seek finds its packets by their times, and IsRepeated that it decodes one picture for all frames.
	CanSkip, IsRepeated bool
}

// A cut is a chunk's start, with the number of its first frame in each track.
type cut struct {
	at     time.Duration
	frames map[int]int64
}

// Cut returns chunks of about some length, whose filters get so much more history than they are known to need. Its error
// says why there would be only one.
func (s Survey) Cut(length, spare time.Duration) ([]Chunk, error) {
	for _, index := range slices.Sorted(maps.Keys(s.Graphs)) {
		if err := s.Graphs[index].Check(); err != nil {
			return nil, err
		}
	}
	start, end := cut{timeline.Never, map[int]int64{}}, cut{frames: map[int]int64{}}
	for index, notes := range s.Tracks {
		if notes.Count() == 0 {
			return nil, errors.New("one of its video streams gets no frames")
		}
		if !slices.IsSortedFunc(notes.steps, func(a, b Step) int { return cmp.Compare(a.PTS, b.PTS) }) {
			return nil, errors.New("the times of its frames go backwards")
		}
		start.at, end.frames[index] = min(start.at, notes.timeOf(0)), notes.Count()
	}
	cuts, reason := []cut{start}, fmt.Errorf("it has no room for two chunks of %v that start on keyframes", length)
	for _, next := range s.cuts(length) {
		oneFrameOn := cut{frames: map[int]int64{}}
		for index, number := range next.frames {
			oneFrameOn.frames[index] = min(number+1, end.frames[index])
		}
		switch opening, _ := s.chunk(next, oneFrameOn, spare); {
		case s.decodedInVain(opening) > max(2*length, time.Minute):
			reason = errors.New("its input has too few keyframes")
		case len(opening.Spans) > 0 && !maps.Equal(next.frames, cuts[len(cuts)-1].frames):
			cuts = append(cuts, next)
		}
	}
	if len(cuts) == 1 {
		return nil, reason
	}
	chunks, following := make([]Chunk, len(cuts)), map[int]int64{}
	for i, from := range slices.Backward(cuts) {
		chunk, firsts := s.chunk(from, end, spare)
		for index, first := range firsts {
			chunk.Decoders[index] = s.Decoders[index].Entry(first, max(following[index], first))
		}
		chunks[i], end, following = chunk, from, firsts
	}
	return chunks, nil
}

// cuts follows the track with the most frames. The others are cut at their first chance from there.
func (s Survey) cuts(length time.Duration) (cuts []cut) {
	cuttable, leader := map[int][]int64{}, -1
	for _, index := range slices.Sorted(maps.Keys(s.Tracks)) {
		if cuttable[index] = s.Tracks[index].cuttable(length); leader < 0 || s.Tracks[index].Count() > s.Tracks[leader].Count() {
			leader = index
		}
	}
	notes := s.Tracks[leader]
	from, end := notes.timeOf(0), notes.timeOf(notes.Count()-1)
	for i, number := range cuttable[leader] {
		at, later := notes.timeOf(number), end
		if i+1 < len(cuttable[leader]) {
			later = notes.timeOf(cuttable[leader][i+1])
		}
		if laterIsNearer := later-from-length < from+length-at; laterIsNearer || at-from < length/2 || end-at < length/4 {
			continue
		}
		next := cut{at, map[int]int64{}}
		for index, numbers := range cuttable {
			const rounding = time.Millisecond
			other := s.Tracks[index]
			place := sort.Search(len(numbers), func(i int) bool { return other.timeOf(numbers[i]) >= at-rounding })
			switch {
			case other.timeOf(0) >= at-rounding:
				next.frames[index] = 0
			case place == len(numbers):
				next.frames[index] = other.Count()
			default:
				next.frames[index] = numbers[place]
			}
		}
		cuts, from = append(cuts, next), at
	}
	return cuts
}

// chunk also returns the number of the first frame of each decoder.
func (s Survey) chunk(from, to cut, spare time.Duration) (c Chunk, firsts map[int]int64) {
	c = Chunk{Start: from.at, Spans: map[int]Span{}, Graphs: map[int]*graph.Entry{}, Decoders: map[int]*decode.Entry{}, Skips: map[int]time.Duration{}}
	firsts = map[int]int64{}
	for index, g := range s.Graphs {
		wanted := slices.Repeat([]int64{graph.Never}, len(g.Tracks))
		for port, track := range g.Tracks {
			if notes := s.Tracks[track]; notes != nil && from.frames[track] < to.frames[track] {
				c.Spans[track], wanted[port] = notes.span(from.frames[track], to.frames[track])
				_, earlier := notes.span(notes.before(notes.timeOf(from.frames[track])-spare), from.frames[track])
				wanted[port] = min(wanted[port], earlier)
			}
		}
		entry := g.Entry(wanted)
		isFirst := len(from.frames) == 0 || !slices.ContainsFunc(wanted, func(number int64) bool { return number != graph.Never && number > 0 })
		if !isFirst {
			c.Graphs[index] = entry
		}
		for port, decoder := range g.Decoders {
			number := entry.Input(port)
			if number == graph.Never {
				continue
			}
			if earlier, found := firsts[decoder]; isFirst {
				number = 0
			} else if found {
				number = min(number, earlier)
			}
			firsts[decoder] = number
		}
	}
	s.placeDecoders(&c, firsts)
	return c, firsts
}

func (s Survey) placeDecoders(c *Chunk, firsts map[int]int64) {
	for index, first := range firsts {
		d := s.Decoders[index]
		c.Decoders[index] = d.Entry(first, first)
		var skip time.Duration
		if key := c.Decoders[index].Key; key != nil && d.CanSkip {
			skip = max(timeline.ToTime(key.Packet, d.TimeBase), 0)
		}
		if other, found := c.Skips[d.Input]; !found || skip < other {
			c.Skips[d.Input] = skip
		}
	}
}

// decodedInVain returns the most that a decoder has to pass over between its keyframe and its first frame.
func (s Survey) decodedInVain(c Chunk) (most time.Duration) {
	for index, entry := range c.Decoders {
		d, passed := s.Decoders[index], entry.From.Number
		if entry.Key != nil {
			key, _ := slices.BinarySearch(d.Times, entry.Key.PTS)
			passed -= int64(key)
		}
		if !d.IsRepeated {
			most = max(most, time.Duration(float64(passed)/d.Rate*float64(time.Second)))
		}
	}
	return most
}
