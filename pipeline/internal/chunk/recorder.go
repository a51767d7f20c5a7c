package chunk

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/nal"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Recorder is the schedule.Muxer of an output whose packets go into a piece. Those of any track that it is not told of go nowhere.
type Recorder struct {
	piece *Writer
	// tracks is by the index of the stream.
	tracks map[int]*Recording
}

// NewRecorder may be given nil, and then no track.
func NewRecorder(piece *Writer) *Recorder { return &Recorder{piece, map[int]*Recording{}} }

// Recording is one track on its way into a piece. Given a Span, it is the track's schedule.Watcher.
type Recording struct {
	piece  *Writer
	track  *schedule.Track
	index  int
	span   *Span
	device *hwctx.Device

	// The scheduler has these. next is the number of the next frame, and source the time of the graph's latest.
	resumed      bool
	next, source int64
	timings      []timing
	// The encoder has these.
	described bool
	kept      int64
}

// Record adds the track that has an index in its job, whole or with a span.
func (r *Recorder) Record(track *schedule.Track, index int, span *Span, device *hwctx.Device) *Recording {
	recording := &Recording{piece: r.piece, track: track, index: index, span: span, device: device, resumed: span == nil || span.Resume == nil}
	if r.tracks[track.Stream.Index()] = recording; span != nil {
		track.Watcher = recording
	}
	if !recording.resumed {
		recording.next = span.Resume.Count
		track.CountFrom(span.Resume.Count)
	}
	if span == nil || span.First == 0 {
		track.OnStart(func(at, origin time.Duration, rate frame.Rational) error {
			return r.piece.write(record{Track: index, Start: &Start{at, origin, rate}})
		})
	}
	return recording
}

// Describe implements schedule.Muxer.
func (*Recorder) Describe(fill func() error) error { return fill() }

// Overdue implements schedule.Muxer.
func (*Recorder) Overdue() <-chan struct{} { return nil }

// TakesNoMore implements schedule.Muxer.
func (*Recorder) TakesNoMore() bool { return false }

// Write implements schedule.Muxer.
func (r *Recorder) Write(stream av.MuxStream, packet av.Packet, timeBase av.Rational) error {
	defer packet.Free()
	recording := r.tracks[stream.Index()]
	if recording == nil {
		return nil
	}
	if keeps, err := recording.keeps(packet); !keeps {
		return err
	}
	if err := recording.describe(); err != nil {
		return err
	}
	return r.piece.write(record{Track: recording.index, Packet: new(packet.Stored()), TimeBase: timeBase})
}

// describe records what an encoder has said of its stream. The join describes any other stream by itself.
func (r *Recording) describe() error {
	if r.described || r.track.Consume == nil {
		return nil
	}
	stream, err := r.track.Stream.Stored()
	if r.described = true; err != nil {
		return err
	}
	return r.piece.write(record{Track: r.index, Stream: &stream})
}

// keeps is asked of each packet in turn. Those of the span lie between two keyframes.
func (r *Recording) keeps(packet av.Packet) (bool, error) {
	if r.span == nil {
		return true, nil
	}
	if r.track.IsSated() {
		return false, nil
	}
	pts, end := packet.Times().PTS, r.span.EndPTS
	if r.span.End == graph.Never {
		end = math.MaxInt64
	}
	switch {
	case r.kept == 0 && pts < r.span.FirstPTS:
		return false, nil
	case pts == end && r.kept == r.span.End-r.span.First:
		r.track.Sate()
		return false, nil
	case pts < r.span.FirstPTS || pts >= end || r.kept == 0 && !r.startsSpan(packet):
		return false, fmt.Errorf("%w: %s codes pictures across a cut", stage.ErrSeam, r.track.Encoder)
	}
	r.kept++
	return true, nil
}

func (r *Recording) startsSpan(packet av.Packet) bool {
	return packet.Times().PTS == r.span.FirstPTS && packet.IsKey() && nal.StartsAfresh(r.track.Stream.Codec().String(), packet.Data())
}

// Admits implements schedule.Watcher.
func (r *Recording) Admits(f *frame.Frame, retimer timeline.Resumer) bool {
	if !r.resumed && f.PTS() >= r.span.Resume.PTS {
		retimer.Resume(r.span.Resume.Mark)
		r.resumed = true
	}
	r.source = f.PTS()
	return r.resumed
}

// Passes implements schedule.Watcher.
func (r *Recording) Passes(f *frame.Frame) (bool, error) {
	number, s := r.next, r.span
	if r.next++; number >= s.First && number < s.Checked {
		r.timings = append(r.timings, timing{f.PTS(), r.source})
	}
	if number == s.First && f.PTS() != s.FirstPTS {
		return false, errOtherFrames
	}
	if number == s.First && number > 0 || number == s.End {
		if err := r.recordSeam(number, f); err != nil {
			return false, err
		}
	}
	if s.Last != nil && number == s.Last.Number {
		f.SetDuration(min(f.Duration(), s.Last.Duration))
	}
	if number == s.End && !s.Overruns || s.Last != nil && number > s.Last.Number {
		return false, io.EOF
	}
	return number >= s.Lead, nil
}

var errOtherFrames = fmt.Errorf("%w: the frames are not those that the survey has found", stage.ErrSeam)

func (r *Recording) recordSeam(number int64, f *frame.Frame) error {
	seam, err := seamOf(number, f, r.device)
	if err != nil {
		return err
	}
	return r.piece.write(record{Track: r.index, Seam: seam})
}

// Finish is for a track that has ended.
func (r *Recording) Finish() error {
	if r.span != nil && digestOf(r.timings) != r.span.Digest {
		return errOtherFrames
	}
	return r.describe()
}
