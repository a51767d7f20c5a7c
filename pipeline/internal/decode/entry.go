package decode

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Entry has a decoder start in mid-stream, and give the frames that it would have given there.
type Entry struct {
	// Key is where decoding starts, or nil for the beginning.
	Key *Key
	// From is the first frame that is sent. Check is a later one, which shows whether the survey has counted right.
	From, Check Landmark
	// IsByPackets says that the frames have the times of their packets.
	IsByPackets bool
}

// Landmark is a frame's number and its timestamp.
type Landmark struct{ Number, PTS int64 }

// entrance is how far a decoder has come from its Entry.
type entrance struct {
	hasKey, missedKey, arrived bool
	sent                       int64
}

// isBeforeEntry is asked of each packet in turn.
func (d *Decoder) isBeforeEntry(packet av.Packet) bool {
	if d.Entry == nil || d.Entry.Key == nil || d.entrance.hasKey {
		return false
	}
	d.entrance.hasKey = packet.IsKey() && timeOf(packet) >= d.Entry.Key.Packet
	d.entrance.missedKey = timeOf(packet) != d.Entry.Key.Packet
	return !d.entrance.hasKey
}

// hurry is told of each packet that is about to be decoded. Until the first that is wanted, only references are needed. In
// HEVC, libav would take some of those for others.
func (d *Decoder) hurry(packet av.Packet) {
	if d.Entry == nil || !d.Entry.IsByPackets || d.entrance.arrived || d.Input.Renumbers || d.Stream.Codec.String() != "h264" {
		return
	}
	d.entrance.arrived = packet == av.Packet{} || d.hardware != nil || packet.Times().PTS >= d.Entry.From.PTS
	d.codec.SkipUnreferenced(!d.entrance.arrived)
}

// first returns the first frame. At an Entry that is its keyframe, since the pictures that are shown before it lack their references.
func (d *Decoder) first(ctx context.Context, clock timeline.Clock) (*frame.Frame, error) {
	if d.Entry == nil || d.Entry.Key == nil {
		return d.next(ctx)
	}
	const mostLeading = 64
	for range mostLeading {
		f, err := d.nextPastDamage(ctx)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if err == nil && !d.entrance.missedKey && stage.AVFrame(f).PacketNumber() == 0 {
			d.damage, d.pastComplaints = damage{decoded: true}, -d.codec.Complaints()
			clock.(*timeline.VideoClock).StartAt(f, d.Entry.Key.PTS)
			return f, nil
		}
		if f.Release(); err != nil {
			break
		}
	}
	return nil, fmt.Errorf("%w: decoding does not start at one of its keyframes", stage.ErrSeam)
}

// account takes over a frame that is about to be sent, and returns the one to send.
func (d *Decoder) account(f *frame.Frame) (*frame.Frame, error) {
	if d.Survey != nil {
		return d.Survey.standIn(f)
	}
	if d.Entry == nil {
		return f, nil
	}
	number, check := d.Entry.From.Number+d.entrance.sent, d.Entry.Check
	if d.entrance.sent++; number == check.Number && f.PTS() != check.PTS {
		f.Release()
		return nil, fmt.Errorf("%w: it has other frames than its packets tell of", stage.ErrSeam)
	}
	return f, nil
}
