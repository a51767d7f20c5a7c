package demux

import (
	"context"

	"github.com/gofilter/gofilter/internal/av"
)

// tail finds the picture of a stream that is shown last, so that it can last until the stream's declared end.
type tail struct {
	av.Tail
	// waiting starts with the latest picture so far, and goes on with those that are decoded after it.
	waiting []av.Packet
	// passed counts the bytes of other streams since the first of those.
	passed int
	// latest is the greatest time of showing so far.
	latest int64
}

// A picture that is not known to be among the last waits for only so many bytes of other streams, and packets of its own.
const (
	maxPassed  = 1 << 20
	maxWaiting = 64
)

// outlasts reports whether the declared end is well after that of a packet.
func (t *tail) outlasts(times av.Times) bool {
	return times.PTS != av.NoTimestamp && t.End-times.PTS > times.Duration+times.Duration/2
}

func (r *reader) findTails() {
	r.tails = map[int]*tail{}
	for _, stream := range r.out.Used {
		if declared, found := r.demuxer.TailOf(stream); found && !r.out.Kind.IsRealTime() && (declared.IsListed() || r.isRegularFile()) {
			r.tails[stream.Index] = &tail{Tail: declared}
		}
	}
}

// admit takes over a packet, and delivers it unless it has to wait.
func (r *reader) admit(ctx context.Context, packet av.Packet) error {
	if err := r.releaseOverdue(ctx, packet); err != nil {
		packet.Free()
		return err
	}
	t, times := r.tails[packet.Stream()], packet.Times()
	if t == nil || times.DTS < t.From {
		return r.deliver(ctx, packet)
	}
	t.latest = max(t.latest, times.PTS)
	isUnlisted := times.DTS > t.To // a fragment that the tables did not know of
	if len(t.waiting) > 0 && (isUnlisted || times.PTS > t.waiting[0].Times().PTS) {
		if err := r.release(ctx, t); err != nil {
			packet.Free()
			return err
		}
	}
	if isUnlisted || len(t.waiting) == 0 && !t.IsListed() && !t.outlasts(times) {
		return r.deliver(ctx, packet)
	}
	t.waiting = append(t.waiting, packet)
	return nil
}

// releaseOverdue keeps sparse video, such as slides with a talk, from waiting behind much of the file.
func (r *reader) releaseOverdue(ctx context.Context, next av.Packet) error {
	for _, stream := range r.out.Used {
		t := r.tails[stream.Index]
		if t == nil || t.IsListed() || len(t.waiting) == 0 || stream.Index == next.Stream() && len(t.waiting) < maxWaiting {
			continue
		}
		if t.passed += next.Size(); t.passed > maxPassed || len(t.waiting) >= maxWaiting {
			if err := r.release(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) release(ctx context.Context, t *tail) error {
	defer t.drop()
	for _, packet := range t.waiting {
		if err := r.deliver(ctx, packet.Clone()); err != nil {
			return err
		}
	}
	return nil
}

// endTails delivers what still waits when the input stops. The declared end says nothing of a file that is cut off.
func (r *reader) endTails(ctx context.Context, atEnd bool) error {
	for _, stream := range r.out.Used {
		t := r.tails[stream.Index]
		if t == nil || len(t.waiting) == 0 {
			continue
		}
		last, isWhole := t.waiting[0].Times(), t.waiting[len(t.waiting)-1].Times().DTS == t.To
		if !t.IsListed() {
			isWhole = atEnd && last.PTS == t.latest
		}
		if isWhole && r.demuxer.Damage() == 0 && t.outlasts(last) {
			last.Duration = t.End - last.PTS
			t.waiting[0].SetTimes(last)
		}
		if err := r.release(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (t *tail) drop() {
	for _, packet := range t.waiting {
		packet.Free()
	}
	t.waiting, t.passed = nil, 0
}
