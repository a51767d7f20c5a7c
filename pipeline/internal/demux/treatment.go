package demux

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Treatment says what becomes of one stream's packets before anything uses them.
type Treatment struct {
	KeyframesOnly bool
	// Filter may be nil. The Demuxer closes it.
	Filter *av.BitstreamFilter
	// Ticks adds empty packets that tell how far the input has come, so that a graph need not wait for the next subtitle.
	Ticks bool
}

// Treatment returns that of a stream, which may be changed until Read.
func (in *Demuxer) Treatment(stream *av.Stream) *Treatment {
	if in.treatments == nil {
		in.treatments = map[*av.Stream]*Treatment{}
	}
	if in.treatments[stream] == nil {
		in.treatments[stream] = &Treatment{}
	}
	return in.treatments[stream]
}

// send takes over a packet.
func (r *reader) send(stream *av.Stream, packet av.Packet) error {
	switch treatment := r.treatments[stream]; {
	case treatment != nil && treatment.KeyframesOnly && !packet.IsKey():
		packet.Free()
	case treatment != nil && treatment.Filter != nil:
		defer packet.Free()
		return r.filter(stream, packet)
	default:
		r.out.Send(packet)
	}
	return nil
}

func (r *reader) filter(stream *av.Stream, packet av.Packet) error {
	err := r.treatments[stream].Filter.Pass(packet, stream.TimeBase, func(result av.Packet, timeBase av.Rational) error {
		result.SetTimes(result.Times().Rescale(timeBase, stream.TimeBase))
		result.SetStream(stream.Index)
		r.out.Send(result.Clone())
		return nil
	})
	if err != nil {
		return fmt.Errorf("the bitstream filters of stream %d have failed: %w", stream.Index, err)
	}
	return nil
}

func (r *reader) drainFilters() error {
	for stream, treatment := range r.treatments {
		if treatment.Filter != nil {
			if err := r.filter(stream, av.Packet{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// In a file, a subtitle may be stored up to tickLag after the pictures of its time. Each tick costs a graph a frame.
const (
	tickLag      = 500 * time.Millisecond
	tickInterval = 250 * time.Millisecond
)

// tick is told of each packet. Video sets the time if there is any, since sound may be stored far ahead.
func (r *reader) tick(leader *av.Stream, at time.Duration) error {
	isFilm := func(s *av.Stream) bool { return s.Kind == av.VideoStream && !s.Cover }
	if len(r.treatments) == 0 || !isFilm(leader) && (leader.Kind != av.AudioStream || slices.ContainsFunc(r.out.Used, isFilm)) {
		return nil
	}
	if !r.out.Kind.IsRealTime() {
		at = (at - tickLag).Truncate(tickInterval)
	}
	if at <= r.ticked {
		return nil
	}
	r.ticked = at
	for stream, treatment := range r.treatments {
		if !treatment.Ticks {
			continue
		}
		packet, err := av.NewPacket(nil, false, nil)
		if err != nil {
			return err
		}
		now := timeline.ToTicks(at, stream.TimeBase)
		packet.SetTimes(av.Times{PTS: now, DTS: now})
		packet.SetStream(stream.Index)
		r.out.Send(packet)
	}
	return nil
}

func scaled(times av.Times, factor float64) av.Times {
	scale := func(ticks int64) int64 {
		if ticks == av.NoTimestamp {
			return ticks
		}
		return int64(math.Round(float64(ticks) * factor))
	}
	return av.Times{PTS: scale(times.PTS), DTS: scale(times.DTS), Duration: scale(times.Duration)}
}
