// Package playout decides when the frames of a live input are due on the compositor's clock.
//
// A frame's transit is its arrival less its timestamp, and so holds the distance between the two clocks as well as
// the delay on the way. A frame is due at its timestamp plus an offset, which follows the largest transit that is usual.
package playout

import (
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
)

const (
	// soundMargin lets sound arrive later than is usual. A late picture is only late, but late sound is lost.
	soundMargin = 20 * time.Millisecond
	// A track that has been late for so long has another delay or another clock, and not a hiccup.
	lateFor = 200 * time.Millisecond
	// maxStep is the longest, either way, that is not taken for a clock that has started again.
	maxStep = time.Second
	// Sound and pictures whose transits differ by more than maxSkew have unrelated timestamps.
	maxSkew = time.Second
	// slewRatio is how much slower than time the offset moves, which shifts the pitch by 3.5 cents. It jumps if it
	// would otherwise be more than maxSurplus too long.
	slewRatio  = 500
	maxSurplus = 150 * time.Millisecond
	// A track that has had no frame for idleAfter has no say in the other's delay.
	idleAfter = 10 * time.Second
)

// Schedule holds the offsets of an input's video and sound. It is for one goroutine at a time.
type Schedule struct {
	// MaxDelay bounds how long a frame waits for the sake of slower ones of its track.
	MaxDelay time.Duration

	tracks [2]track // by frame.MediaType
	drift  drift
	inStep bool
}

type track struct {
	transits
	// hasSettled says that a frame has come at its own pace.
	started, hasSettled bool
	// offset was last moved at the time steered.
	offset, steered time.Duration
	// latest is the last frame's timestamp, and heard its arrival.
	latest, heard time.Duration
	// lateSince is when a run of late frames began, and lateTransit is the transit of its first.
	isLate                 bool
	lateSince, lateTransit time.Duration
}

// Note is told of each frame as it arrives. It reports whether the track's timestamps have started again, so that
// earlier ones mean nothing.
func (s *Schedule) Note(media frame.MediaType, timestamp, now time.Duration) (restarted bool) {
	t, transit := &s.tracks[media], now-timestamp
	restarted = t.started && timestamp < t.latest-maxStep
	isNew := !t.started || restarted || transit < t.floor()-maxStep || t.staysLate(transit, now) || t.catchesUp(timestamp, now, s.MaxDelay)
	if isNew {
		t.transits, t.hasSettled, s.drift.known = transits{}, false, false
	}
	if t.add(transit, now) && s.hasBoth(now) {
		s.drift.follow(s.tracks[frame.Audio].floor()-s.tracks[frame.Video].floor(), now)
	}
	t.started, t.latest, t.heard = true, timestamp, now
	s.steer(media, now, isNew)
	return restarted
}

// catchesUp reports whether a frame is part of a backlog at the start, as probing or a server's cache leaves. The
// transits of that say nothing of those to come.
func (t *track) catchesUp(timestamp, now, maxDelay time.Duration) bool {
	const opening = 3 // seconds
	transit := now - timestamp
	isBurst := now-t.heard < (timestamp-t.latest)/2
	t.hasSettled = t.hasSettled || !isBurst
	return !t.hasSettled || t.count <= opening && transit < t.floor() && t.ceiling()-transit > maxDelay
}

// steer moves the offsets towards their goals, or with jumps puts them there. Tracks that are in step move as one.
func (s *Schedule) steer(media frame.MediaType, now time.Duration, jumps bool) {
	video, audio := &s.tracks[frame.Video], &s.tracks[frame.Audio]
	wasInStep := s.inStep
	t, goal := &s.tracks[media], s.need(media)
	if s.inStep = s.AreInStep(now); s.inStep {
		t, goal = video, max(s.need(frame.Video), s.need(frame.Audio)-s.drift.total)
	}
	if jumps || s.inStep && !wasInStep || goal > t.offset+soundMargin || goal < t.offset-maxSurplus {
		t.offset = goal
	}
	most := (now - t.steered) / slewRatio
	t.offset, t.steered = t.offset+min(max(goal-t.offset, -most), most), now
	if s.inStep {
		audio.offset, audio.steered = video.offset+s.drift.total, now
	}
}

func (t *track) staysLate(transit, now time.Duration) bool {
	switch {
	case transit <= t.offset:
		t.isLate = false
	case !t.isLate || transit < t.lateTransit-lateFor || now-t.heard > lateFor: // or what was held up is catching up
		t.isLate, t.lateSince, t.lateTransit = true, now, transit
	case now-t.lateSince >= lateFor:
		t.isLate = false
		return true
	}
	return false
}

func (s *Schedule) hasBoth(now time.Duration) bool {
	return !slices.ContainsFunc(s.tracks[:], func(t track) bool { return !t.started || now-t.heard > idleAfter })
}

// need is the offset that a track would have alone.
func (s *Schedule) need(media frame.MediaType) time.Duration {
	t := &s.tracks[media]
	need := min(t.ceiling(), t.floor()+s.MaxDelay)
	if media == frame.Audio {
		need += soundMargin
	}
	return need
}

// AreInStep reports whether there are both pictures and sound, with timestamps that can be compared.
func (s *Schedule) AreInStep(now time.Duration) bool {
	return s.hasBoth(now) && (s.need(frame.Audio)-s.drift.total-s.need(frame.Video)).Abs() <= maxSkew
}

// Offset is what to add to a track's timestamps.
func (s *Schedule) Offset(media frame.MediaType) time.Duration { return s.tracks[media].offset }

// Delay is the longest that a frame waits between its arrival and its time.
func (s *Schedule) Delay() (longest time.Duration) {
	for i := range s.tracks {
		if t := &s.tracks[i]; t.started {
			longest = max(longest, t.offset-t.floor())
		}
	}
	return longest
}

// drift is how far the clock of an input's sound has fallen behind that of its pictures, as a sound card's does
// behind a camera's.
type drift struct {
	total time.Duration
	// skew is the difference between their shortest transits, at the time since.
	known       bool
	skew, since time.Duration
}

// follow takes a slow change for drift. A sudden one is a change in the delay on the way, which timestamps make up for.
func (d *drift) follow(skew, now time.Duration) {
	const noise, slowestRatio = 5 * time.Millisecond, 1000
	if change := skew - d.skew; d.known && change.Abs() <= noise+(now-d.since)/slowestRatio {
		d.total += change
	}
	d.known, d.skew, d.since = true, skew, now
}
