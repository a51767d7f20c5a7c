package compose

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// clapper flashes and beeps every ten seconds of the programme's clock, before devices that count their own frames.
type clapper struct {
	*studio
	random *rand.Rand
	// filmed is how long after each flash the camera took its next frame.
	filmed, flashes, beeps []time.Duration
}

const clapEvery = 10 * time.Second

func isClapping(at time.Duration) bool { return at >= clapEvery && at%clapEvery < 200*ms }

func (c *clapper) jitter() time.Duration { return time.Duration(c.random.Int64N(int64(10 * ms))) }

func (c *clapper) film(in *Input, drift float64, way time.Duration, n int) {
	timestamp := time.Duration(n) * time.Second / 30
	taken, luma := time.Duration(float64(timestamp)/(1+drift)), blackLuma
	if isClapping(taken) {
		if luma = whiteLuma; len(c.filmed) < int(taken/clapEvery) {
			c.filmed = append(c.filmed, taken%clapEvery)
		}
	}
	c.at(taken+way+c.jitter(), func() {
		c.push(in, flat(2, 2, luma), timestamp)
		c.film(in, drift, way, n+1)
	})
}

func (c *clapper) record(in *Input, drift float64, n int) {
	timestamp, samples := time.Duration(n)*block, make([]float32, 160)
	taken := time.Duration(float64(timestamp) / (1 + drift))
	for i := range samples {
		if isClapping(taken + time.Duration(i)*time.Second/8000) {
			samples[i] = 0.5
		}
	}
	c.at(taken+block+20*ms+c.jitter(), func() {
		c.push(in, mono(8000, samples), timestamp)
		c.record(in, drift, n+1)
	})
}

func (c *clapper) watch() {
	note := func(onsets *[]time.Duration, at time.Duration) {
		if len(*onsets) == 0 || at-(*onsets)[len(*onsets)-1] > clapEvery/2 {
			*onsets = append(*onsets, at)
		}
	}
	c.onPicture = func(f *frame.Frame) {
		if at, _ := f.Time(); f.Plane(0).Row(0)[0] > greyLuma {
			note(&c.flashes, at)
		}
	}
	c.onSound = func(at time.Duration, samples []float32) {
		if i := slices.IndexFunc(samples, func(sample float32) bool { return sample > 0.25 }); i >= 0 {
			note(&c.beeps, at+time.Duration(i/2)*time.Second/8000)
		}
	}
}

func TestFlashAndBeepStayTogetherWhileClocksDrift(t *testing.T) {
	length := 5 * time.Minute // in which 200 parts in a million are 60 ms
	if testenv.IsLong() {
		length = time.Hour
	}
	for name, drift := range map[string]struct {
		video, audio float64
		apart        bool
	}{
		"a guest's clock is fast":              {video: 200e-6, audio: 200e-6},
		"a guest's clock is slow":              {video: -200e-6, audio: -200e-6},
		"the sound card is faster":             {audio: 200e-6},
		"the sound card is slower":             {audio: -200e-6},
		"camera and microphone are two inputs": {video: -100e-6, audio: 100e-6, apart: true},
	} {
		t.Run(name, func(t *testing.T) {
			if drift.video < 0 || drift.audio < 0 {
				testenv.Long(t)
			}
			config := Config{Width: 2, Height: 2, FrameRate: frame.Rational{Num: 30, Den: 1}, SampleRate: 8000}
			c := &clapper{studio: newStudio(t, hwctx.CPU, config), random: rand.New(rand.NewPCG(3, 4))}
			camera := c.AddInput(InputConfig{})
			microphone, videoWay := camera, 90*ms // pictures take longer to encode and to send
			if drift.apart {
				microphone, videoWay = c.AddInput(InputConfig{}), 50*ms
			}
			c.show(Cut(), Layer{Content: camera})
			c.film(camera, drift.video, videoWay, 0)
			c.record(microphone, drift.audio, 0)
			c.watch()
			c.runFor(length + time.Second)
			require.Len(t, c.flashes, int(length/clapEvery))
			require.Len(t, c.beeps, len(c.flashes))
			var worst time.Duration
			for i, flash := range c.flashes {
				worst = max(worst, (flash - c.filmed[i] - c.beeps[i]).Abs())
			}
			t.Logf("at most %v apart in %v", worst, length)
			assert.LessOrEqual(t, worst, 40*ms)
			assert.Less(t, c.beeps[len(c.beeps)-1]%clapEvery, 150*ms, "the delay does not grow")
			assert.Less(t, microphone.Stats().LateSound, block)
		})
	}
}
