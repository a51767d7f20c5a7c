package graph_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func (s *session) queued() (frames int) {
	for _, stats := range s.Stats() {
		frames += stats.Queued
	}
	return frames
}

func TestAGuestWhoHasNotJoinedIsLeftOut(t *testing.T) {
	const joins = 15
	main, guest := pattern(t, joins+3), gt.Source(t, "smptebars=s=64x48:r=10,trim=end_frame=18,format=yuv420p")
	black := gt.Filter(t, "lutyuv=16:128:128", guest)
	for text, isBlack := range map[string]bool{
		"[main][guest]overlay=8:8": false, "[main][guest]lavfi.overlay=8:8": false, "[main][guest]blend=all_mode=multiply": false,
		"[main]null[m];[guest]scale=32:24,chromakey=red[g];[m][g]overlay": false, "[main]null[m];[guest]greenscreen[g];[m][g]overlay": false,
		"[main]null[m];[guest]lavfi.scale=32:24[g];[m][g]lavfi.overlay":                                        false,
		"[main]null[m];color=red:s=160x120:r=10:d=1.8[c];[c][guest]overlay[g];[m][g]overlay":                   false,
		"color=red:s=64x48:r=10:d=1.8[c];[c][main]lavfi.overlay[m];[m][guest]lavfi.overlay=8:8,format=yuv420p": false,
		"[main][guest]hstack": true, "[main][guest]lavfi.vstack": true, "[main][guest]mix": true,
		"[main]null[m];[guest]scale=32:24[g];[m][g]xstack=layout=0_0|w0_0:fill=black": true,
	} {
		before := main
		if isBlack {
			before = gt.Filter(t, text, main, black)
		}
		onEveryRoute(t, text, func(t *testing.T, config graph.Config) {
			s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{live(main), live(guest)}, Config: config})
			for number, f := range main.Frames {
				if number >= joins {
					s.send(1, guest.Frames[number])
				}
				s.send(0, f)
				require.Equal(t, 1, s.drain(), "frame %d", number)
			}
			after := gt.Filter(t, text, main, guest)
			assert.Equal(t, slices.Concat(before.Hashes()[:joins], after.Hashes()[joins:]), s.out.Hashes())
			assert.Equal(t, main.Milliseconds(), s.out.Milliseconds())
		})
	}
}

func TestAGuestBehindFpsAppearsWithItsSecondFrame(t *testing.T) {
	main, guest := grays(t, 30, 0), grays(t, 10, 2)
	for _, join := range []string{"overlay", "hstack", "lavfi.overlay", "blend=all_mode=lighten"} {
		s := start(t, gt.Job{Graph: "[main]lutyuv=y=16[m];[guest]fps=10[g];[m][g]" + join, Inputs: []gt.Clip{live(main), live(guest)}})
		for number := range 24 {
			if number >= 20 {
				s.sendNext(1)
			}
			s.sendNext(0)
			require.Equal(t, 1, s.drain())
		}
		assert.Equal(t, []int{-4, -4, 0, 1, 2}, shownGrays(s.out)[19:], join)
	}
}

func TestAGuestWhoLeavesWithoutAFrameEndsOnlyWhatAsksForThat(t *testing.T) {
	main := pattern(t, 3)
	for _, text := range pairings {
		s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{live(main), live(grays(t, 1, 0))}})
		s.CloseInput(1)
		for range 3 {
			s.sendNext(0)
			s.drain()
		}
		assert.Len(t, s.out.Frames, 3, text)
	}
	s := start(t, gt.Job{Graph: "hstack=shortest=1", Inputs: []gt.Clip{live(main), live(grays(t, 1, 0))}})
	s.CloseInput(1)
	s.sendNext(0)
	assert.Zero(t, s.drain())
	assert.False(t, s.Wants(0))
}

func TestEnableHoldsForAGuestWhoJoinsLater(t *testing.T) {
	main, guest := grays(t, 4, 0), gt.Filter(t, "lutyuv=y=120", grays(t, 4, 0))
	s := start(t, gt.Job{Graph: "lavfi.overlay", Inputs: []gt.Clip{live(main), live(guest)}})
	for number := range 4 {
		switch number {
		case 1:
			require.NoError(t, s.SetOptions("overlay", graph.Set("enable", "lt(t,0.25)")))
		case 2:
			s.send(1, guest.Frames[2])
		}
		s.sendNext(0)
		s.drain()
	}
	assert.Equal(t, []int{0, 1, 100, 3}, shownGrays(s.out))
}

