package jobs

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

// ladder is a running job from one Source to the Packets of several outputs.
type ladder struct {
	*session
	rungs []*packetLog
}

func (f *fixture) ladder(rate frame.Rational, outputs ...Output) *ladder {
	f.t.Helper()
	l := &ladder{session: &session{fixture: f, source: NewSource(SourceConfig{Format: encodable, FrameRate: rate})}}
	for i := range outputs {
		l.rungs = append(l.rungs, &packetLog{})
		outputs[i].Packets = l.rungs[i].add
	}
	l.Pipeline, l.wait = f.start(Job{Inputs: []Input{{Source: l.source}}, Outputs: outputs})
	return l
}

// step pushes a picture and waits until each rung has encoded it.
func (l *ladder) step(at time.Duration, picture []byte) {
	l.t.Helper()
	l.push(at, picture)
	for _, rung := range l.rungs {
		l.await(func() bool {
			return slices.ContainsFunc(rung.of(frame.Video), func(p Packet) bool { return p.PTS >= at })
		}, "a packet")
	}
}

func plain(level byte) []byte { return slices.Repeat([]byte{level}, len(grain(0))) }

func inTenths(values ...int) (times []time.Duration) {
	for _, value := range values {
		times = append(times, tenths(value))
	}
	return times
}

func TestKeyframesKeepToOneGridThroughJitterAndDifferingRates(t *testing.T) {
	const interval, count, jitter = time.Second, 6 * 60, 5 * time.Millisecond
	rung := func(filter string, rate frame.Rational) Output {
		return Output{Video: Video{Filter: filter, FrameRate: rate, KeyframeInterval: interval}, Options: Options{"preset": "ultrafast"}}
	}
	l := newFixture(t, hwctx.CPU).ladder(frame.Rational{Num: 60, Den: 1},
		rung("", frame.Rational{}), rung("select='not(mod(n,2))'", frame.Rational{}), rung("", frame.Rational{Num: 30, Den: 1}),
		rung("fps=25", frame.Rational{}), rung("", frame.Rational{Num: 30000, Den: 1001}), rung("select='not(mod(n,7))'", frame.Rational{}))
	random, picture := rand.New(rand.NewPCG(1, 2)), plain(128)
	var lines []time.Duration
	for n := range count {
		at := time.Duration(n) * time.Second / 60
		if n > 0 {
			at += time.Duration(random.Int64N(int64(2*jitter))) - jitter
		}
		if l.push(at, picture); n%60 == 0 {
			lines = append(lines, at)
		}
	}
	l.end()

	require.True(t, slices.ContainsFunc(lines, func(at time.Duration) bool {
		return at%interval > interval-jitter && at%interval < interval-time.Millisecond
	}),
		"some picture must come before its time")
	for i, rung := range l.rungs {
		keys := rung.keyTimes()
		if len(keys) == len(lines)+1 { // a converted rate may last into the next second
			keys = keys[:len(lines)]
		}
		require.Len(t, keys, len(lines), "rung %d", i)
		for line, at := range keys {
			switch onGrid := time.Duration(line) * interval; i {
			case 0, 1:
				assert.InDelta(t, lines[line], at, float64(10*time.Microsecond), "rung %d", i)
			case 2, 3:
				assert.Equal(t, onGrid, at, "rung %d", i)
			case 4:
				assert.InDelta(t, time.Duration(line)*1001*time.Millisecond, at, 1, "rung %d", i)
			case 5:
				assert.InDelta(t, time.Duration((line*60+6)/7*7)*time.Second/60, at, float64(jitter), "rung %d", i)
			}
		}
	}
}

func TestARateThatIsStatedTooLowDoesNotBringKeyframesForward(t *testing.T) {
	l := newFixture(t, hwctx.CPU).ladder(tenFPS, Output{Video: Video{KeyframeInterval: time.Second}, Options: Options{"preset": "ultrafast"}})
	for n := range 101 {
		l.push(time.Duration(n)*20*time.Millisecond, plain(128))
	}
	l.end()
	assert.Equal(t, inTenths(0, 10, 20), l.rungs[0].keyTimes())
}

func TestRequestsAddKeyframesAndLeaveTheGridWhereItIs(t *testing.T) {
	forEncoders(t, []string{"libx264", "libx265", "libvpx", "h264_nvenc"}, func(f *fixture, name string) {
		out := Output{Video: Video{Codec: name, LowLatency: true, KeyframeInterval: time.Second}}
		l := f.ladder(tenFPS, out, out)
		for n := 3; n <= 31; n++ {
			switch n {
			case 6:
				require.NoError(f.t, l.ForceKeyframeOn(1))
			case 13:
				require.NoError(f.t, l.SetBitRate(0, 500_000)) // which starts it anew, since it had none
			case 27:
				l.ForceKeyframe()
			}
			l.step(tenths(n), plain(128))
		}
		assert.ErrorIs(f.t, l.ForceKeyframeOn(2), ErrInvalidJob)
		l.end()

		assert.Equal(f.t, inTenths(3, 10, 13, 20, 27, 30), l.rungs[0].keyTimes())
		assert.Equal(f.t, inTenths(3, 6, 10, 20, 27, 30), l.rungs[1].keyTimes())
		assert.ErrorIs(f.t, l.ForceKeyframeOn(0), ErrClosed)
	})
}

func TestEncodersAddNoKeyframesOfTheirOwnToTheGrid(t *testing.T) {
	const cuts = "color=gray:size=192x96:rate=100:duration=2.8,negate=enable='lt(mod(n,90),45)',drawgrid=w=9:h=9:enable='lt(mod(n,90),45)'"
	forEncoders(t, []string{"libx264", "libx265", "libvpx", "h264_nvenc"}, func(f *fixture, name string) {
		log := f.packetsOf(Output{Video: Video{Codec: name, LowLatency: true, KeyframeInterval: tenths(27)}}, lavfi(cuts))
		assert.Equal(f.t, inTenths(0, 27), log.keyTimes())
	})
}

func TestTheGOPOfALiveJobIsAGrid(t *testing.T) {
	forEncoders(t, []string{"libx264", "libvpx", "h264_nvenc"}, func(f *fixture, name string) {
		l := f.ladder(tenFPS, Output{Video: Video{Codec: name, LowLatency: true}, Options: Options{"g": "10"}})
		for n := range 32 {
			if n == 14 {
				l.ForceKeyframe()
			}
			if l.step(tenths(n), plain(128)); n == 22 {
				l.step(tenths(n)+tenths(1)/2, plain(128)) // one more than the rate has room for
			}
		}
		l.end()
		assert.Equal(f.t, inTenths(0, 10, 14, 20, 30), l.rungs[0].keyTimes())
	})
}
