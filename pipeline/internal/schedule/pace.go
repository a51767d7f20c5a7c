package schedule

import "time"

const (
	// paceProof is how long timestamps must have followed the clock, to within paceJitter and a tenth of the time.
	paceProof  = 500 * time.Millisecond
	paceJitter = 40 * time.Millisecond
)

// pace tells a microphone from a renderer, where both push to a Source that waits.
type pace struct {
	// since and from are the moment and the timestamp from which the frames have followed the clock.
	since time.Time
	from  time.Duration
	kept  bool
}

// note is told the timestamp of each frame, and when it came.
func (p *pace) note(at time.Duration, now time.Time) {
	elapsed := now.Sub(p.since)
	if p.since.IsZero() || (at-p.from-elapsed).Abs() > paceJitter+elapsed/10 {
		*p = pace{since: now, from: at}
		return
	}
	p.kept = elapsed >= paceProof
}

// holdUp says that a frame has to wait. Its pace is then the job's, which proves nothing.
func (p *pace) holdUp() { p.since = time.Time{} }
