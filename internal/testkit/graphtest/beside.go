package graphtest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// LeastDecibels is how near to FFmpeg's result every plane of a native filter's must be.
const LeastDecibels = 40

// sharedPictures are photographs among the third-party material.
var sharedPictures = []string{
	"key_tos_rope.jpg", "plates/hair.jpg", "plates/popup_in_a_room.png", "plates/held_cloth.png", "plates/wrinkled.jpg", "plates/soft_shadow.jpg",
}

// HasPhotographs reports whether GOFILTER_SHARED is set.
func HasPhotographs() bool { return os.Getenv("GOFILTER_SHARED") != "" }

// Pictures returns a clip at 10 frames a second that pans over one of several pictures: a photograph if
// there are any, and otherwise a fractal. Alpha, if the format has it, is a soft spot.
func Pictures(t testing.TB, which int, pixel frame.PixelFormat, width, height, frames int) Clip {
	t.Helper()
	source := fmt.Sprintf("mandelbrot=s=480x270:start_scale=%g:end_pts=1e9", 3/math.Pow(2, float64(which%4)))
	if HasPhotographs() {
		source = "movie=" + graph.Quote(filepath.Join(os.Getenv("GOFILTER_SHARED"), "media", sharedPictures[which%len(sharedPictures)]))
	}
	const step = 2
	text := fmt.Sprintf("%s,trim=end_frame=1,lavfi.scale=%d:%d,format=gbrap,loop=%d:1,lavfi.crop=%d:%d:%d*n:0,settb=1/10,setpts=N,fps=10:eof_action=pass,setsar=1",
		source, width+step*frames, height, frames, width, height, step)
	if pixel.HasAlpha() {
		text += ",geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='clip(700-1100*hypot(X/W-0.5,Y/H-0.5),0,255)'"
	}
	return Source(t, fmt.Sprintf("%s,trim=end_frame=%d,lavfi.scale=out_color_matrix=bt601,format=%s", text, frames, pixel))
}

// Seeds returns how many seeded cases a test runs: few, or ten times as many in the long tests.
func Seeds(few int) int {
	if testenv.IsLong() {
		return 10 * few
	}
	return few
}

var underTest = regexp.MustCompile(`(^|[,;\]])@`)

// BesideFFmpeg runs a graph in which @ stands before the names of the filters under test: with ours, on the CPU and on
// CUDA, and then with libavfilter's. It checks that ours ran, and that the results are alike. It returns our result.
func BesideFFmpeg(t testing.TB, text string, inputs ...Clip) Result {
	t.Helper()
	return BesideFFmpegAfter(t, "", text, inputs...)
}

// BesideFFmpegAfter is BesideFFmpeg with the start of a chain that stands before libavfilter's graph only.
func BesideFFmpegAfter(t testing.TB, preparation, text string, inputs ...Clip) Result {
	t.Helper()
	ours := Job{Graph: underTest.ReplaceAllString(text, "$1"), Inputs: inputs}.RunOnBoth(t)
	require.NotContains(t, ours.Plan, "libavfilter", text)
	got := ours.Outputs[0]
	theirs := Job{
		Graph: preparation + underTest.ReplaceAllString(text, "${1}lavfi.") + ",lavfi.format=" + string(got.Format.Pixel), Inputs: inputs,
		Config: graph.Config{Threads: 1, Outputs: []graph.Output{{Matrix: got.Format.Matrix, Range: got.Format.Range}}},
	}.Run(t)
	want := theirs.Outputs[0]
	require.Equal(t, want.Milliseconds(), got.Milliseconds(), text)
	for number := range want.Frames {
		for plane, decibels := range Decibels(t, want.Frames[number], got.Frames[number]) {
			if !assert.GreaterOrEqual(t, decibels, float64(LeastDecibels), "plane %d of frame %d of %s on %v", plane, number, text, got.Format) {
				return ours
			}
		}
	}
	return ours
}

// Decibels returns the peak signal-to-noise ratio of each plane of two host pictures.
func Decibels(t testing.TB, want, got *frame.Frame) []float64 {
	t.Helper()
	require.True(t, want.Format().SameSamples(got.Format()), "%v is not %v", got.Format(), want.Format())
	luma := av.FindPixelFormat(string(want.Format().Pixel)).Descriptor().Components[0]
	bytes, peak := (luma.Depth+7)/8, math.Ldexp(math.Exp2(float64(luma.Depth))-1, luma.Shift)
	ratios := make([]float64, want.Planes())
	for index := range ratios {
		wanted, given, squares := want.Plane(index), got.Plane(index), 0
		for y := range wanted.Rows {
			a, b := wanted.Row(y), given.Row(y)
			for x := 0; x < len(a); x += bytes {
				difference := int(a[x]) - int(b[x])
				if bytes == 2 {
					difference += (int(a[x+1]) - int(b[x+1])) << 8
				}
				squares += difference * difference
			}
		}
		ratios[index] = 10 * math.Log10(peak*peak*float64(wanted.Rows*wanted.RowBytes/bytes)/float64(squares))
	}
	return ratios
}
