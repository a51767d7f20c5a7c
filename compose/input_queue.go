package compose

import (
	"fmt"
	"slices"
	"time"

	"github.com/gofilter/gofilter/compose/internal/mixer"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline"
)

// This file holds the frames of an Input from their arrival until their time.

// maxPictures bounds those that wait, in an input whose timestamps are wrong.
const maxPictures = 128

type picture struct {
	*frame.Frame
	timestamp time.Duration
}

func release(pictures []picture) {
	for _, p := range pictures {
		p.Release()
	}
}

func (in *Input) add(f *frame.Frame, now time.Duration) (displaced []picture, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return nil, pipeline.ErrClosed
	}
	if f.Format().Media == frame.Audio && in.compositor.config.NoAudio {
		return nil, nil
	}
	media, timestamp, restarted := f.Format().Media, in.timestampOf(f, now), false
	if in.recorded != nil {
		in.recorded.note(f, timestamp, now)
	} else {
		restarted = in.live.Note(media, timestamp, now)
	}
	stale := now - maxLag - in.offset(media)
	if media == frame.Audio {
		if restarted {
			in.voice.Clear()
		}
		in.voice.Add(f, timestamp, stale-time.Second) // sound is made however late
		in.soundEnd = timestamp + mixer.Length(f)
		return nil, nil
	}
	in.pictures = append(in.pictures, picture{f.Ref(), timestamp})
	in.stats.Frames++
	old := max(in.dueBy(stale)-1, len(in.pictures)-maxPictures, 0)
	if restarted {
		old = len(in.pictures) - 1
	}
	in.stats.Dropped += int64(old)
	return in.take(old), nil
}

// timestampOf has sound with no timestamp follow on, unless it has paused.
func (in *Input) timestampOf(f *frame.Frame, now time.Duration) time.Duration {
	const pause = 150 * time.Millisecond
	if timestamp, known := f.Time(); known {
		return timestamp
	}
	if f.Format().Media == frame.Video {
		return now
	}
	if began := now - mixer.Length(f); in.soundEnd == 0 || began-in.soundEnd > max(pause, in.live.Delay()) {
		return began
	}
	return in.soundEnd
}

func (in *Input) offset(media frame.MediaType) time.Duration {
	if in.recorded != nil {
		return in.recorded.offset
	}
	return in.live.Offset(media)
}

// dueBy counts the pictures up to the last that is due by a timestamp.
func (in *Input) dueBy(timestamp time.Duration) int {
	for i, p := range slices.Backward(in.pictures) {
		if p.timestamp <= timestamp {
			return i + 1
		}
	}
	return 0
}

func (in *Input) take(count int) []picture {
	taken := slices.Clone(in.pictures[:count])
	in.pictures = slices.Delete(in.pictures, 0, count)
	return taken
}

// advance finds the picture of a frame. It returns false once the input has nothing more to give.
func (in *Input) advance(at time.Duration) (goesOn bool) {
	in.mu.Lock()
	timestamp := at - in.offset(frame.Video)
	if in.recorded != nil || in.live.AreInStep(at) {
		// Pictures that wait for their sound have come early enough for the nearest frame to show them.
		timestamp += time.Duration(float64(time.Second/2) / in.compositor.config.FrameRate.Float())
	}
	due := in.take(in.dueBy(timestamp))
	if last := len(due) - 1; last >= 0 {
		in.stats.Dropped += int64(last)
		if !isSamePicture(in.shown, due[last].Frame) {
			in.changes++
		}
		in.shown, due[last].Frame = due[last].Frame, in.shown
		in.shownAt, in.serial = at, in.serial+1
	} else if in.recorded != nil && in.recorded.started && at < in.recorded.end() {
		in.shownAt = at // the picture is meant to last
	} else if at-in.shownAt > in.hold() && len(in.pictures) == 0 {
		in.shown, due = nil, []picture{{Frame: in.shown}}
	}
	in.stats.HasPicture = in.shown != nil
	goesOn = !in.closed || in.shown != nil || len(in.pictures) > 0 || !in.voice.IsEmpty()
	in.mu.Unlock()
	release(due)
	return goesOn
}

// isSamePicture knows one that is pushed again by its memory, which cannot be reused while the first is held.
func isSamePicture(held, next *frame.Frame) bool {
	return held != nil && held.Format() == next.Format() && held.Orientation() == next.Orientation() && addressOf(held) == addressOf(next)
}

func addressOf(picture *frame.Frame) uintptr {
	address, _ := av.FrameAt(picture.AVFrame()).Plane(0)
	return address
}

func (in *Input) hold() time.Duration {
	if in.closed && in.config.Hold == Forever {
		return 0
	}
	return in.config.Hold
}

func (in *Input) mixInto(m *mixer.Mixer, start time.Duration) {
	in.mu.Lock()
	err := m.Add(&in.voice, start-in.offset(frame.Audio))
	warns := err != nil && !in.warned
	in.warned = in.warned || warns
	in.mu.Unlock()
	if warns {
		in.compositor.config.Logger.Warn(fmt.Sprintf("the sound of %s is left out: %v", in.config.Name, err))
	}
}
