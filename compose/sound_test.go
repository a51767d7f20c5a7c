package compose

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

const block = 20 * ms

func TestMixWithGainAndMute(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{})
	a, b := s.AddInput(InputConfig{}), s.AddInput(InputConfig{})
	s.every(block, 0, time.Second, func(now time.Duration) {
		s.push(a, level(0.25), now)
		s.push(b, level(0.5), now-time.Hour)
	})
	s.at(210*ms, func() { assert.NoError(t, a.SetGain(0.5)) })
	s.at(410*ms, func() { b.SetMuted(true) })
	s.at(610*ms, func() { b.SetMuted(false); assert.NoError(t, a.SetGain(8)) })
	s.runFor(1200 * ms)
	assert.InDeltaSlice(t, []float32{0.75, 0.625, 0.125, 0}, []float32{s.soundAt(100 * ms), s.soundAt(300 * ms), s.soundAt(500 * ms), s.soundAt(1100 * ms)}, 1e-6)
	assert.InDelta(t, 0.375, s.soundAt(410*ms), 0.01, "a change is a ramp")
	assert.InDelta(t, 1, s.soundAt(900*ms), 0.001)
	assert.LessOrEqual(t, slices.Max(s.sound), float32(1))
	require.Error(t, a.SetGain(-6))
}

func TestBrokenSamplesSpareTheOthers(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{})
	s.push(s.AddInput(InputConfig{}), level(float32(math.NaN())), 0)
	s.push(s.AddInput(InputConfig{}), level(0.5), 0)
	s.runFor(100 * ms)
	assert.InDelta(t, 0.5, s.soundAt(30*ms), 1e-6)
}

// ramp is sound whose value tells its timestamp.
func ramp(timestamp time.Duration) *frame.Frame {
	samples := make([]float32, 960)
	for i := range samples {
		samples[i] = float32(timestamp.Seconds()+float64(i)/48000) / 100
	}
	return mono(48000, samples)
}

func (s *studio) delayAt(t time.Duration) time.Duration {
	return t - time.Duration(float64(s.soundAt(t))*100*float64(time.Second))
}

func TestSoundKeepsItsTimeThroughTrouble(t *testing.T) {
	for name, c := range map[string]struct {
		arrival func(timestamp time.Duration) time.Duration
		silent  time.Duration
		delay   time.Duration
	}{
		"a gap of a second": {func(at time.Duration) time.Duration {
			if at >= 4*time.Second && at < 5*time.Second {
				return -1
			}
			return at
		}, 4500 * ms, block},
		"one lost packet": {func(at time.Duration) time.Duration {
			if at == 4*time.Second {
				return -1
			}
			return at
		}, 4030 * ms, block},
		"a stall and then a burst": {func(at time.Duration) time.Duration {
			if at >= 4*time.Second {
				return max(at, 5*time.Second)
			}
			return at
		}, 4500 * ms, block},
		"a longer way from then on": {func(at time.Duration) time.Duration {
			if at >= 4*time.Second {
				return at + 700*ms
			}
			return at
		}, 4500 * ms, 700*ms + block},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudio(t, hwctx.CPU, Config{})
			in := s.AddInput(InputConfig{})
			for timestamp := time.Duration(0); timestamp < 7*time.Second; timestamp += block {
				if at := c.arrival(timestamp); at >= 0 {
					s.at(at, func() { s.push(in, ramp(timestamp), timestamp) })
				}
			}
			s.runFor(7 * time.Second)
			assert.InDelta(t, block, s.delayAt(3*time.Second), float64(ms))
			assert.Zero(t, s.soundAt(c.silent))
			for at := 5100 * ms; at < 6900*ms; at += 7 * ms {
				require.InDelta(t, c.delay, s.delayAt(at), float64(ms), "at %v", at)
			}
		})
	}
}

func TestATrackWhoseTimestampsStartAgainGoesOn(t *testing.T) {
	for _, jump := range []time.Duration{-time.Hour, time.Hour} {
		s := newStudio(t, hwctx.CPU, Config{})
		in := s.AddInput(InputConfig{})
		s.show(Cut(), Layer{Content: in})
		s.every(block, 0, 2*time.Second, func(now time.Duration) {
			timestamp, value := now, 0.25
			if now >= time.Second {
				timestamp, value = now+jump, 0.5
			}
			s.push(in, level(float32(value)), timestamp)
			s.push(in, flat(2, 2, int(value*400)), timestamp)
		})
		s.runFor(2 * time.Second)
		assert.InDelta(t, 0.5, slices.Min(s.sound[48*1600:]), 1e-4, "%v", jump)
		assert.Equal(t, []int{200}, slices.Compact(s.lumas(80, 45)[40:]), "%v", jump)
		assert.Equal(t, block, in.Stats().Delay, "%v", jump)
		s.Close()
	}
}

