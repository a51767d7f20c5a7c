package schedule

import (
	"context"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// A graph places the sound that it mixes by its timestamps, and fills the gaps between them. Only the scheduler can
// tell it of a gap that is not over yet. A pipe, whose timestamps do not follow the clock, has a standIn instead.

// maxGap returns that of graph.Input.
func (i *inlet) maxGap() time.Duration {
	kind := i.Input.Kind
	if i.Kind != av.AudioStream || !kind.IsLive() || kind.IsPipe() || kind == endpoint.PlayedFile {
		return 0
	}
	return timeline.LongestHole(kind.IsRealTime())
}

// gap is how long one input of a graph has kept a mix waiting. It belongs to the scheduler.
type gap struct {
	// owed is the time spent waiting, less the sound that it has brought, so that a trickle is a stall too. It was
	// counted when the mix stood at position. dryAt is when the waiting began, if it goes on.
	owed, position time.Duration
	dryAt          time.Time
	// stall is nil unless silence stands in.
	stall *stall
}

func (g *gap) stopWaiting() {
	if !g.dryAt.IsZero() {
		g.owed, g.dryAt = g.owed+time.Since(g.dryAt), time.Time{}
	}
}

// interrupt says that a frame has come. The input is waited for again, so that it can catch up.
func (g *gap) interrupt() {
	g.stopWaiting()
	g.stall = nil
}

// hasStalled counts the waiting, and otherwise returns how much more is allowed.
func (g *gap) hasStalled(position time.Duration) (stalled bool, patience time.Duration) {
	if g.stall == nil {
		g.stopWaiting()
		g.owed, g.position = max(g.owed-max(position-g.position, 0), 0), position
		g.dryAt = time.Now()
	}
	return g.stall != nil || g.owed >= pipePatience, pipePatience - g.owed
}

// fillGap lets a mix go on with some silence for the input that it has asked for in vain, or else returns errNotYet.
func (g *Graph) fillGap(ctx context.Context, index int) error {
	i := g.inlets[index]
	if _, isMixed := g.Running.Mixed(index); !isMixed {
		return errNotYet
	}
	user := slices.IndexFunc(i.users, func(u graphInput) bool { return u.graph == g && u.index == index })
	if filled, err := i.fillFor(ctx, i.users[user]); filled || err != nil {
		return err
	}
	return errNotYet
}

func (i *inlet) fillFor(ctx context.Context, user graphInput) (filled bool, err error) {
	s, g := i.Input.scheduler, user.gap
	furthest, err := i.feedPeers(ctx, user)
	position, _ := user.graph.Running.Mixed(user.index)
	// Nothing is lost by waiting while the others have no sound either, or while the decoder has some.
	if err != nil || furthest-position < time.Millisecond || !i.isDry() {
		g.stopWaiting()
		return false, err
	}
	if stalled, patience := g.hasStalled(position); !stalled {
		s.wakeWithin(patience)
		return false, nil
	}
	if g.stall == nil {
		if !i.mayBeLeftBehind(user.graph) {
			return false, nil // a renderer may take as long as it likes
		}
		g.stall, g.owed, g.dryAt = &stall{since: time.Now().Add(-g.owed), from: position}, 0, time.Time{}
	}
	until := min(position+silenceStep, furthest)
	// Unless sound that comes in real time shows the way, the clock keeps the mix from running away.
	leads := func(peer *inlet) bool { return peer.isPeerOf(i) && peer.keepsTime() && peer.reached >= until }
	if early := until - g.stall.from - time.Since(g.stall.since); early > 0 && !slices.ContainsFunc(user.graph.inlets, leads) {
		s.wakeWithin(early)
		return false, nil
	}
	if i.reached != 0 {
		i.warnOfStall("silence stands in for it")
	}
	user.graph.Running.FillGap(user.index, until)
	i.filled, g.position = max(i.filled, until), until
	return true, nil
}

// isPeerOf reports whether an inlet has sound that goes on while another's stalls.
func (i *inlet) isPeerOf(other *inlet) bool {
	return i.Kind == av.AudioStream && i.Input != other.Input
}

// feedPeers brings the other sound of a graph past that of one input, as far as it has come. It returns the furthest that is.
func (i *inlet) feedPeers(ctx context.Context, user graphInput) (furthest time.Duration, err error) {
	running := user.graph.Running
	furthest, _ = running.Mixed(user.index)
	for index, peer := range user.graph.inlets {
		if !peer.isPeerOf(i) {
			continue
		}
		reached := func() time.Duration {
			if position, isMixed := running.Mixed(index); isMixed {
				return position
			}
			return peer.reached
		}
		isBehind := func() bool {
			position, _ := running.Mixed(user.index)
			return running.Wants(index) && reached() < position+silenceStep
		}
		if err := peer.feedWhile(ctx, user.graph, !peer.Input.Kind.IsLive(), isBehind); err != nil {
			return 0, err
		}
		furthest = max(furthest, reached())
	}
	return furthest, nil
}

// keepsTime reports whether an inlet's frames come in real time, as its kind says or as they have been seen to.
func (i *inlet) keepsTime() bool {
	return i.Input.Kind.IsRealTime() || i.Input.source != nil && i.Input.source.keepsTime()
}

// mayBeLeftBehind reports whether the job goes by the clock. An input that has stalled before this one may have kept
// the others waiting for too long to tell their pace.
func (i *inlet) mayBeLeftBehind(g *Graph) bool {
	isStalled := func(u graphInput) bool { return u.gap.stall != nil }
	return slices.ContainsFunc(i.Input.scheduler.inputs, func(in *Input) bool { return in.Kind.IsRealTime() }) ||
		slices.ContainsFunc(g.inlets, func(other *inlet) bool {
			return other != i && (other.keepsTime() || slices.ContainsFunc(other.users, isStalled))
		})
}

// followSilence moves pushed sound that has no timestamps of its own behind the silence that has stood in for it.
func (i *inlet) followSilence(f *frame.Frame) {
	if i.filled == 0 || i.Input.source == nil || !i.Input.source.isUntimed() {
		return
	}
	start, _ := f.Time()
	i.Input.delay = max(i.Input.delay, i.filled-start)
	f.SetPTS(f.PTS() + timeline.ToTicks(i.Input.delay, f.Format().TimeBase))
}
