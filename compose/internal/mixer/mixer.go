// Package mixer adds up sound by its timestamps, in blocks.
package mixer

import (
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
)

// BlockLength is that of a packet of Opus, which so waits for no later block.
const BlockLength = 20 * time.Millisecond

// Mixer makes one block at a time. It is for one goroutine.
type Mixer struct {
	format   frame.Format
	channels int
	sum      []float32
	blocks   int64
	// reduction is what the limiter takes off the gain.
	reduction float32
}

// New returns a Mixer for interleaved floats, at a rate that gives a block whole samples.
func New(sampleRate int, channels frame.ChannelLayout) *Mixer {
	m := &Mixer{channels: av.ChannelCount(string(channels)), format: frame.Format{
		Media: frame.Audio, SampleRate: sampleRate, Sample: "flt", Channels: channels, TimeBase: frame.Rational{Num: 1, Den: sampleRate},
	}}
	m.sum = make([]float32, m.samplesIn(BlockLength)*m.channels)
	return m
}

// Format is that of the blocks.
func (m *Mixer) Format() frame.Format { return m.format }

// Start returns the time of the block that is being made.
func (m *Mixer) Start() time.Duration { return time.Duration(m.blocks) * BlockLength }

func (m *Mixer) samplesIn(t time.Duration) int {
	return int(av.Rescale(t.Microseconds(), av.Microsecond, av.Rational(m.format.TimeBase)))
}

func (m *Mixer) timeOf(samples int) time.Duration {
	return time.Duration(samples) * time.Second / time.Duration(m.format.SampleRate)
}

// Add puts in what a voice has from one of its own timestamps on. After an error it adds what came before.
func (m *Mixer) Add(v *Voice, start time.Duration) error {
	if !v.flows && len(v.ready) == 0 {
		v.applied = v.Gain // there is nothing to fade from
	}
	err := v.prepare(m, start)
	count := min(len(v.ready), len(m.sum))
	step := (v.Gain - v.applied) / float32(len(m.sum))
	const fall = 0.9
	if v.Peak *= fall; v.Peak < 1e-5 {
		v.Peak = 0
	}
	for i, sample := range v.ready[:count] {
		const absurd = 1 << 10 // also catches what is not a number, which would silence the others
		if size := max(sample, -sample); size < absurd {
			v.Peak = max(v.Peak, size)
			m.sum[i] += float32(sample * (v.applied + float32(step*float32(i))))
		}
	}
	v.ready, v.applied = slices.Delete(v.ready, 0, count), v.Gain
	return err
}

// Take returns the block, which the caller releases, and begins the next.
func (m *Mixer) Take() (*frame.Frame, error) {
	m.limit()
	block, err := frame.Wrap(m.format, nil, frame.Buffer{Data: device.BytesOf(m.sum)})
	if err != nil {
		return nil, err
	}
	block.SetPTS(m.blocks * int64(block.Samples()))
	clear(m.sum)
	m.blocks++
	return block, nil
}

// limit turns the mix down at once where it would clip, and up again within a second.
func (m *Mixer) limit() {
	release := 1 / float32(m.format.SampleRate)
	for moment := range slices.Chunk(m.sum, m.channels) {
		m.reduction = max(m.reduction-release, 0)
		for _, sample := range moment {
			if size := max(sample, -sample); size > 1 {
				m.reduction = max(m.reduction, 1-1/size)
			}
		}
		for i := 0; m.reduction > 0 && i < len(moment); i++ {
			moment[i] = min(max(moment[i]*(1-m.reduction), -1), 1)
		}
	}
}
