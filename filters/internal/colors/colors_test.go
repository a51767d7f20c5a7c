package colors_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type dice struct {
	*rand.Rand
	t *testing.T
}

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// some gives about half of the options a value.
func (d dice) some(names string, low, high float64) (options string) {
	for name := range strings.FieldsSeq(names) {
		if d.IntN(2) == 0 {
			options += fmt.Sprintf(":%s=%.3f", name, d.between(low, high))
		}
	}
	return options
}

func (d dice) curve() string {
	return fmt.Sprintf("'0/%.2f %.2f/%.2f 1/%.2f'", d.between(0, 0.2), d.between(0.35, 0.65), d.between(0.35, 0.65), d.between(0.8, 1))
}

// cube returns the name of a file with a smooth table, whose values may leave the range.
func (d dice) cube() string {
	points, swing, phase := []int{2, 9, 17, 33}[d.IntN(4)], d.between(0, 0.15), d.between(0, 6)
	text := fmt.Appendf(nil, "TITLE \"seeded\"\nLUT_3D_SIZE %d\n", points)
	for i := range points * points * points {
		r, g, b := float64(i%points)/float64(points-1), float64(i/points%points)/float64(points-1), float64(i/points/points)/float64(points-1)
		text = fmt.Appendf(text, "%.5f %.5f %.5f\n", r+swing*math.Sin(3*g+phase), g+swing*math.Cos(2*b*r+phase), b+swing*math.Sin(4*r*g))
	}
	return written(d.t, "look.cube", string(text))
}

func written(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return graph.Quote(path)
}

var seeded = map[string]func(d dice) string{
	"hue": func(d dice) string {
		return d.pick("h=40+300*t", "H=n-pts*tb*r", fmt.Sprintf("%.1f", d.between(-400, 400))) + d.some("s", -10, 10) + d.some("b", -4, 4)
	},
	"negate": func(d dice) string { return d.pick("negate_alpha=0", "negate_alpha=1", "y", "u+v", "components=v+y") },
	"fade": func(d dice) string {
		return d.pick("in:0:3", "out:1:2", "t=in:st=0.1:d=0.17", "out:st=0.1:n=2", "in:s=1:d=0.3", "type=out:d=1") + d.pick("", "", ":c=white", ":color=0x8040C0", ":alpha=1")
	},
	"vignette": func(d dice) string {
		if d.IntN(4) == 0 { // beyond the lens's reach, FFmpeg would divide by zero
			return "mode=backward" + d.some("angle", 0.1, 0.9)
		}
		return d.pick("PI/4", "a=0.3+t*3", "1.4", "x0=w/3+n*9:eval=frame") + d.some("y0", 0, 90) + d.some("aspect", 0.7, 1.8) + d.pick("", ":dither=0")
	},
	"curves": func(d dice) string {
		return d.pick("vintage", "preset=cross_process", "darker", "strong_contrast", "negative", "none") + d.pick("", ":r="+d.curve(), ":all="+d.curve(), ":m="+d.curve())
	},
	"colorbalance": func(d dice) string { return "pl=0" + d.some("rs gs bs rm gm bm rh gh bh", -0.4, 0.4) },
	"colorchannelmixer": func(d dice) string {
		return "pc=none" + d.some("rr gg bb aa", 0.3, 1.3) + d.some("rg rb gr gb br bg", -0.4, 0.4) + d.some("ra ag", -0.2, 0.2)
	},
	"lut3d": func(d dice) string { return d.cube() + d.pick("", ":interp=trilinear", ":interp=tetrahedral") },
	"colorkey": func(d dice) string {
		return d.pick("0x30A038", "green", "lime", "black", "white") + fmt.Sprintf(":%.2f:%.2f", d.between(0.01, 0.4), max(d.between(-0.1, 0.5), 0))
	},
	"despill": func(d dice) string {
		return d.pick("green", "type=blue") + d.some("mix expand", 0, 1) + d.some("red green blue", -1, 0.5) + d.some("brightness", -0.3, 0.3) + d.pick("", ":alpha=1")
	},
}

var pixels = []frame.PixelFormat{"yuv420p", "yuva420p", "yuv422p10le", "yuva444p10le", "yuv444p", "yuv420p10le", "yuvj420p"}

// comparableFor returns a clip in the place of one that FFmpeg's filter does not take as it is.
func comparableFor(t *testing.T, name string, in, plain gt.Clip) gt.Clip {
	switch pixel := in.Format.Pixel; {
	case name == "vignette" && (pixel.HasAlpha() || pixel.Depth() > 8), name == "fade" && pixel == "yuva420p": // which it takes for full range
		return plain
	case (name == "hue" || name == "vignette") && pixel == "yuvj420p":
		return gt.Filter(t, "setparams=range=pc", plain)
	default:
		return in
	}
}

// sameChroma returns filters that give FFmpeg's trip through RGB the chroma of the block, as ours has. libswscale
// interpolates that of deep video, which matters only in the fractal, whose colours change at every pixel.
func sameChroma(name string, pixel frame.PixelFormat) string {
	worksOnYUV := slices.Contains([]string{"hue", "negate", "fade", "vignette"}, name)
	if worksOnYUV || pixel != "yuv420p10le" || gt.HasPhotographs() {
		return ""
	}
	return "lavfi.scale=flags=neighbor,lavfi.format=yuv444p10le,"
}

func TestSeededOptionsAreNearFFmpegs(t *testing.T) {
	var clips []gt.Clip
	for which, pixel := range pixels {
		clips = append(clips, gt.Pictures(t, which, pixel, 224, 126, 4))
	}
	for name, options := range seeded {
		t.Run(name, func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(uint64(len(name)), 14)), t}
			for seed := range gt.Seeds(len(clips)) {
				in := comparableFor(t, name, clips[seed%len(clips)], clips[0])
				text := options(d)
				makesAlpha := name == "colorkey" || name == "despill" && strings.Contains(text, "alpha")
				if makesAlpha && in.Format.Pixel.Depth() > 8 { // see TestDeepKeysTakeTheChromaOfTheBlock
					in = clips[3]
				}
				if name == "colorkey" && in.Format.Pixel.Depth() > 8 && strings.HasSuffix(text, ":0.00") { // a known gap: see the filter's page
					in = clips[1]
				}
				gt.BesideFFmpegAfter(t, sameChroma(name, in.Format.Pixel), "@"+name+"="+text+d.pick("", "", ":enable='not(eq(n,2))'"), in)
			}
		})
	}
}