func TestAStillOnALiveSecondInputIsAskedFor(t *testing.T) {
	const text = "[main]null[m];[guest][logo]overlay[g];[m][g]overlay"
	main, guest, logo := pattern(t, 2), grays(t, 2, 0), picture(t, false)
	s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{live(main), live(guest), logo}})
	s.sendNext(1)
	s.take(1)
	assert.Equal(t, gt.Filter(t, text, main, guest, logo).Hashes()[:1], s.out.Hashes())
}

func TestABlankStandInIsBlackInAnyFormat(t *testing.T) {
	// The bytes that make up each plane.
	for pixel, want := range map[string][][]byte{
		"yuvj420p": {{0}, {128}, {128}}, "yuva420p": {{16}, {128}, {128}, {0}}, "yuv422p10le": {{64, 0}, {0, 2}, {0, 2}}, "rgb24": {{0}},
	} {
		clip := gt.Source(t, "testsrc=s=34x19:r=10:d=0.1,format="+pixel)
		s := start(t, gt.Job{Graph: "hstack", Inputs: []gt.Clip{live(clip), live(clip)}})
		s.sendNext(0)
		require.Equal(t, 1, s.drain(), pixel)
		for index, sample := range want {
			plane := s.out.Frames[0].Plane(index)
			row := plane.Row(plane.Rows - 1)
			assert.Equal(t, bytes.Repeat(sample, len(row)/2/len(sample)), row[len(row)/2:], "%s, plane %d", pixel, index)
		}
	}
}

func TestStreamselectWaitsOnlyForWhatItShows(t *testing.T) {
	inputs := []gt.Clip{live(grays(t, 40, 0)), live(gt.Filter(t, "lutyuv=y=val+100,scale=32:24", grays(t, 40, 0)))}
	for _, text := range []string{"streamselect=map=1", "[a]lavfi.hflip[x];[b]setsar=1[y];[x][y]streamselect=map=1,lavfi.vflip"} {
		onEveryRoute(t, text, func(t *testing.T, config graph.Config) {
			s := start(t, gt.Job{Graph: text, Inputs: inputs, Config: config})
			show := func(input int, numbers ...int) {
				require.NoError(t, s.SetOptions("streamselect", graph.Set("map", input)))
				for _, number := range numbers {
					s.send(input, inputs[input].Frames[number])
					s.drain()
				}
			}
			show(1, 0, 1, 2)
			show(0, 1, 2, 3, 4) // the first two are too late
			for _, f := range inputs[1].Frames[3:30] {
				s.send(1, f)
				assert.Zero(t, s.drain())
			}
			assert.LessOrEqual(t, s.queued(), 8)
			s.CloseInput(0)
			show(1, 30)
			assert.Equal(t, []int{100, 101, 102, 3, 4, 122, 123, 124, 125, 126, 127, 128, 129, 130}, shownGrays(s.out))
			assert.IsIncreasing(t, s.out.Milliseconds())
		})
	}
}

func TestStreamselectGoesOnFromAnInputOnAnotherClock(t *testing.T) {
	s := start(t, gt.Job{Graph: "streamselect=map=0", Inputs: []gt.Clip{live(grays(t, 2, 3600)), live(grays(t, 2, 0))}})
	s.take(2)
	require.NoError(t, s.SetOptions("streamselect", graph.Set("map", 1)))
	s.take(2)
	assert.Equal(t, []int{3600_000, 3600_100, 3600_200, 3600_300}, s.out.Milliseconds())
}

