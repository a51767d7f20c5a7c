package harness_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

type recoloring struct {
	src, dst kernel.Layout
	from, to kernel.Encoding
}

var (
	limited601, limited709 = kernel.Encoding{Matrix: kernel.BT601}, kernel.Encoding{Matrix: kernel.BT709}
	full601, full2020      = kernel.Encoding{Matrix: kernel.BT601, FullRange: true}, kernel.Encoding{Matrix: kernel.BT2020, FullRange: true}
)

var recolorings = []recoloring{
	{p010, nv12, limited709, limited709},
	{yuv420p, p010, limited709, limited709},
	{nv12, yuv420p, limited601, limited709},
	{yuv422p, withAlpha(yuv422p), full601, limited709},
	{withAlpha(deep(yuv420p, 10)), withAlpha(yuv420p), limited709, full601},
	{withAlpha(yuv444p), withAlpha(deep(yuv444p, 12)), limited601, full2020},
	{deep(yuv420p, 12), p010, full2020, limited709},
	{yuv420p, nv12, full601, limited709},
	{nv12, withAlpha(deep(yuv420p, 10)), limited601, full2020},
	{withAlpha(deep(nv12, 10)), withAlpha(deep(yuv420p, 12)), limited709, full2020},
}

func (r recoloring) String() string { return layoutName(r.src) + "/to/" + layoutName(r.dst) }

func (r recoloring) apply(s *stage, src picture) picture {
	dst := s.outputPicture(size{src.Width, src.Height}, r.dst)
	if dst.Alpha {
		dst.a.asOutput()
	}
	s.run(kernel.Point{Src: src.Image, Dst: dst.Image, Stages: []kernel.Stage{kernel.Recolor(r.from, r.to, r.src, r.dst)}})
	return dst
}

// The noise has bits outside the samples too, which every variant must ignore.
func (r recoloring) scene(s *stage, z size) {
	src := s.randomPicture(z, r.src)
	s.random(src.y)
	s.random(src.u)
	r.apply(s, src)
}

func TestPointRecolorVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, r := range recolorings {
		t.Run(r.String(), func(t *testing.T) { compare(t, variants, r.scene) })
	}
	compareUHD(t, variants, recolorings[0].scene)
}

// codeScale gives the code of zero and the codes in a unit, for Y, U and V.
func codeScale(e kernel.Encoding, depth int) (zero, unit [3]float64) {
	step, top := math.Ldexp(1, depth-8), math.Ldexp(1, depth)-1
	if e.FullRange {
		return [3]float64{0, 128 * step, 128 * step}, [3]float64{top, top, top}
	}
	return [3]float64{16 * step, 128 * step, 128 * step}, [3]float64{219 * step, 224 * step, 224 * step}
}

// exact goes through RGB, which it does not clip.
func (r recoloring) exact(codes [3]int, component int) int {
	zero, unit := codeScale(r.from, r.src.Depth)
	var in [3]float64
	for i, code := range codes {
		in[i] = (float64(code) - zero[i]) / unit[i]
	}
	m := r.from.Matrix
	red, blue := in[0]+2*(1-m.Kr)*in[2], in[0]+2*(1-m.Kb)*in[1]
	green := (in[0] - m.Kr*red - m.Kb*blue) / (1 - m.Kr - m.Kb)
	m = r.to.Matrix
	luma := m.Kr*red + (1-m.Kr-m.Kb)*green + m.Kb*blue
	out := [3]float64{luma, (blue - luma) / (2 * (1 - m.Kb)), (red - luma) / (2 * (1 - m.Kr))}
	zero, unit = codeScale(r.to, r.dst.Depth)
	const tieBreak = 1e-9
	return min(max(int(math.Round(zero[component]+unit[component]*out[component]+tieBreak)), 0), 1<<r.dst.Depth-1)
}

func (r recoloring) requireColor(t *testing.T, src, dst picture) {
	in := src.components()
	for i, got := range dst.components() {
		want := tabulate(got.width, got.height, func(x, y int) int {
			x, y = x<<got.shiftX, y<<got.shiftY
			blockX, blockY := x>>src.ChromaShiftX, y>>src.ChromaShiftY
			return r.exact([3]int{in[0].at(x, y), in[1].at(blockX, blockY), in[2].at(blockX, blockY)}, i)
		})
		equal := requireWithinOne(t, want, got.samples(), r.String())
		if r.from == r.to {
			require.Len(t, want, equal, "a change of depth alone is exact")
		}
		require.Greater(t, equal, len(want)*95/100, "%v", r)
	}
}

func TestPointRecolorFollowsTheFormula(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, r := range recolorings {
			s.afresh(func(s *stage) {
				src := s.randomPicture(size{171, 23}, r.src)
				dst := r.apply(s, src)
				r.requireColor(t, src, dst)
				for i := 0; dst.Alpha && i < dst.Width*dst.Height; i++ {
					x, y, share := i%dst.Width, i/dst.Width, 1.0
					if src.Alpha {
						share = float64(src.a.at(x, y)) / float64(src.max())
					}
					require.InDelta(t, share*float64(dst.max()), dst.a.at(x, y), 0.6, "%v", r)
				}
			})
		}
	})
}

