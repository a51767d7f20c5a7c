package harness_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

type repacking struct {
	from, to kernel.Layout
	grow     size
}

var repackings = []repacking{
	{nv12, yuv420p, size{}},
	{yuv420p, nv12, size{1, 1}},
	{nv12, nv12, size{}},
	{nv12, nv12, size{5, 4}},
	{withAlpha(yuv420p), yuv420p, size{1, 0}},
	{withAlpha(yuv422p), withAlpha(yuv422p), size{3, 3}},
	{p010, deep(yuv420p, 10), size{2, 3}},
	{deep(yuv420p, 10), p010, size{}},
	{p010, p010, size{1, 1}},
	{deep(nv12, 16), deep(yuv420p, 16), size{}},
	{deep(yuv444p, 10), topAligned(deep(yuv444p, 10)), size{0, 1}},
	{withAlpha(yuv444p), withAlpha(yuv444p), size{2, 0}},
	{withAlpha(deep(yuv420p, 10)), withAlpha(deep(yuv420p, 10)), size{}},
	{withAlpha(deep(yuv444p, 12)), withAlpha(deep(yuv444p, 12)), size{1, 2}},
}

func (r repacking) String() string { return layoutName(r.from) + "/to/" + layoutName(r.to) }

func (r repacking) apply(s *stage, z size) (src, dst picture) {
	src = s.randomPicture(z, r.from)
	dst = s.outputPicture(size{z.width + r.grow.width, z.height + r.grow.height}, r.to)
	if dst.Alpha {
		dst.a.asOutput()
	}
	s.run(kernel.Repack{Src: src.Image, Dst: dst.Image})
	return src, dst
}

func (r repacking) scene(s *stage, z size) { r.apply(s, z) }

func TestRepackVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, r := range repackings {
		t.Run(r.String(), func(t *testing.T) { compare(t, variants, r.scene) })
	}
	compareUHD(t, variants, repackings[0].scene)
}

func requireEdgeRepeated(t *testing.T, src, dst component, what string) {
	want := tabulate(dst.width, dst.height, func(x, y int) int {
		return src.at(min(x, src.width-1), min(y, src.height-1))
	})
	require.Equal(t, want, dst.samples(), what)
}

func TestRepackKeepsSamplesAndRepeatsEdges(t *testing.T) {
	alphaOf := func(p picture) component {
		c := p.components()[0]
		c.plane = p.a
		return c
	}
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, r := range repackings {
			for _, z := range []size{{1, 1}, {140, 6}, {171, 11}} {
				s.afresh(func(s *stage) {
					src, dst := r.apply(s, z)
					for i, got := range dst.components() {
						requireEdgeRepeated(t, src.components()[i], got, r.String())
					}
					if dst.Alpha {
						requireEdgeRepeated(t, alphaOf(src), alphaOf(dst), r.String())
					}
				})
			}
		}
	})
}

func TestRepackSkipsPlanesWithNoAddress(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		z := size{70, 5}
		src := s.randomPicture(z, p010)
		luma, chroma := s.picture(z, deep(yuv420p, 10)), s.picture(z, deep(yuv420p, 10))
		luma.y.output, luma.U, luma.V = true, kernel.Plane{}, kernel.Plane{}
		chroma.u.output, chroma.v.output, chroma.Y = true, true, kernel.Plane{}
		s.run(kernel.Repack{Src: src.Image, Dst: luma.Image})
		s.run(kernel.Repack{Src: src.Image, Dst: chroma.Image})
		for i, dst := range []picture{luma, chroma, chroma} {
			requireEdgeRepeated(t, src.components()[i], dst.components()[i], "")
		}
	})
}
