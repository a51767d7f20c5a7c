package chunk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/nal"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Track is one that a join writes, with the index of its output.
type Track struct {
	*schedule.Track
	Output int

	first *av.StoredStream
	// seam is the latest.
	seam *Seam
	// undecoded has, in order, the times of showing that lie beyond the last time of decoding.
	undecoded []int64
}

type join struct {
	plan   *Plan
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
	j, piece := join{p, tracks, map[int]*rest{}}, 0
	if p.Rest {
		piece++
	}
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
	for i, chunk := range p.Chunks {
		r, err := newReader(open, p.ID, piece+i)
		if err != nil {
			return err
		}
		err = r.blame(j.add(ctx, chunk, r))
		if _ = r.Close(); err != nil { // it was only read
			return err
		}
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

func (j *join) add(ctx context.Context, chunk Chunk, from *reader) error {
	for ctx.Err() == nil {
		r, err := from.next()
		if r == nil {
			return err
		}
		span, found := chunk.Spans[r.Track]
		if !found || r.Track >= len(j.tracks) {
			return errOtherTrack
		}
		t := j.tracks[r.Track]
		if r.Packet != nil {
			r.Packet.Times = t.continued(r.Packet.Times, span)
			if err := j.catchUp(ctx, t.Output, r.time()); err != nil {
				return err
			}
		}
		if err := t.replay(r); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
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
	case r.Seam != nil:
		return t.checkSeam(*r.Seam, r.Track)
	case r.Stream != nil && t.first == nil:
		t.first = r.Stream
		return t.Describe(func() error { return t.Stream.Restore(*r.Stream) })
	case r.Stream != nil && !areAlike(t.first.Contents, r.Stream.Contents):
		return fmt.Errorf("%w: the header of the video changes", stage.ErrSeam)
	}
	return nil
}

// checkSeam has nothing to compare where one chunk had the picture in a GPU's layout, and the other did not.
func (t *Track) checkSeam(seam Seam, track int) error {
	earlier := t.seam
	if t.seam = &seam; earlier != nil && earlier.Frame == seam.Frame && earlier.Pixel == seam.Pixel && *earlier != seam {
		return fmt.Errorf("%w: two chunks disagree on frame %d of stream %d", stage.ErrSeam, seam.Frame, track)
	}
	return nil
}

func areAlike(a, b av.Contents) bool {
	return a.Codec == b.Codec && a.Width == b.Width && a.Height == b.Height && bytes.Equal(essenceOf(a), essenceOf(b))
}

// essenceOf returns a header without what x265 says in it of its machine.
func essenceOf(c av.Contents) (header []byte) {
	roleOf := nal.SyntaxOf(c.Codec.String(), c.Header)
	if roleOf == nil {
		return c.Header
	}
	for unit := range nal.Units(c.Header) {
		if roleOf(unit) != nal.Other {
			header = append(header, unit...)
		}
	}
	return header
}
