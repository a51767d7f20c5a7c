package graph_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func live(clip gt.Clip) gt.Clip {
	clip.Live = true
	return clip
}

var stillGraphs = []string{
	"[clip]chromakey=red:0.2[k];[still][k]overlay",
	"[clip]null[c];[still]scale=32:24,hue=s=0[s];[c][s]overlay=8:8",
	"[clip]null[c];[still]split[a][b];[a]hflip[f];[f][b]overlay=20[s];[c][s]overlay=8:8",
	"[clip][still]hstack",
	"[clip][still]lavfi.hstack",
	"[clip]null[c];[still]lavfi.scale=32:24[s];[c][s]lavfi.overlay",
	"[clip]chromakey=red:0.2[k];[still][k]lavfi.overlay",
}

func TestALiveStillPictureIsReplacedFromTheNextFrameOn(t *testing.T) {
	clip, first := pattern(t, 6), picture(t, false)
	second := gt.Source(t, "smptebars=s=128x96:d=0.04,format=rgb24")
	for _, text := range stillGraphs {
		showing := func(still gt.Clip) []string {
			still.Input = live(first).Input
			return gt.Job{Graph: text, Inputs: []gt.Clip{clip, still}}.Run(t).Outputs[0].Hashes()
		}
		want := slices.Concat(showing(first)[:2], showing(second)[2:4], showing(first)[4:])
		require.NotEqual(t, want, showing(first))
		onEveryRoute(t, text, func(t *testing.T, config graph.Config) {
			s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{live(clip), live(first)}, Config: config})
			s.take(2)
			require.True(t, s.Wants(1))
			s.send(1, first.Frames[0]) // replaced before any frame shows it
			s.send(1, second.Frames[0])
			s.take(2)
			s.send(1, first.Frames[0])
			s.take(2)
			assert.Equal(t, want, s.out.Hashes())
			assert.Equal(t, clip.Milliseconds(), s.out.Milliseconds())
			s.CloseInput(0)
			assert.Zero(t, s.drain())
			assert.False(t, s.Wants(1), "once the output has ended")
		})
	}
}

func TestAChangeReachesWorkThatWasDoneOnceOnAStillPicture(t *testing.T) {
	clip := pattern(t, 4)
	for _, c := range []struct{ text, target, first, second string }{
		{"[clip]null[c];[still]chromakey=similarity=0.3:%s[s];[c][s]overlay", "chromakey", "color=red", "color=blue"},
		{"[clip]scale=32:24[c];[still]gblur=%s[s];[s][c]overlay", "gblur", "sigma=1:sigmaV=1", "sigma=4:sigmaV=4"},
		{"[clip]null[c];[still]hue=%s[s];[c][s]overlay=8:8", "hue", "s=1", "s=0"},
		{"[clip]null[c];[still]crop=16:16:%s,hflip[s];[c][s]overlay", "crop", "x=0", "x=30"},
	} {
		for _, loop := range []bool{false, true} {
			inputs := []gt.Clip{clip, picture(t, loop)}
			showing := func(options string) []string {
				return gt.Job{Graph: fmt.Sprintf(c.text, options), Inputs: inputs}.Run(t).Outputs[0].Hashes()
			}
			want := slices.Concat(showing(c.first)[:2], showing(c.second)[2:])
			require.NotEqual(t, want, showing(c.first))
			onEveryRoute(t, fmt.Sprint(c.target, " looped ", loop), func(t *testing.T, config graph.Config) {
				s := start(t, gt.Job{Graph: fmt.Sprintf(c.text, c.first), Inputs: inputs, Config: config})
				s.take(2)
				require.NoError(t, s.SetOptions(c.target, settings(c.second)...))
				s.take(2)
				assert.Equal(t, want, s.out.Hashes())
			})
		}
	}
}

func TestAChangeThatLibavfilterWouldNeverSeeIsRefused(t *testing.T) {
	const text = "[clip]null[c];[still]crop=16:48:0:0[s];[c][s]lavfi.hstack"
	clip, still := pattern(t, 2), picture(t, false)
	err := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip, still}}).SetOptions("crop", graph.Set("x", 30))
	assert.ErrorIs(t, err, graph.ErrNotLive)
	assert.ErrorContains(t, err, "make that input Live")

	s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip, live(still)}})
	s.take(1)
	require.NoError(t, s.SetOptions("crop", graph.Set("x", 30)))
	s.take(1)
	assert.NotEqual(t, s.out.Pixel(0, 66, 4), s.out.Pixel(1, 66, 4))
}

// grays returns frames at 10 a second whose luma is 20 plus their number.
func grays(t *testing.T, frames int, from float64) gt.Clip {
	return gt.Source(t, fmt.Sprintf("color=s=64x48:r=10,trim=end_frame=%d,format=yuv420p,geq=20+N:128:128,setpts=PTS+%g/TB", frames, from))
}

// shownGrays returns the number of the grey frame at the right of each frame.
func shownGrays(out gt.Clip) (numbers []int) {
	for i, f := range out.Frames {
		numbers = append(numbers, out.Pixel(i, f.Format().Width-1, 0)[0]-20)
	}
	return numbers
}

var pairings = []string{"[main][second]overlay=32", "[main][second]lavfi.overlay=32", "[main][second]hstack", "[main][second]lavfi.hstack"}

func TestALiveInputThatStallsRepeatsItsLastFrame(t *testing.T) {
	main, second := pattern(t, 6), grays(t, 6, 0)
	for _, text := range pairings {
		onEveryRoute(t, text, func(t *testing.T, config graph.Config) {
			s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{live(main), live(second)}, Config: config})
			for number, arriving := range [][]int{{0}, {}, {}, {1, 2, 3}, {4, 5}, {}} {
				for _, i := range arriving {
					s.send(1, second.Frames[i])
				}
				s.send(0, main.Frames[number])
				require.Equal(t, 1, s.drain(), "one frame in gives one out")
			}
			assert.Equal(t, []int{0, 0, 0, 3, 4, 5}, shownGrays(s.out))
		})
	}
}

func TestAFileIsWaitedForBesideALiveInput(t *testing.T) {
	main, second := pattern(t, 4), grays(t, 4, 0)
	for _, text := range pairings {
		for _, inputs := range [][]gt.Clip{{live(main), second}, {main, live(second)}} {
			s := start(t, gt.Job{Graph: text, Inputs: inputs})
			s.take(4)
			assert.Equal(t, []int{0, 1, 2, 3}, shownGrays(s.out), text)
		}
	}
}

func TestALiveInputOnAnotherClockIsShownAsItComes(t *testing.T) {
	main, second := pattern(t, 3), grays(t, 3, 3600)
	for _, text := range pairings {
		s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{live(main), live(second)}})
		for number := range 3 {
			s.sendNext(1)
			s.sendNext(0)
			require.Equal(t, 1, s.drain(), "%s, frame %d", text, number)
		}
		assert.Equal(t, []int{0, 1, 2}, shownGrays(s.out), text)
	}
}

func TestALiveInputDoesNotPileUpWhileTheMainOneStalls(t *testing.T) {
	main, second := pattern(t, 1), grays(t, 100, 0)
	for _, text := range pairings {
		s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{live(main), live(second)}, Limits: graph.Limits{BufferedBytes: 1 << 17}})
		s.take(1)
		for range 99 {
			s.sendNext(1)
			s.drain()
		}
		var dropped int64
		for _, stats := range s.Stats() {
			dropped += stats.Dropped
		}
		assert.InDelta(t, 90, dropped, 2, text)
	}
}
