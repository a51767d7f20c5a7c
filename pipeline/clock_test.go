package pipeline

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

var millisecond = frame.Rational{Num: 1, Den: 1000}

func stamped(t *testing.T, c clock, format frame.Format, data []byte, given []int64) (got []int64) {
	format.TimeBase = millisecond
	for _, pts := range given {
		f, err := frame.Wrap(format, nil, frame.Buffer{Data: data})
		require.NoError(t, err)
		f.SetPTS(pts)
		c.stamp(f)
		at, _ := f.Time()
		got = append(got, at.Milliseconds())
		f.Release()
	}
	return got
}

func TestVideoTimestampsAlwaysRise(t *testing.T) {
	const missing = frame.NoTimestamp
	for name, times := range map[string][2][]int64{
		"equal":            {{0, 100, 100, 100, 400}, {0, 100, 101, 102, 400}},
		"a little back":    {{0, 500, 300, 400, 600}, {0, 500, 501, 502, 600}},
		"missing":          {{missing, missing, 1000, missing}, {0, 100, 1000, 1100}},
		"started again":    {{5000, 5100, 0, 100, missing, 3000}, {5000, 5100, 5101, 5201, 5301, 8101}},
		"twice":            {{5000, 0, 2000, 0, 100}, {5000, 5001, 7001, 7002, 7102}},
		"one stray":        {{5000, 0, 9000, 9100}, {5000, 5001, 9000, 9100}},
		"a run of strays":  {{5000, 0, 100, 5300}, {5000, 5001, 5101, 5300}},
		"one stray, ahead": {{0, 9000, 200, 300}, {0, 9000, 9001, 9101}},
	} {
		assert.Equal(t, times[1], stamped(t, &videoClock{timeBase: millisecond, rate: tenFPS}, smallBGRA, grey(0), times[0]), name)
	}
}

func TestAudioGoesOnWhereItsClockStartsAgain(t *testing.T) {
	assert.Equal(t, []int64{5000, 5100, 5200, 5300, 5700},
		stamped(t, &audioClock{}, monoSound, tenthOfSound, []int64{5000, 5101, 0, 100, 500}))
}

func TestBadTimestampsDoNotEndARecording(t *testing.T) {
	for _, name := range []string{"out.mp4", "out.mkv", "out.ts", "out.flv"} {
		f := newFixture(t, hwctx.CPU)
		video, audio := newVideoSource(Wait), NewSource(SourceConfig{Format: monoSound})
		_, wait := f.start(pushedJob(Output{URL: name, Video: Video{Codec: "h264"}, Audio: Audio{Codec: "aac"}}, video, audio))
		sound, err := frame.Wrap(monoSound, nil, frame.Buffer{Data: tenthOfSound})
		require.NoError(t, err)
		tenths := []time.Duration{0, 1, 1, 1, 4, 3, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0, 1, 2, 3, 4}
		for _, tenth := range tenths {
			f.pushAt(video, tenth*100*time.Millisecond, 100)
			sound.SetTime(tenth * 100 * time.Millisecond)
			require.NoError(t, audio.Push(f.ctx, sound))
		}
		sound.Release()
		video.Close()
		audio.Close()
		require.NoError(t, wait(), name)

		file := f.probe(filepath.Join(f.folder, name))
		assert.Equal(t, len(tenths), file.First("video").Frames, name)
		assert.InDelta(t, 2.1, file.Format.Duration, 0.3, name)
	}
}

func TestAConstantRateIsNotFilledInFromAnotherClocksZero(t *testing.T) {
	unixTime := time.Duration(time.Now().Unix()) * time.Second
	for start, want := range map[time.Duration][]time.Duration{
		tenths(2): {0, tenths(1), tenths(2), tenths(3), tenths(4), tenths(5)},
		unixTime:  {unixTime, unixTime + tenths(1), unixTime + tenths(2), unixTime + tenths(3)},
	} {
		s := newFixture(t, hwctx.CPU).session(Output{Video: Video{FrameRate: tenFPS, LowLatency: true, Frames: 10}})
		s.push(start, grain(0))
		s.push(start+tenths(3), grain(1))
		s.end()
		var times []time.Duration
		for _, p := range s.packets.packets {
			times = append(times, p.PTS)
		}
		assert.Equal(t, want, times)
	}
}
