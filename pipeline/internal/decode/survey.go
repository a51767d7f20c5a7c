package decode

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// ErrMustDecode says that a survey has to, since the packets do not tell which pictures are shown, or when.
var ErrMustDecode = errors.New("its packets do not tell of its pictures")

// Survey has a decoder give tiny pictures for a graph.Rehearsal in place of the real ones, and note where another could start.
type Survey struct {
	// Decodes finds the frames by decoding. Otherwise each packet is taken for one, which is Interlaced or not.
	Decodes, Interlaced bool
	// Times has the timestamp of each frame that was sent, and Keys the frames at which decoding can start. They are
	// read after the decoder has ended.
	Times []int64
	Keys  []Key
	// HasUntimed says that libav has guessed times from earlier packets, which it may do otherwise after a seek.
	HasUntimed bool

	blank *frame.Frame
	// packets counts those that have been decoded, and keyPackets has the times of the keyframes among them, by number.
	packets    int64
	keyPackets map[int64]int64
	// waiting has the packets that may yet be overtaken, in the order of showing. None is shown before the first keyframe.
	waiting  []sighting
	firstKey *int64
	// shown is the packet of the latest frame, if those are not decoded.
	shown sighting
}

// Key is a keyframe: the time of its packet, and the timestamp that the decoder gives it.
type Key struct{ Packet, PTS int64 }

// sighting is what a packet tells of its picture.
type sighting struct {
	time, duration int64
	isKey          bool
}

// timeOf tells a keyframe's packet from all others. After a seek, Matroska has no decoding times, and AVI never has others.
func timeOf(packet av.Packet) int64 { return max(packet.Times().PTS, packet.Times().DTS) }

func (d *Decoder) readsOnlyPackets() bool { return d.Survey != nil && !d.Survey.Decodes }

// nextByPackets returns the frame that decoding would give, without its pixels.
func (d *Decoder) nextByPackets(ctx context.Context) (*frame.Frame, error) {
	const mostReordered = 32
	s := d.Survey
	for len(s.waiting) <= mostReordered {
		packet, err := d.Queue.NextPacket(ctx)
		if errors.Is(err, io.EOF) && len(s.waiting) > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		err = s.sight(packet, d.Stream.Delay > 0)
		if packet.Free(); err != nil {
			return nil, err
		}
	}
	f, err := s.tinyPicture(frame.Rational(d.Stream.TimeBase))
	if err != nil {
		return nil, err
	}
	s.shown, s.waiting = s.waiting[0], s.waiting[1:]
	f.SetPTS(s.shown.time)
	f.SetDuration(s.shown.duration)
	if stage.AVFrame(f).SetKey(s.shown.isKey); s.Interlaced {
		f.SetFieldOrder(frame.TopFieldFirst)
	}
	return f, nil
}

func (s *Survey) sight(packet av.Packet, mayReorder bool) error {
	seen := sighting{timeOf(packet), packet.Times().Duration, packet.IsKey()}
	if packet.Size() > 0 && (seen.time == av.NoTimestamp || mayReorder && packet.Times().PTS == av.NoTimestamp) {
		return ErrMustDecode
	}
	if s.firstKey == nil && seen.isKey {
		s.firstKey = &seen.time
	}
	if packet.Size() > 0 && !packet.IsHidden() && s.firstKey != nil && seen.time >= *s.firstKey {
		place, _ := slices.BinarySearchFunc(s.waiting, seen.time+1, func(other sighting, time int64) int { return cmp.Compare(other.time, time) })
		s.waiting = slices.Insert(s.waiting, place, seen)
	}
	return nil
}

func (s *Survey) tinyPicture(timeBase frame.Rational) (_ *frame.Frame, err error) {
	format := graph.RehearsalFormat(timeBase)
	if s.blank == nil {
		if s.blank, err = frame.New(format); err != nil {
			return nil, err
		}
	}
	f := s.blank.Ref()
	f.Retag(format)
	return f, nil
}

// notePacket is told of each that is decoded. Like the next two, it may be called on nil.
func (s *Survey) notePacket(packet av.Packet, mayReorder bool) {
	if s == nil {
		return
	}
	if s.keyPackets == nil {
		s.keyPackets = map[int64]int64{}
	}
	if packet.IsKey() && timeOf(packet) != av.NoTimestamp {
		s.keyPackets[s.packets] = timeOf(packet)
	}
	s.packets, s.HasUntimed = s.packets+1, s.HasUntimed || packet.Times().PTS == av.NoTimestamp && mayReorder
}

// noteStamped is told of each frame, even one that is not sent.
func (s *Survey) noteStamped(f *frame.Frame) {
	if s == nil {
		return
	}
	packet, isKey := s.shown.time, s.shown.isKey
	if picture := stage.AVFrame(f); s.Decodes {
		packet, isKey = s.keyPackets[picture.PacketNumber()]
		isKey = isKey && picture.IsKeyPicture()
		delete(s.keyPackets, picture.PacketNumber())
	}
	// A packet is found by its time, so that must be later than all before.
	if last := len(s.Keys) - 1; isKey && (last < 0 || packet > s.Keys[last].Packet) {
		s.Keys = append(s.Keys, Key{packet, f.PTS()})
	}
}

func (s *Survey) close() {
	if s != nil {
		s.blank.Release()
	}
}

// standIn takes over a frame that is about to be sent, and returns the one to send.
func (s *Survey) standIn(f *frame.Frame) (*frame.Frame, error) {
	defer f.Release()
	s.Times = append(s.Times, f.PTS())
	tiny, err := s.tinyPicture(f.Format().TimeBase)
	if err != nil {
		return nil, err
	}
	if err := tiny.CopyProperties(f); err != nil {
		tiny.Release()
		return nil, err
	}
	return tiny, nil
}

// Entry returns where to start for the frames from a number on. A frame that is there too is checked, if it is come to.
func (s *Survey) Entry(number, checked int64) *Entry {
	entry := &Entry{From: Landmark{0, math.MinInt64}, Check: Landmark{Number: -1}}
	if checked < int64(len(s.Times)) {
		entry.Check = Landmark{checked, s.Times[checked]}
	}
	if number == 0 {
		return entry
	}
	entry.From = Landmark{number, s.Times[number]}
	after, _ := slices.BinarySearchFunc(s.Keys, entry.From.PTS+1, func(key Key, pts int64) int { return cmp.Compare(key.PTS, pts) })
	if after > 1 { // the first is where decoding starts anyway
		entry.Key = &s.Keys[after-1]
		entry.IsByPackets = !s.Decodes && entry.Key.Packet == entry.Key.PTS
	}
	return entry
}