func TestStreamselectKeepsAFileLevelWithALiveInput(t *testing.T) {
	file := gt.Filter(t, "lutyuv=y=val+100", grays(t, 20, 0))
	s := start(t, gt.Job{Graph: "streamselect=map=0", Inputs: []gt.Clip{live(grays(t, 20, 0)), file}})
	s.take(5)
	require.NoError(t, s.SetOptions("streamselect", graph.Set("map", 1)))
	s.take(5)
	assert.Equal(t, []int{0, 1, 2, 3, 4, 105, 106, 107, 108, 109}, shownGrays(s.out))
	assert.InDelta(t, 10, s.sent[0], 1, "the file does not run away")
}

var soundFormat = frame.Format{Media: frame.Audio, SampleRate: 8000, Sample: "s16", Channels: "mono", TimeBase: frame.Rational{Num: 1, Den: 8000}}

func startSound(t *testing.T, text string, input graph.Input) *session {
	input.Format = soundFormat
	return start(t, gt.Job{Graph: text + ",aformat=s16", Inputs: []gt.Clip{{Input: input}, {Input: input}}})
}

// say sends a tenth of a second in which all samples have one value, and receives what that gives.
func (s *session) say(input, tenth int, value int16) {
	f, err := frame.NewAudio(soundFormat, 800)
	require.NoError(s.t, err)
	defer f.Release()
	for sample := range slices.Chunk(f.SampleData()[0], 2) {
		binary.NativeEndian.PutUint16(sample, uint16(value))
	}
	f.SetTime(time.Duration(tenth) * time.Second / 10)
	s.send(input, f)
	s.drain()
}

// heard returns the sound so far as runs, such as "3x800" for so many samples of that value.
func (s *session) heard() (runs []string) {
	var samples []int16
	for _, f := range s.out.Frames {
		for sample := range slices.Chunk(f.SampleData()[0], 2) {
			samples = append(samples, int16(binary.NativeEndian.Uint16(sample)))
		}
	}
	for len(samples) > 0 {
		length := slices.IndexFunc(append(samples, -1), func(value int16) bool { return value != samples[0] })
		runs, samples = append(runs, fmt.Sprintf("%dx%d", samples[0], length)), samples[length:]
	}
	return runs
}

var mixes = []string{"amix=normalize=0", "amerge,pan=mono|c0=c0+c1", "[a]anull[x];[b]volume=1,asetpts=PTS-STARTPTS[y];[y][x]amix=normalize=0"}

func TestAMixGoesOnWithoutALiveInput(t *testing.T) {
	for _, text := range mixes {
		for steady := range 2 {
			s := startSound(t, text, graph.Input{Live: true})
			for tenth := range 30 {
				if tenth >= 5 && tenth < 10 || tenth >= 20 {
					s.say(1-steady, tenth, 2)
				}
				if s.say(steady, tenth, 1); tenth == 19 {
					require.Equal(t, []string{"1x4000", "3x4000", "1x8000"}, s.heard(), text)
				}
			}
			assert.Equal(t, []string{"1x4000", "3x4000", "1x8000", "3x8000"}, s.heard(), text)
		}
	}
}

func TestABacklogOfSoundDoesNotLeaveAnInputBehind(t *testing.T) {
	s := startSound(t, mixes[0], graph.Input{Live: true})
	for tenth := range 10 {
		s.say(0, tenth, 1)
	}
	for tenth := range 11 {
		s.say(1, tenth, int16(10*tenth))
	}
	s.say(0, 10, 1)
	assert.Equal(t, []string{"1x8000", "101x800"}, s.heard())
}

func TestSoundThatStaysLateIsHeard(t *testing.T) {
	for _, late := range []int{10, 36000} {
		s := startSound(t, mixes[0], graph.Input{Live: true})
		for tenth := 36000; tenth < 36030; tenth++ {
			if s.say(0, tenth, 1); tenth >= 36010 {
				s.say(1, tenth-late, 2)
			}
		}
		heard := s.heard()
		require.Len(t, heard, 2, "%d tenths late: %v", late, heard)
		assert.Contains(t, []string{"3x12800", "3x13600", "3x15200"}, heard[1], "%d tenths late", late)
	}
}

