package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
)

const (
	// mostDelay is the encoder's share of mostLost. The rest goes to band_hash's keepalive.
	mostDelay = time.Second
	lossTick  = mostLost / 4
)

// lossWatch warns, once, if a crash would cost a recording more than mostLost. A nil lossWatch does nothing.
type lossWatch struct {
	encoder *encoder
	ticker  *time.Ticker
	warned  bool
	// encoded is the time of the latest picture that has come out, or else of the first that went in.
	encoded time.Duration
	// read counts what the inputs had given at the last tick, and fed what the graph had taken.
	read, fed int64
	// Since the last picture, the graph has been taking frames for withheld, and has left them waiting for
	// blocked. A pause of the inputs loses nothing.
	withheld, blocked time.Duration
}

func (e *encoder) newLossWatch() *lossWatch {
	if e.track.isAudio() || !e.track.output.isRecording() {
		return nil
	}
	w := &lossWatch{encoder: e, ticker: time.NewTicker(lossTick), encoded: -never}
	if frames, _ := heldFrames(e.offered()); toTime(int64(frames), period(e.rate)) >= mostDelay {
		w.warnOfDelay()
	}
	return w
}

func (w *lossWatch) ticks() <-chan time.Time {
	if w == nil || w.warned {
		return nil
	}
	return w.ticker.C
}

func (w *lossWatch) sawPacket(at time.Duration) {
	if w != nil {
		w.encoded = max(w.encoded, at)
	}
}

// sawFrame is called once the encoder has given what it will for the picture of that time.
func (w *lossWatch) sawFrame(at time.Duration) {
	if w == nil {
		return
	}
	if w.withheld, w.blocked = 0, 0; w.encoded == -never {
		w.encoded = at
	}
	if at-w.encoded >= mostDelay {
		w.warnOfDelay()
	}
}

// tick notices when what the inputs give does not reach the encoder.
func (w *lossWatch) tick() {
	t := w.encoder.track
	read, fed := int64(0), t.graph.fed.Load()
	for _, inlet := range t.graph.inlets {
		read += inlet.input.stats().Frames
	}
	isKeptWaiting := func(i *inlet) bool { return i.isQueued() && (i.input.isRealTime() || read > w.read) }
	switch {
	case w.encoded == -never:
	case fed == w.fed && slices.ContainsFunc(t.graph.inlets, isKeptWaiting):
		w.blocked += lossTick
	case fed > w.fed && read > w.read:
		w.withheld += lossTick
	}
	w.read, w.fed = read, fed
	switch {
	case w.withheld+w.blocked <= mostLost:
	case w.blocked > w.withheld:
		w.warn(t.graph.activity.obstacleTo(t).String())
	default:
		w.warn("the filters have let no picture through for that long; keep band_hash's keepalive at 1 or less")
	}
}

func (w *lossWatch) warnOfDelay() {
	reason := w.encoder.codec().Name() + " holds pictures back"
	if _, culprits := heldFrames(w.encoder.offered()); len(culprits) > 0 {
		reason += "; leave out " + strings.Join(culprits, " and ")
	}
	w.warn(reason)
}

func (w *lossWatch) warn(reason string) {
	if !w.warned {
		w.warned = true
		w.encoder.track.output.warnOfLoss(reason)
	}
}

// warnIfHeldBack is given a track's first frame, by which filters such as loudnorm show how far ahead
// they read. Later ones would mislead after a change of speed.
func (t *track) warnIfHeldBack(first *frame.Frame) {
	start, timed := first.Time()
	if !timed || !t.output.isRecording() {
		return
	}
	read := never
	for _, inlet := range t.graph.inlets {
		if inlet.stream.Kind == t.kind && inlet.input.isLive() {
			read = min(read, inlet.started)
		}
	}
	if held := read - start; read != never && held > mostLost-flushInterval {
		t.output.warnOfLoss(fmt.Sprintf("the filters hold back %.1f s of its %v", held.Seconds(), t.kind))
	}
}

func (out *output) warnOfLoss(reason string) {
	out.logger.Warn(fmt.Sprintf("a crash could lose more than %g s of %s, because %s", mostLost.Seconds(), out, reason))
}

func (w *lossWatch) close() {
	if w != nil {
		w.ticker.Stop()
	}
}
