package ops

import (
	"errors"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// AlphaScale is a Scale in which each pixel counts only as much as it shows, so that the colours of transparent ones
// leave no fringe. Opaque and wholly transparent parts get the bytes of a Scale.
type AlphaScale struct {
	*Scale
	// groups lists the planes that are weighed together. Those that are only copied need no weights.
	groups  []planeGroup
	scratch uintptr
}

// planeGroup is some planes of one shape, and the job that scales their weighted colours.
type planeGroup struct {
	planes []int
	job    kernel.Scale
}

// NewAlphaScale opens a scale. Unless both formats have alpha, it weighs nothing.
func NewAlphaScale(device *hwctx.Device, in, out frame.Format, method kernel.Method, fields bool) (*AlphaScale, error) {
	scale, err := NewScale(device, in, out, method, fields)
	if err != nil {
		return nil, err
	}
	return weighing(scale)
}

// weighing takes over a scale.
func weighing(scale *Scale) (*AlphaScale, error) {
	s := &AlphaScale{Scale: scale}
	if !s.out.Pixel.HasAlpha() {
		return s, nil
	}
	size := 0
	for _, planes := range [][]int{{0}, {1, 2}} {
		first := planes[0]
		if first >= len(s.jobs) || s.jobs[first].Components == 0 {
			continue
		}
		job, err := s.weightedJob(first)
		if err != nil {
			return opened(s, err)
		}
		s.groups = append(s.groups, planeGroup{planes, job})
		size = max(size, s.reweigh(planeGroup{planes, job}).ScratchBytes())
	}
	if size == 0 {
		return s, nil
	}
	buffer, err := s.own(s.backend.NewBuffer(size))
	if err == nil {
		s.scratch, err = buffer.Address(), s.backend.Compile(kernel.WeighPTX)
	}
	return opened(s, err)
}

// weightedJob has no negative weights for subsampled chroma. That is shown with the alpha of its block, which may be
// visible where negative weights would cancel all the others.
func (s *AlphaScale) weightedJob(index int) (kernel.Scale, error) {
	job, from, to := s.jobs[index], s.sources[index], s.shapes[index]
	if from.shift.X == 0 && to.shift.X == 0 {
		return job, nil
	}
	across, down := s.axes(from, to)
	job.Across, job.Down = kernel.NewPositiveFilter(across, s.method), kernel.NewPositiveFilter(down, s.method)
	err := errors.Join(s.install(&job.Across), s.install(&job.Down))
	return job, err
}

// colorsOf describes some planes of one shape, without their addresses.
func colorsOf(format frame.Format, shape planeShape, planes int) kernel.Colors {
	size := shape.part(kernel.Plane{}, boundsOf(format))
	return kernel.Colors{
		Planes: make([]kernel.Plane, planes), Width: size.Width, Height: size.Height,
		Layout: kernel.Layout{Depth: shape.samples.Depth, ChromaShiftX: shape.shift.X, ChromaShiftY: shape.shift.Y},
		Packed: format.Pixel.IsRGB(), AlphaFirst: format.Pixel == frame.ARGB || format.Pixel == frame.ABGR,
	}
}

// Apply scales one picture.
func (s *AlphaScale) Apply(source *frame.Frame) (*frame.Frame, error) {
	result, err := s.Scale.Apply(source)
	if err != nil {
		return nil, err
	}
	for _, group := range s.groups {
		if err := s.correct(result, source, group); err != nil {
			result.Release()
			return nil, err
		}
	}
	return result, nil
}

// reweigh returns a job that lacks the addresses of the pictures.
func (s *AlphaScale) reweigh(group planeGroup) kernel.Reweigh {
	first, count := group.planes[0], len(group.planes)
	group.job.Corner = s.shapes[first].corner(s.corner)
	return kernel.Reweigh{
		Src: colorsOf(s.in, s.sources[first], count), Dst: colorsOf(s.out, s.shapes[first], count), Scale: group.job, Scratch: s.scratch,
	}
}

func (s *AlphaScale) correct(result, source *frame.Frame, group planeGroup) error {
	reweigh := s.reweigh(group)
	for i, index := range group.planes {
		reweigh.Src.Planes[i], reweigh.Dst.Planes[i] = planeOf(source, index), planeOf(result, index)
	}
	if !reweigh.Src.Packed {
		reweigh.Alpha = s.sources[alphaPlane].whole(source, alphaPlane)
	}
	for _, job := range reweigh.Jobs() {
		if err := s.run(job); err != nil {
			return err
		}
	}
	return nil
}
