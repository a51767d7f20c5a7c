package pipeline

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gofilter/gofilter/internal/av"
)

// mostBitRate is what libav's rate control can count.
const mostBitRate = 1<<31 - 1

// ForceKeyframe makes the next picture of every encoded video stream a keyframe. If an Output with
// LowLatency gets no picture soon, because band_hash withholds them, it encodes its last one again.
func (p *Pipeline) ForceKeyframe() {
	for _, out := range p.outputs {
		for _, e := range out.videoEncoders() {
			e.requests.keyframe.Store(true)
			e.requests.made.raise()
		}
	}
}

// SetBitRate changes Video.BitRate of the Output with that index, from its next picture on. libx264 and
// NVENC follow at once if they started with a BitRate; otherwise, or after the one picture at which it refuses,
// the encoder starts anew with a keyframe. Once the job has ended it gives ErrClosed.
func (p *Pipeline) SetBitRate(output int, bitsPerSecond int64) error {
	switch {
	case output < 0 || output >= len(p.outputs):
		return invalid("there is no output %d: the job has %d, counted from 0", output, len(p.outputs))
	case bitsPerSecond == 0:
		return invalid("the bit rate cannot be 0")
	}
	out := p.outputs[output]
	encoders := out.videoEncoders()
	if len(encoders) == 0 {
		return invalid("%s encodes no video", out)
	}
	if err := checkBitRate(bitsPerSecond); err != nil {
		return err
	}
	for _, e := range encoders {
		if err := e.checkTakesBitRate(); err != nil {
			return err
		}
	}
	if p.life.Err() != nil || out.ended.Load() {
		return ErrClosed
	}
	for _, e := range encoders {
		e.requests.bitRate.Store(bitsPerSecond)
	}
	return nil
}

func checkBitRate(bitsPerSecond int64) error {
	const least = 1000 // encoders count in kilobits
	if bitsPerSecond != 0 && (bitsPerSecond < least || bitsPerSecond > mostBitRate) {
		return invalid("%d is not a bit rate: it must be from %d to %d bits a second", bitsPerSecond, least, mostBitRate)
	}
	return nil
}

func (e *encoder) checkTakesBitRate() error {
	for _, name := range []string{"qp", "q"} {
		if _, given := e.track.offered[name]; given {
			return invalid("-%s fixes the quantiser, so a bit rate would have no effect", name)
		}
	}
	return nil
}

// requests are what the application has asked of an encoder while it runs.
type requests struct {
	keyframe atomic.Bool
	// bitRate is 0 until it is changed.
	bitRate atomic.Int64
	made    signal
}

func (out *output) videoEncoders() []*encoder {
	var encoders []*encoder
	for _, t := range out.tracks {
		if t.encoder != nil && !t.isAudio() {
			encoders = append(encoders, t.encoder)
		}
	}
	return encoders
}

// followBitRate is called between frames.
func (e *encoder) followBitRate() error {
	before, wanted := e.bitRate, e.requests.bitRate.Load()
	refused := e.context.RefusedRates()
	if (wanted == 0 || wanted == before) && !refused {
		return nil
	}
	e.bitRate = wanted
	if codec := e.codec(); before > 0 && !refused && (codec.IsNVENC() || slices.Contains(x264Encoders, codec.Name())) {
		rates := e.context.Rates()
		if rates.Average > 0 {
			rates.Average = wanted
		}
		rates.Most, rates.Buffer = wanted, int64(float64(rates.Buffer)*float64(wanted)/float64(before))
		e.context.SetRates(rates)
		return nil
	}
	if err := e.encode(av.Frame{}, av.Hints{}); err != nil {
		return err
	}
	if err := e.open(e.format); err != nil {
		return fmt.Errorf("%s cannot go on at %d bits a second: %w", e.codec().Name(), wanted, err)
	}
	return nil
}
