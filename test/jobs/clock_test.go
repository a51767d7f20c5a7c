package jobs

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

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