// MPEG-TS from FFmpeg has sound in bundles, and probing leaves a backlog of both tracks.
func TestABacklogAndBundlesLeaveTheTracksTogether(t *testing.T) {
	for _, backlog := range []time.Duration{0, 300 * ms, 2 * time.Second} {
		const bundle, length = 18 * block, 14 * time.Second
		s := newStudio(t, hwctx.CPU, Config{Width: 2, Height: 2})
		in := s.AddInput(InputConfig{})
		s.show(Cut(), Layer{Content: in})
		arrival := func(sent time.Duration) time.Duration { return max(sent-backlog, sent/20) }
		for timestamp := time.Duration(0); timestamp < length+backlog+time.Second; timestamp += block {
			s.at(arrival(timestamp.Truncate(bundle)+bundle), func() { s.push(in, ramp(timestamp), timestamp) })
			if timestamp%period == 0 {
				s.at(arrival(timestamp), func() { s.push(in, flat(2, 2, int(timestamp/period%250)), timestamp) })
			}
		}
		s.runFor(length)
		delay := s.delayAt(time.Second)
		for at := time.Second; at < length-time.Second; at += period {
			require.InDelta(t, delay, s.delayAt(at), float64(30*ms), "the sound jumps at %v after a backlog of %v", at, backlog)
			heard := (at - s.delayAt(at) + period/2) / period % 250
			require.Contains(t, []int{249, 0, 1}, (s.pictures[at/period].luma(0, 0)-int(heard)+250)%250, "at %v after a backlog of %v", at, backlog)
		}
		s.Close()
	}
}

func TestSenderReportsPutRTPTracksTogether(t *testing.T) {
	s := newStudio(t, hwctx.CPU, Config{})
	in := s.AddInput(InputConfig{})
	s.show(Cut(), Layer{Content: in})
	video, err := in.NewDecoder(pipeline.PacketConfig{Codec: "h264"})
	require.NoError(t, err)
	picture := func(color string) []byte {
		return testmedia.FFmpeg(t, "-f lavfi -i color="+color+":s=32x18 -frames:v 1 -tune zerolatency -f h264 -")
	}
	pictures := map[bool][]byte{false: picture("black"), true: picture("white")}
	const ntp, rtpOrigin, videoWay = 4_000_000_000, 123_456, 300 * ms
	s.every(period, 0, 3*time.Second, func(taken time.Duration) {
		s.at(taken+videoWay, func() {
			assert.NoError(t, video.PushRTP(t.Context(), pictures[taken >= 2*time.Second], uint32(rtpOrigin+taken*90_000/time.Second)))
		})
	})
	s.at(time.Second, func() { video.SyncRTP(rtpOrigin+45_000, ntp<<32|1<<31) })
	s.every(block, 0, 3*time.Second, func(taken time.Duration) { s.push(in, level(float32(taken/(2*time.Second))), ntp*time.Second+taken) })
	s.runFor(3 * time.Second)
	flash := time.Duration(slices.Index(s.lumas(80, 45), whiteLuma)) * period
	beep := time.Duration(slices.IndexFunc(s.sound, func(sample float32) bool { return sample > 0.5 })) * time.Second / 48000
	assert.InDelta(t, 2*time.Second+videoWay, beep, float64(ms))
	assert.InDelta(t, beep, flash, float64(period/2+ms))
}

// A tone has no step larger than its slope allows, whatever is done to keep it in time.
func TestAToneStaysCleanThroughJitterAndDrift(t *testing.T) {
	for name, c := range map[string]struct {
		rate                int
		speed               float64
		jitter, stampJitter time.Duration
		untimed             bool
	}{
		"a fast clock":          {rate: 48000, speed: 1.0005},
		"a slow clock, 44.1kHz": {rate: 44100, speed: 0.9995},
		"a rough network":       {rate: 48000, speed: 1, jitter: 80 * ms},
		"stamped on arrival":    {rate: 48000, speed: 1.0002, stampJitter: 8 * ms},
		"no timestamps":         {rate: 16000, speed: 0.9998, jitter: 10 * ms, untimed: true},
	} {
		t.Run(name, func(t *testing.T) {
			const length, pitch = 20 * time.Second, 440.0
			s := newStudio(t, hwctx.CPU, Config{FrameRate: frame.Rational{Num: 1, Den: 1}})
			in, random := s.AddInput(InputConfig{}), rand.New(rand.NewPCG(1, 2))
			var arrival time.Duration
			for n := range int(length/block) + 10 {
				timestamp := time.Duration(n) * block
				arrival = max(arrival, time.Duration(float64(timestamp)/c.speed)+time.Duration(random.Int64N(int64(c.jitter+c.stampJitter+1))))
				if c.stampJitter > 0 {
					timestamp = arrival
				}
				s.at(arrival, func() {
					samples := make([]float32, c.rate/50)
					for i := range samples {
						samples[i] = float32(math.Sin(2*math.Pi*pitch*float64(n*len(samples)+i)/float64(c.rate)) / 2)
					}
					f := mono(c.rate, samples)
					defer f.Release()
					if !c.untimed {
						f.SetTime(timestamp)
					}
					assert.NoError(t, in.Push(t.Context(), f))
				})
			}
			s.runFor(length)
			turn := 2 * math.Cos(2*math.Pi*pitch/48000)
			settled := s.sound[2*48000:]
			for i := 2; i < len(settled); i++ {
				if kink := math.Abs(float64(settled[i]+settled[i-2]) - turn*float64(settled[i-1])); kink > 0.001 {
					require.Fail(t, "a click", "of %g at sample %d", kink, i)
				}
			}
			assert.InDelta(t, 0.5, slices.Max(settled[len(settled)-4800:]), 0.01)
			assert.Less(t, in.Stats().Delay, c.jitter+c.stampJitter+block+15*ms)
		})
	}
}
