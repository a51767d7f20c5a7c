package bench

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
)

var small = Options{Width: 322, Height: 180, Rounds: 1, RotatedMiB: 1}

func TestEveryWorkReportsEveryTierAndPeer(t *testing.T) {
	live := av.LiveFrames()
	for _, w := range allWorks() {
		options := small
		options.Only = w.name
		var out strings.Builder
		require.NoError(t, CPU(t.Context(), &out, options))
		for _, tier := range kernel.Tiers() {
			assert.Regexp(t, `\n +`+tier.String()+` +\d+\.\d+ `, out.String())
		}
		for _, p := range w.peers {
			assert.Contains(t, out.String(), "x "+p.name)
		}
	}
	assert.Equal(t, live, av.LiveFrames())
}

// A ratio means nothing unless both sides do the same work.
func TestFFmpegKeysTheSamePixelsAsWeDo(t *testing.T) {
	w := keyWork()
	frames, err := newHostRing(w, small)
	require.NoError(t, err)
	defer frames.release()
	ours, theirs := frames.next(), frames.next()
	run, done, err := w.peers[0].open(theirs)
	require.NoError(t, err)
	defer done()
	memory := theirs[0].Plane(0).Address
	for _, set := range []frameSet{ours, theirs} {
		for y := range small.Height {
			clear(set[0].Plane(3).Row(y))
		}
	}
	runWhole(w.job(ours), kernel.Best())
	require.NoError(t, run(theirs))

	assert.Equal(t, memory, theirs[0].Plane(0).Address, "FFmpeg was made to copy the frame")
	opaque, equal := 0, 0
	for y := range small.Height {
		for x, alpha := range ours[0].Plane(3).Row(y) {
			opaque += int(alpha) / 255
			if alpha == theirs[0].Plane(3).Row(y)[x] {
				equal++
			}
		}
	}
	pixels := float64(small.Width * small.Height)
	assert.InDelta(t, 0.32, float64(opaque)/pixels, 0.03)
	assert.Greater(t, float64(equal)/pixels, 0.97, "they may differ only at the subject's edge")
}

func TestRaceTakesTurnsAndDropsTheWarmUp(t *testing.T) {
	var turns string
	scripted := func(name string, milliseconds ...time.Duration) contender {
		return contender{name: name, time: func(count int) (time.Duration, error) {
			each := milliseconds[strings.Count(turns, name)] * time.Millisecond
			turns += name
			return time.Duration(count) * each, nil
		}}
	}
	timings, err := race(t.Context(), []contender{scripted("a", 900, 3, 50, 2), scripted("b", 1, 6, 8, 7)}, 3)
	require.NoError(t, err)
	assert.Equal(t, "abababab", turns)
	assert.Equal(t, []timing{{"a", false, 3 * time.Millisecond}, {"b", false, 7 * time.Millisecond}}, timings)
}

func TestTableGivesRatesAndRatios(t *testing.T) {
	var out strings.Builder
	timings := []timing{{"ours", false, 2 * time.Millisecond}, {"theirs", true, 5 * time.Millisecond}}
	require.NoError(t, table{"work", 8e6, timings}.write(&out))
	assert.Equal(t, "work ms GB/s x theirs ours 2.000 4.0 2.50 theirs 5.000 1.6",
		strings.Join(strings.Fields(out.String()), " "))
}

func TestUnknownWorkListsTheNames(t *testing.T) {
	var out strings.Builder
	assert.ErrorContains(t, CPU(t.Context(), &out, Options{Only: "blur"}), "chromakey; colorconv")
	assert.Empty(t, out.String())
}

func TestCancellingStopsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, CPU(ctx, &strings.Builder{}, small), context.Canceled)
}

func TestFiltersEndsWithTheMeanOfItsRatios(t *testing.T) {
	var out strings.Builder
	live := av.LiveFrames()
	require.NoError(t, Filters(t.Context(), &out, small))
	assert.Equal(t, live, av.LiveFrames())
	assert.Equal(t, len(everydayUses())+4, strings.Count(out.String(), "\n"))

	out.Reset()
	rows := [][]timing{{{"FFmpeg", true, 8e6}, {"avx2", false, 4e6}}, {{"FFmpeg", true, 8e6}, {"avx2", false, 1e6}}}
	require.NoError(t, writeUses(&out, everydayUses()[:2], rows))
	assert.Equal(t, "filter FFmpeg, ms avx2, ms x FFmpeg eq 8.000 4.000 2.00 hue 8.000 1.000 8.00 geometric mean 4.00",
		strings.Join(strings.Fields(out.String()), " "))
}
