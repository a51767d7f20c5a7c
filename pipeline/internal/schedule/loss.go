package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

const (
	// maxEncoderDelay is the encoder's share of stage.MaxLoss. The rest goes to band_hash's keepalive.
	maxEncoderDelay = time.Second
	lossTick        = stage.MaxLoss / 4
)

// LossWatch warns, once, if a crash would cost a recording more than stage.MaxLoss. It belongs to an encoder's goroutine.
type LossWatch struct {
	// Ticks says when to call Tick. It is nil if there is nothing, or nothing more, to warn of.
	Ticks <-chan time.Time

	track *Track
	// delayReason says why the encoder would hold pictures back.
	delayReason string
	// encoded is the time of the latest picture that has come out, or else of the first that went in.
	encoded time.Duration
	// read counts what the inputs had given at the last tick, and fed what the graph had taken.
	read, fed int64
	// Since the last picture, the graph has been taking frames for withheld, and has left them waiting for
	// blocked. A pause of the inputs loses nothing.
	withheld, blocked time.Duration
}

// WatchLoss is told the delay that the encoder's settings are known to cause, and what to blame for any delay.
func (t *Track) WatchLoss(delay time.Duration, reason string) *LossWatch {
	w := &LossWatch{track: t, delayReason: reason, encoded: -timeline.Never}
	if t.Kind == av.VideoStream && t.output.Recording {
		w.Ticks = time.Tick(lossTick)
	}
	if delay >= maxEncoderDelay {
		w.warn(reason)
	}
	return w
}

// SawPacket is told the time of each packet.
func (w *LossWatch) SawPacket(at time.Duration) { w.encoded = max(w.encoded, at) }

// SawFrame is called once the encoder has given what it will for the picture of that time.
func (w *LossWatch) SawFrame(at time.Duration) {
	if w.withheld, w.blocked = 0, 0; w.encoded == -timeline.Never {
		w.encoded = at
	}
	if at-w.encoded >= maxEncoderDelay {
		w.warn(w.delayReason)
	}
}

// Tick notices when what the inputs give does not reach the encoder.
func (w *LossWatch) Tick() {
	t := w.track
	read, fed := int64(0), t.graph.fed.Load()
	for _, inlet := range t.graph.inlets {
		came, _, _ := inlet.Input.Stats()
		read += came
	}
	isKeptWaiting := func(i *inlet) bool { return i.isQueued() && (i.Input.Kind.IsRealTime() || read > w.read) }
	switch {
	case w.encoded == -timeline.Never:
	case fed == w.fed && slices.ContainsFunc(t.graph.inlets, isKeptWaiting):
		w.blocked += lossTick
	case fed > w.fed && read > w.read:
		w.withheld += lossTick
	}
	w.read, w.fed = read, fed
	switch {
	case w.withheld+w.blocked <= stage.MaxLoss:
	case w.blocked > w.withheld:
		w.warn(t.output.scheduler.activity.obstacleTo(t).String())
	default:
		w.warn("the filters have let no picture through for that long; keep band_hash's keepalive at 1 or less")
	}
}

func (w *LossWatch) warn(reason string) {
	if out := w.track.output; w.Ticks != nil {
		w.Ticks = nil
		out.scheduler.WarnOfLoss(out.Name, reason)
	}
}

// warnIfHeldBack is given a track's first frame, by which filters such as loudnorm show how far ahead
// they read. Later ones would mislead after a change of speed.
func (t *Track) warnIfHeldBack(first *frame.Frame) {
	start, timed := first.Time()
	if !timed || !t.output.Recording {
		return
	}
	read := timeline.Never
	for _, inlet := range t.graph.inlets {
		if inlet.Kind == t.Kind && inlet.Input.Kind.IsLive() {
			read = min(read, inlet.started)
		}
	}
	if held := read - start; read != timeline.Never && held > stage.MaxLoss-stage.FlushInterval {
		t.output.scheduler.WarnOfLoss(t.output.Name, fmt.Sprintf("the filters hold back %.1f s of its %v", held.Seconds(), t.Kind))
	}
}