func TestMaxGapPlacesSoundWhateverItsOrder(t *testing.T) {
	for first := range 2 {
		s := startSound(t, mixes[0], graph.Input{MaxGap: time.Hour})
		for _, input := range []int{first, 1 - first} {
			for tenth := 50; tenth < 80; tenth++ {
				if input == 0 || tenth >= 55 && tenth < 60 || tenth >= 70 {
					s.say(input, tenth, int16(input+1))
				}
			}
		}
		assert.Equal(t, []string{"1x4000", "3x4000", "1x8000", "3x8000"}, s.heard())
		assert.Equal(t, 5000, s.out.Milliseconds()[0])
	}
}

func TestSoundInSequenceGetsNoSilence(t *testing.T) {
	s := startSound(t, "concat=v=0:a=1", graph.Input{Live: true})
	s.say(0, 0, 1)
	s.CloseInput(0)
	s.say(1, 50, 2)
	assert.Equal(t, []string{"1x800", "2x800"}, s.heard())
}

func TestAstreamselectWaitsOnlyForWhatItPlays(t *testing.T) {
	s := startSound(t, "astreamselect=map=1", graph.Input{MayStall: true})
	for tenth := range 5 {
		s.say(1, tenth, 2)
	}
	require.NoError(t, s.SetOptions("astreamselect", graph.Set("map", 0)))
	for tenth := range 8 {
		s.say(0, tenth, 1)
		s.say(1, tenth+5, 2)
	}
	assert.Equal(t, []string{"2x4000", "1x2400"}, s.heard())
	assert.IsIncreasing(t, s.out.Milliseconds())
	assert.Equal(t, 5, s.queued(), "only what is still to come")
}

func TestStreamselectFitsOtherFormatsIntoItsOutput(t *testing.T) {
	gray := func(size, pixel string, from int) gt.Clip {
		return gt.Source(t, fmt.Sprintf("color=0x808080:s=%s:r=10:d=0.2,format=%s,setpts=PTS+%d", size, pixel, from))
	}
	inputs := []gt.Clip{live(gray("64x48", "yuv420p", 0).Then(gray("32x24", "yuv444p", 2))), live(gray("64x48", "bgra", 4).Then(gray("128x96", "bgra", 6)))}
	onEveryRoute(t, "", func(t *testing.T, config graph.Config) {
		s := start(t, gt.Job{Graph: "streamselect=map=0,format=yuv420p", Inputs: inputs, Config: config})
		s.take(4)
		require.NoError(t, s.SetOptions("streamselect", graph.Set("map", 1)))
		s.take(4)
		for number, f := range s.out.Frames {
			assert.Equal(t, 64, f.Format().Width)
			assert.InDeltaSlice(t, []int{126, 128, 128}, s.out.Pixel(number, 32, 24), 1, "frame %d", number)
		}
	})
}

func TestABacklogAtASwitchIsSkipped(t *testing.T) {
	hidden := gt.Filter(t, "lutyuv=y=val+100", grays(t, 32, 0))
	s := start(t, gt.Job{Graph: "streamselect=map=0", Inputs: []gt.Clip{live(grays(t, 30, 0)), live(hidden)}})
	s.take(30)
	require.NoError(t, s.SetOptions("streamselect", graph.Set("map", 1)))
	for range hidden.Frames {
		s.sendNext(1)
	}
	s.drain()
	assert.Equal(t, []int{29, 130, 131}, shownGrays(s.out)[29:])
}

func TestAstreamselectConvertsSoundOfAnotherRate(t *testing.T) {
	tone := func(rate int) gt.Clip {
		return live(gt.Source(t, fmt.Sprintf("sine=r=%d:samples_per_frame=%d:d=1", rate, rate/10)))
	}
	s := start(t, gt.Job{Graph: "astreamselect=map=0", Inputs: []gt.Clip{tone(8000), tone(16000)}})
	s.take(5)
	require.NoError(t, s.SetOptions("astreamselect", graph.Set("map", 1)))
	for range 11 {
		s.sendNext(1)
		s.drain()
	}
	var length float64
	for _, f := range s.out.Frames {
		assert.Equal(t, s.out.Frames[0].Format().SampleRate, f.Format().SampleRate)
		length += float64(f.Samples()) / float64(f.Format().SampleRate)
	}
	assert.InDelta(t, 1, length, 0.001)
	assert.IsIncreasing(t, s.out.Milliseconds())
}
