package mux

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// maxSkew is how far one stream may run ahead of another that has ended or stalled. libav waits as long.
const maxSkew = 10 * time.Second

// sizeLimit ends an output at its MaxBytes. Encoders differ in their delay, so the packets are first put in the
// order of their times, and all streams end together.
type sizeLimit struct {
	waiting []Packet
	passed  int64
	isFull  atomic.Bool
}

func (p Packet) decodedAt() time.Duration { return timeline.ToTime(p.Data.Times().DTS, p.TimeBase) }

// admit takes over a packet.
func (w *Writer) admit(p Packet) error {
	l := &w.limit
	if w.container.config.MaxBytes == 0 {
		return w.pass(p)
	}
	place := len(l.waiting)
	for place > 0 && l.waiting[place-1].Stream != p.Stream && l.waiting[place-1].decodedAt() > p.decodedAt() {
		place--
	}
	l.waiting = slices.Insert(l.waiting, place, p)
	isAwaited := func(s containerStream) bool {
		return (s.kind == av.VideoStream && !s.IsCover() || s.kind == av.AudioStream) &&
			!slices.ContainsFunc(l.waiting, func(p Packet) bool { return p.Stream == s.MuxStream })
	}
	return w.passWaiting(func() bool {
		return w.Live || l.waiting[len(l.waiting)-1].decodedAt()-maxSkew > l.waiting[0].decodedAt() || !slices.ContainsFunc(w.container.streams, isAwaited)
	})
}

func (w *Writer) passWaiting(isDue func() bool) error {
	l := &w.limit
	for len(l.waiting) > 0 && isDue() {
		p := l.waiting[0]
		if l.waiting = l.waiting[1:]; l.isFull.Load() {
			p.Data.Free()
			continue
		}
		l.passed += int64(p.Data.Size())
		if err := w.pass(p); err != nil {
			return err
		}
		l.isFull.Store(max(l.passed, w.container.size.Load()) >= w.container.config.MaxBytes)
	}
	return nil
}
