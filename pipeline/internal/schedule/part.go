package schedule

import (
	"context"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// This file is for a job of which only a part is made: some of its tracks, and some of their pictures.

// A Watcher sees the pictures of a track, which it borrows, on the scheduler's goroutine.
type Watcher interface {
	// Admits reports whether a frame of the graph goes on to the retimer.
	Admits(f *frame.Frame, retimer timeline.Resumer) bool
	// Passes reports whether a frame from the retimer is encoded. With io.EOF it ends the track.
	Passes(f *frame.Frame) (bool, error)
}

func (t *Track) admits(ctx context.Context, f *frame.Frame) (bool, error) {
	if t.Watcher == nil {
		return true, nil
	}
	if err := t.sendHeld(ctx); err != nil { // so that the retimer has had all earlier frames
		return false, err
	}
	return t.Watcher.Admits(f, t.retimer.(timeline.Resumer)), nil
}

// handOverWatched is handOver for a frame that a Watcher may keep back.
func (t *Track) handOverWatched(ctx context.Context, f *frame.Frame) error {
	if t.Watcher != nil {
		if passes, err := t.Watcher.Passes(f); !passes {
			f.Release()
			return err
		}
	}
	return t.handOver(ctx, f)
}

// Mute has the track end before its first frame. It comes before the inputs are read.
func (t *Track) Mute() {
	if t.muted = true; t.copier != nil {
		t.copier.close()
	}
}

// IsMuted reports whether Mute has been called.
func (t *Track) IsMuted() bool { return t.muted }

func (s *Scheduler) endMuted() error {
	for _, t := range s.tracks {
		if t.muted {
			if err := t.endIfDone(io.EOF); err != nil {
				return err
			}
		}
	}
	return nil
}

// Sate ends the track, and spares its encoder the frames that it still has. Any goroutine may call it.
func (t *Track) Sate() { t.sated.Store(true) }

// IsSated reports whether Sate has been called.
func (t *Track) IsSated() bool { return t.sated.Load() }

// CountFrom says that so many frames come before the first. It comes before the job runs.
func (t *Track) CountFrom(frames int64) { t.count.Store(frames) }

// Replay takes over a packet that was made earlier, in a job whose scheduler does not run.
func (t *Track) Replay(packet av.Packet, timeBase av.Rational) error {
	times := packet.Times()
	if err := t.Write(packet, timeBase); err != nil {
		return endpoint.Named(t.output.Name, err)
	}
	t.position.Store(int64(max(t.Time(), timeline.ToTime(max(times.PTS, times.DTS)+times.Duration, timeBase))))
	t.count.Add(1)
	return nil
}
