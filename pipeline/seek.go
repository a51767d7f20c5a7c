package pipeline

import (
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

// reorderMargin makes a seek by decoding time land before frames that are shown later.
const reorderMargin = 130 * time.Millisecond

func (in *input) firstTime() time.Duration {
	var starts []time.Duration
	if in.demuxer.Format.MayJump() {
		// The programmes of a broadcast have unrelated clocks, so only the streams in use count.
		for _, stream := range in.kept {
			if stream.Start != av.NoTimestamp {
				starts = append(starts, toTime(stream.Start, stream.TimeBase))
			}
		}
	}
	switch {
	case len(starts) > 0:
		return slices.Min(starts)
	case in.demuxer.Start == av.NoTimestamp:
		return 0
	default:
		return toTime(in.demuxer.Start, av.Microsecond)
	}
}

// seek goes to where decoding must begin to give the frames from a time on. What cannot seek stays
// at its beginning, which is slower but as exact.
func (in *input) seek(target time.Duration) error {
	videos := keepIf(in.kept, func(s *av.Stream) bool { return s.Kind == av.VideoStream && !s.Cover })
	untimed := slices.ContainsFunc(videos, func(s *av.Stream) bool { return s.Start == av.NoTimestamp })
	if in.Start == 0 || untimed || in.loopsPicture() || in.renumbers() {
		return nil
	}
	var margin time.Duration
	if !in.demuxer.Format.SeeksByPTS() && slices.ContainsFunc(videos, func(s *av.Stream) bool { return s.Delay > 0 }) {
		margin = reorderMargin
	}
	seekBack := func() error { return in.demuxer.SeekBefore((target - margin).Microseconds()) }
	if moved := seekBack() == nil; !moved || !in.demuxer.Format.HasNoIndex() {
		return nil
	}
	for !in.findsKeyFrames(videos, target) {
		if margin = 2*margin + time.Second; margin >= in.Start {
			return in.demuxer.Rewind()
		}
		if err := seekBack(); err != nil {
			return err
		}
	}
	return seekBack()
}

// findsKeyFrames reads on, and reports whether each of the streams has a key frame by a time.
func (in *input) findsKeyFrames(streams []*av.Stream, by time.Duration) bool {
	for lacking := slices.Clone(streams); len(lacking) > 0; {
		packet, err := in.demuxer.Read()
		if err != nil {
			return false
		}
		index := slices.IndexFunc(lacking, func(s *av.Stream) bool { return s.Index == packet.Stream() })
		times, isKey := packet.Times(), packet.IsKey()
		packet.Free()
		switch {
		case index < 0:
		case isKey && times.PTS != av.NoTimestamp && toTime(times.PTS, lacking[index].TimeBase) <= by:
			lacking = slices.Delete(lacking, index, index+1)
		case toTime(times.DTS, lacking[index].TimeBase) > by:
			return false
		}
	}
	return true
}
