package harness_test

import (
	"fmt"

	"github.com/gofilter/gofilter/internal/kernel"
)

var (
	yuv420p = kernel.Layout{Depth: 8, ChromaShiftX: 1, ChromaShiftY: 1}
	yuv422p = kernel.Layout{Depth: 8, ChromaShiftX: 1}
	yuv444p = kernel.Layout{Depth: 8}
	nv12    = interleaved(yuv420p)
	p010    = topAligned(deep(nv12, 10))
)

func deep(l kernel.Layout, depth int) kernel.Layout {
	l.Depth = depth
	return l
}

func interleaved(l kernel.Layout) kernel.Layout {
	l.Interleaved = true
	return l
}

func topAligned(l kernel.Layout) kernel.Layout {
	l.TopAligned = true
	return l
}

func withAlpha(l kernel.Layout) kernel.Layout {
	l.Alpha = true
	return l
}

func layoutName(l kernel.Layout) string {
	name := fmt.Sprintf("%sp%d", []string{"444", "422", "420"}[l.ChromaShiftX+l.ChromaShiftY], l.Depth)
	if l.Interleaved {
		name += "-interleaved"
	}
	if l.TopAligned {
		name += "-top"
	}
	if l.Alpha {
		name += "-alpha"
	}
	return name
}

type size struct{ width, height int }

// picture is a kernel.Image whose samples a test can reach.
type picture struct {
	kernel.Image
	y, u, v, a *plane
}

func (s *stage) picture(z size, l kernel.Layout) picture {
	p := picture{Image: kernel.Image{Width: z.width, Height: z.height, Layout: l}}
	p.y = s.plane(z.width, z.height, l.SampleBytes())
	if l.Interleaved {
		p.u = s.plane(2*p.ChromaWidth(), p.ChromaHeight(), l.SampleBytes())
	} else {
		p.u = s.plane(p.ChromaWidth(), p.ChromaHeight(), l.SampleBytes())
		p.v = s.plane(p.ChromaWidth(), p.ChromaHeight(), l.SampleBytes())
	}
	if l.Alpha {
		p.a = s.plane(z.width, z.height, l.SampleBytes())
	}
	p.Y, p.U, p.V, p.A = p.y.view(), p.u.view(), p.v.view(), p.a.view()
	return p
}

// outputPicture is a picture whose luma and chroma a kernel may write.
func (s *stage) outputPicture(z size, l kernel.Layout) picture {
	p := s.picture(z, l)
	for _, each := range p.colorPlanes() {
		each.asOutput()
	}
	return p
}

func (s *stage) randomPicture(z size, l kernel.Layout) picture {
	p := s.picture(z, l)
	for _, each := range p.colorPlanes() {
		s.random(each)
		if l.Depth%8 != 0 {
			each.fill(func(x, y int) int { return each.at(x, y) & p.max() << p.padding() })
		}
	}
	if l.Alpha {
		s.randomMatte(p.a, p.max())
	}
	return p
}

// randomMatte fills a plane with transparent, opaque and random stretches, long and short.
func (s *stage) randomMatte(p *plane, opaque int) {
	kind, left := 0, 0
	p.fill(func(int, int) int {
		if left--; left < 0 {
			kind, left = s.content.IntN(4), s.content.IntN(1<<s.content.IntN(9))
		}
		if kind < 2 {
			return kind * opaque
		}
		return s.content.IntN(opaque + 1)
	})
}

func (p picture) colorPlanes() []*plane {
	if p.Interleaved {
		return []*plane{p.y, p.u}
	}
	return []*plane{p.y, p.u, p.v}
}

func (p picture) max() int { return 1<<p.Depth - 1 }

func (p picture) padding() int {
	if p.TopAligned {
		return 16 - p.Depth
	}
	return 0
}

// component is Y, U or V, addressed in its own samples whatever the layout.
type component struct {
	plane          *plane
	offset, step   int
	padding        int
	width, height  int
	shiftX, shiftY int
}

func (p picture) components() [3]component {
	y := component{plane: p.y, step: 1, padding: p.padding(), width: p.Width, height: p.Height}
	u := component{p.u, 0, 1, p.padding(), p.ChromaWidth(), p.ChromaHeight(), p.ChromaShiftX, p.ChromaShiftY}
	v := u
	if p.Interleaved {
		u.step, v.step, v.offset = 2, 2, 1
	} else {
		v.plane = p.v
	}
	return [3]component{y, u, v}
}

// at returns -1, which no test expects, for a sample with a bit set in its padding.
func (c component) at(x, y int) int {
	stored := c.plane.at(x*c.step+c.offset, y)
	if stored>>c.padding<<c.padding != stored {
		return -1
	}
	return stored >> c.padding
}

func (c component) fill(sample func(x, y int) int) {
	for y := range c.height {
		for x := range c.width {
			c.plane.set(x*c.step+c.offset, y, sample(x, y)<<c.padding)
		}
	}
}

func (c component) samples() []int { return tabulate(c.width, c.height, c.at) }

func (p *plane) samples() []int { return tabulate(p.width, p.height, p.at) }

func tabulate[T any](width, height int, value func(x, y int) T) []T {
	values := make([]T, 0, width*height)
	for y := range height {
		for x := range width {
			values = append(values, value(x, y))
		}
	}
	return values
}