func TestPointRecolorKeepsBlackWhiteAndGreysExact(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, r := range recolorings {
			for _, level := range []float64{0, 1} {
				s.afresh(func(s *stage) {
					src := s.randomPicture(size{64, 2}, r.src)
					for i, code := range r.from.Codes(level, level, level, r.src.Depth) {
						src.components()[i].fill(func(int, int) int { return code })
					}
					zero, unit := codeScale(r.to, r.dst.Depth)
					got := r.apply(s, src).components()
					require.Equal(t, []int{int(zero[0] + level*unit[0]), int(zero[1]), int(zero[2])},
						[]int{got[0].at(9, 0), got[1].at(9, 0), got[2].at(9, 0)}, "%v", r)
				})
			}
		}
	})
}

// equalizing gives each of eq's stages.
func (s *stage) equalizing() []kernel.Stage {
	table := s.planeIn(aligned, 3*256, 1, 4).fill(func(int, int) int { return s.content.IntN(256) }).view().Address
	lines := kernel.NewLines(8)
	lines.Y, lines.U, lines.V = kernel.SampleLine{Slope: 5000, Bias: -20 * 8}, kernel.SampleLine{Slope: 4200, Bias: 3 * 8}, kernel.SampleLine{Slope: -3000, Bias: 200 * 8}
	return []kernel.Stage{
		kernel.LinesStage(lines, nil), kernel.LumaCurveStage(lines, nil).WithTableAt(table), kernel.YuvCurvesStage(lines, nil).WithTableAt(table),
	}
}

func (s *stage) point(job kernel.Point, l kernel.Layout) picture {
	dst := s.outputPicture(size{job.Src.Width, job.Src.Height}, l)
	if dst.Alpha {
		dst.a.asOutput()
	}
	job.Dst = dst.Image
	s.run(job)
	return dst
}

// A chain leads from src, or from RGB that is converted to it, through 8 bits to dst.
type chain struct {
	src, dst kernel.Layout
	fromRGB  bool
	packing  kernel.Packing
}

var chains = []chain{
	{src: nv12, dst: yuv420p}, {src: yuv420p, dst: p010}, {src: p010, dst: nv12}, {src: withAlpha(yuv420p), dst: withAlpha(deep(yuv420p, 10))}, {src: yuv422p, dst: withAlpha(yuv422p)},
	{src: withAlpha(deep(yuv444p, 12)), dst: withAlpha(yuv444p)}, {src: withAlpha(yuv444p), dst: deep(yuv444p, 10)},
	{nv12, p010, true, kernel.BGRX}, {deep(yuv444p, 10), yuv444p, true, kernel.XRGB},
	{deep(yuv420p, 10), withAlpha(yuv420p), true, kernel.X2BGR10}, {yuv420p, yuv420p, true, kernel.RGB565},
}

// scene runs the stages in one pass and one by one, and requires the same samples.
func (c chain) scene(s *stage, z size) {
	src := s.randomPicture(z, c.src)
	fused := kernel.Point{Src: src.Image}
	if c.fromRGB {
		src = s.outputPicture(z, c.src)
		fused.Src.Y = s.random(s.plane(z.width, z.height, c.packing.PixelBytes())).view()
		fused.FromRGB = kernel.NewWeights(c.packing, kernel.BT709, false, c.src.Depth)
		s.run(kernel.Convert{Src: fused.Src.Y, Dst: src.Image, Weights: fused.FromRGB})
	}
	middle := kernel.Layout{Depth: 8, ChromaShiftX: c.src.ChromaShiftX, ChromaShiftY: c.src.ChromaShiftY, Alpha: c.src.Alpha}
	fused.Stages = slices.Concat([]kernel.Stage{kernel.Recolor(limited709, full601, c.src, middle)}, s.equalizing(),
		[]kernel.Stage{kernel.Recolor(full601, limited709, middle, c.dst)})
	for i, l := range []kernel.Layout{middle, middle, middle, middle, c.dst} {
		src = s.point(kernel.Point{Src: src.Image, Stages: fused.Stages[i : i+1]}, l)
	}
	got := s.point(fused, c.dst)
	for i, want := range src.components() {
		require.True(s.t, slices.Equal(want.samples(), got.components()[i].samples()), "%s, %v: component %d", s.variant.name(), z, i)
	}
	if c.dst.Alpha {
		require.True(s.t, slices.Equal(src.a.samples(), got.a.samples()), "%s, %v: alpha", s.variant.name(), z)
	}
}

func TestPointStagesGiveTheSameBytesFusedAndApart(t *testing.T) {
	variants := allVariants(t)
	for _, c := range chains {
		t.Run(fmt.Sprintf("%s/to/%s/rgb=%v", layoutName(c.src), layoutName(c.dst), c.fromRGB), func(t *testing.T) {
			compareAt(t, variants, c.scene, variant.geometries, size{1, 1}, size{33, 3}, size{130, 4}, size{1061, 3})
		})
	}
}
