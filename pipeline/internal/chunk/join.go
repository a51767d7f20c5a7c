package chunk

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Track is one that a join writes, with the index of its output.
type Track struct {
	*schedule.Track
	Output int

	seams seams
	// undecoded has, in order, the times of showing that lie beyond the last time of decoding.
	undecoded []int64
}

type join struct {
	tracks []*Track
	// rests has a reader of that piece for each output, since each has a timeline of its own.
	rests map[int]*rest
}

type rest struct {
	*reader
	// waiting is a packet whose time has not come.
	waiting *record
}

// Join writes the packets of all pieces to the job's tracks.
func (p *Plan) Join(ctx context.Context, tracks []*Track, open func(index int) (io.ReadCloser, error)) error {
	j := join{tracks, map[int]*rest{}}
	for index, t := range tracks {
		if j.rests[t.Output] == nil && !p.IsChunked(index) {
			r, err := newReader(open, p.ID, 0)
			if err != nil {
				return err
			}
			defer r.Close()
			j.rests[t.Output] = &rest{reader: r}
		}
	}
	if err := p.eachRecord(ctx, open, func(r *record, span Span) error { return j.add(ctx, r, span) }); err != nil {
		return err
	}
	for output := range j.rests {
		if err := j.catchUp(ctx, output, timeline.Never); err != nil {
			return err
		}
	}
	return nil
}

// IsChunked reports whether a track is made in chunks.
func (p *Plan) IsChunked(track int) bool {
	return slices.ContainsFunc(p.Chunks, func(c Chunk) bool { _, has := c.Spans[track]; return has })
}

// CheckSeams finds what would fail a Join, for outputs that cannot take back what they have been given.
func (p *Plan) CheckSeams(ctx context.Context, open func(index int) (io.ReadCloser, error)) error {
	tracks := map[int]*seams{}
	return p.eachRecord(ctx, open, func(r *record, _ Span) error {
		if tracks[r.Track] == nil {
			tracks[r.Track] = &seams{}
		}
		return tracks[r.Track].check(r)
	})
}

// eachRecord reads the chunks in order, and gives each record with the span of its track.
func (p *Plan) eachRecord(ctx context.Context, open func(int) (io.ReadCloser, error), use func(*record, Span) error) error {
	read := func(chunk Chunk, from *reader) error {
		for ctx.Err() == nil {
			r, err := from.next()
			if r == nil {
				return err
			}
			span, found := chunk.Spans[r.Track]
			if !found {
				return errOtherTrack
			}
			if err := use(r, span); err != nil {
				return err
			}
		}
		return nil
	}
	for i, chunk := range p.Chunks {
		from, err := newReader(open, p.ID, p.Pieces()-len(p.Chunks)+i)
		if err != nil {
			return err
		}
		err = cmp.Or(from.blame(read(chunk, from)), context.Cause(ctx))
		if _ = from.Close(); err != nil { // it was only read
			return err
		}
	}
	return nil
}

func (j *join) add(ctx context.Context, r *record, span Span) error {
	if r.Track >= len(j.tracks) {
		return errOtherTrack
	}
	t := j.tracks[r.Track]
	if r.Packet != nil {
		r.Packet.Times = t.continued(r.Packet.Times, span)
		if err := j.catchUp(ctx, t.Output, r.time()); err != nil {
			return err
		}
	}
	return t.replay(r)
}

var errOtherTrack = errors.New("a piece has a track that the job lacks")

func (r *record) time() time.Duration {
	if r.Packet == nil || r.Packet.Times.DTS == av.NoTimestamp {
		return -timeline.Never
	}
	return timeline.ToTime(r.Packet.Times.DTS, r.TimeBase)
}

// catchUp writes the rest of an output's tracks up to a time.
func (j *join) catchUp(ctx context.Context, output int, until time.Duration) (err error) {
	from := j.rests[output]
	for from != nil && ctx.Err() == nil {
		if from.waiting == nil {
			if from.waiting, err = from.next(); from.waiting == nil {
				delete(j.rests, output)
				return err
			}
		}
		switch r := from.waiting; {
		case r.Track < 0 || r.Track >= len(j.tracks):
			return from.blame(errOtherTrack)
		case j.tracks[r.Track].Output != output:
		case r.time() > until:
			return nil
		default:
			if err := j.tracks[r.Track].replay(r); err != nil {
				return from.blame(err)
			}
		}
		from.waiting = nil
	}
	return context.Cause(ctx)
}

// continued gives the first packets of a chunk the decoding times that one encoder would have: the times at which the last
// pictures before are shown. An encoder that starts anew can only guess those.
func (t *Track) continued(times av.Times, span Span) av.Times {
	if times.DTS < span.FirstPTS && len(t.undecoded) > 0 && t.undecoded[0] < span.FirstPTS {
		times.DTS = t.undecoded[0]
	}
	place, _ := slices.BinarySearch(t.undecoded, times.PTS)
	t.undecoded = slices.DeleteFunc(slices.Insert(t.undecoded, place, times.PTS), func(pts int64) bool { return pts <= times.DTS || times.DTS == av.NoTimestamp })
	return times
}

func (t *Track) replay(r *record) error {
	switch {
	case r.Packet != nil:
		packet, err := r.Packet.Packet()
		if err != nil {
			return err
		}
		return t.Replay(packet, r.TimeBase)
	case r.Start != nil:
		return t.Started(r.Start.At, r.Start.Origin, r.Start.Rate)
	case r.Stream != nil && t.seams.first == nil:
		t.seams.first = r.Stream
		return t.Describe(func() error { return t.Stream.Restore(*r.Stream) })
	}
	return t.seams.check(r)
}
