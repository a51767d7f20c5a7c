package bandhash_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// screen returns 3 s at 10 frames a second, in which the last pixel of row 40 changes at 0.5 s.
func screen(t *testing.T, pixel string) gt.Clip {
	return gt.Source(t, "color=s=16x70:r=10:d=3,format=gbrp,geq='255*gte(N,5)*eq(X,15)*eq(Y,40)':0:0,format="+pixel)
}

func TestDropKeepsChangesKeepalivesAndTheLastFrame(t *testing.T) {
	for options, want := range map[string][]int{
		"drop=1":                             {0, 500, 1500, 2500, 2900},
		"drop=1:keepalive=0":                 {0, 500, 2900},
		"drop=1:keepalive=1.2":               {0, 500, 1700, 2900},
		"8:1:0:enable='not(between(n,7,8))'": {0, 500, 700, 800, 2900},
	} {
		for _, pixel := range []string{"bgr0", "yuv420p", "rgb24"} {
			assert.Equal(t, want, gt.Filter(t, "band_hash="+options, screen(t, pixel)).Milliseconds(), "%s on %s", options, pixel)
		}
	}
	assert.Len(t, gt.Filter(t, "band_hash", screen(t, "bgr0")).Frames, 30)
}

func TestFramesCarryTheirBandsOnlyAsFarAsRowsStayInPlace(t *testing.T) {
	clip := screen(t, "bgra")
	for _, text := range []string{"band_hash", "band_hash,colorconv", "band_hash,format=yuv420p"} {
		out := gt.Filter(t, text, clip)
		assert.Equal(t, 32, out.Frames[0].Bands().Rows, text)
		assert.Equal(t, []int{0, 1, 2}, out.Frames[0].Bands().Changed, text)
		assert.Empty(t, out.Frames[4].Bands().Changed, text)
		assert.Equal(t, []int{1}, out.Frames[5].Bands().Changed, text)
	}
	for _, text := range []string{"band_hash,vflip", "band_hash,lavfi.null", "format=yuv420p,band_hash,split,overlay=enable=0"} {
		assert.Zero(t, gt.Filter(t, text, clip).Frames[5].Bands(), text)
	}
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

func stats(t *testing.T, clip gt.Clip) string {
	path := filepath.Join(t.TempDir(), `it's: [a], b;\.json`)
	gt.Filter(t, "band_hash=drop=1:stats_file="+graph.Quote(path), clip)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestStatsHaveALineForEveryInputFrame(t *testing.T) {
	clip := gt.Source(t, "color=0x010203:s=2x2:r=2:d=1,format=rgb0")
	const colour = 0x030201
	hash := mix(colour) + mix(1<<24|colour) + mix(2<<24|colour) + mix(3<<24|colour)
	lines := slices.Collect(strings.Lines(stats(t, clip)))
	require.Len(t, lines, 2)
	assert.JSONEq(t, fmt.Sprintf(`{"frame":0,"time":0.0,"changed":[0],"hashes":["%016x"]}`, hash), lines[0])
	assert.JSONEq(t, fmt.Sprintf(`{"frame":1,"time":0.5,"changed":[],"hashes":["%016x"]}`, hash), lines[1])
}

// This follows the manual's account of the other formats.
func TestPlanesAreHashedAsWords(t *testing.T) {
	clip := gt.Source(t, "color=s=2x2:d=0.04,format=yuv420p,geq=1+X+2*Y:5:6")
	hash := mix(0x0201) + mix(1<<32|0x0403) + mix(2<<32|5) + mix(4<<32|6)
	assert.Contains(t, stats(t, clip), fmt.Sprintf(`["%016x"]`, hash))
}

func TestAStatsFileThatCannotBeWrittenIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "stats.json")
	_, err := gt.Job{Graph: "band_hash=stats_file=" + graph.Quote(path), Inputs: []gt.Clip{screen(t, "bgr0")}}.Try(t)
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, err, "band_hash: stats_file: open "+path)
}

func TestSettleSendsTheStillPictureOnceMoreAndMarksItThroughOtherFilters(t *testing.T) {
	for _, rest := range []string{"", ",colorconv", ",colorconv,scale=8:34,lavfi.null"} {
		out := gt.Filter(t, "band_hash=drop=1:settle=0.3"+rest, screen(t, "bgr0"))
		require.Equal(t, []int{0, 300, 500, 800, 1800, 2800, 2900}, out.Milliseconds(), rest)
		var settled []bool
		for _, f := range out.Frames {
			settled = append(settled, av.FrameAt(f.AVFrame()).IsSettled())
		}
		assert.Equal(t, []bool{false, true, false, true, true, true, true}, settled, rest)
	}
}
