package encode

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// A feeder gives an encoder frames of the length and with the timestamps that it needs.
type feeder interface {
	// feed borrows a frame, or gets nil at the end, and lends frames to encode.
	feed(f *frame.Frame, encode func(av.Frame) error) error
	// restore returns the times of a packet in the time base of the frames.
	restore(av.Times) av.Times
	close()
}

// pictureFeeder remembers the times of the frames inside an encoder, and gives them back to the
// packets. If it is numbered, the encoder sees the frames' numbers in their place.
type pictureFeeder struct {
	numbered bool
	// period, unless it is zero, has the numbers count such steps of time, and so skip where frames are missing.
	period frame.Rational
	// next is the least number that the next frame can get.
	next, packets int64
	first         av.Times
	// times is keyed by what the encoder saw, and order lists its keys.
	times map[int64]av.Times
	order []int64
}

func newPictureFeeder(numbered bool) *pictureFeeder {
	return &pictureFeeder{numbered: numbered, times: map[int64]av.Times{}}
}

func (p *pictureFeeder) feed(f *frame.Frame, encode func(av.Frame) error) error {
	if f == nil {
		return nil
	}
	times := av.Times{PTS: f.PTS(), Duration: f.Duration()}
	if p.next == 0 {
		p.first = times
	}
	if p.period.Num != 0 {
		p.next = max(p.next, timeline.Rescale(times.PTS-p.first.PTS, f.Format().TimeBase, p.period))
	}
	if p.numbered {
		f.SetPTS(p.next)
		f.SetDuration(1)
	}
	p.next++
	p.times[f.PTS()], p.order = times, append(p.order, f.PTS())
	return encode(stage.AVFrame(f))
}

func (p *pictureFeeder) restore(packet av.Times) av.Times {
	restored := packet
	restored.Duration = p.times[packet.PTS].Duration
	if p.numbered {
		// x265 leaves the decoding times of a stream of one or two frames uninitialised.
		const maxDelay = 16
		if packet.DTS > packet.PTS || p.period.Num == 0 && packet.DTS < p.packets-maxDelay {
			packet.DTS = min(p.packets, packet.PTS)
		}
		p.packets++
		restored.PTS, restored.DTS = p.timeOf(packet.PTS), p.timeOf(packet.DTS)
	}
	// No later packet is shown or decoded before this one is decoded.
	for len(p.order) > 1 && p.order[0] < min(packet.PTS, packet.DTS) {
		delete(p.times, p.order[0])
		p.order = p.order[1:]
	}
	return restored
}

func (p *pictureFeeder) timeOf(number int64) int64 {
	switch {
	case number == av.NoTimestamp:
		return number
	case number < 0:
		return p.first.PTS + number*p.first.Duration // an encoder that reorders starts decoding early
	default:
		return p.times[min(max(number, p.order[0]), p.next-1)].PTS
	}
}

func (*pictureFeeder) close() {}

// sampleFeeder regroups audio into frames of the one length that most audio encoders take.
type sampleFeeder struct {
	format frame.Format
	// length is 0 if any will do.
	length int
	queue  *av.SampleQueue
	// next is the time of the oldest sample in the queue.
	next int64
}

func (s *sampleFeeder) feed(f *frame.Frame, encode func(av.Frame) error) (err error) {
	minSamples := 1 // the last frame may be shorter
	if f != nil {
		if err := s.add(f); err != nil {
			return err
		}
		minSamples = max(s.length, 1)
	}
	for err == nil && s.queue != nil && s.queue.Len() >= minSamples {
		err = s.encodeOne(encode)
	}
	return err
}

func (s *sampleFeeder) add(f *frame.Frame) (err error) {
	if s.queue == nil {
		if s.queue, err = av.NewSampleQueue(stage.AVFrame(f)); err != nil {
			return err
		}
		s.next = f.PTS()
	}
	// A gap that was too long to fill is kept, so that what follows it stays in sync.
	s.next = max(s.next, f.PTS()-int64(s.queue.Len()))
	return s.queue.Write(stage.AVFrame(f))
}

func (s *sampleFeeder) encodeOne(encode func(av.Frame) error) error {
	samples := s.queue.Len()
	if s.length > 0 {
		samples = min(samples, s.length)
	}
	f, err := frame.NewAudio(s.format, samples)
	if err != nil {
		return err
	}
	defer f.Release()
	if err := s.queue.Read(stage.AVFrame(f)); err != nil {
		return err
	}
	f.SetPTS(s.next)
	f.SetDuration(int64(samples))
	s.next += int64(samples)
	return encode(stage.AVFrame(f))
}

func (*sampleFeeder) restore(packet av.Times) av.Times { return packet }

func (s *sampleFeeder) close() {
	if s.queue != nil {
		s.queue.Close()
	}
}
