package ops

import (
	"errors"
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// sitingOf says where a chroma sample lies between the first and the last pixel that it spans. An unknown
// siting is the centre, as it is in libswscale.
func sitingOf(siting frame.Siting) (across, down float64) {
	switch siting {
	case frame.SitingLeft:
		return 0, 0.5
	case "topleft":
		return 0, 0
	case "top":
		return 0.5, 0
	case "bottomleft":
		return 0, 1
	case "bottom":
		return 0.5, 1
	default:
		return 0.5, 0.5
	}
}

func (s planeShape) lines(format frame.Format) (across, down kernel.Line) {
	x, y := sitingOf(format.Siting)
	return kernel.Line{Pixels: format.Width, Shift: s.shift.X, Siting: x}, kernel.Line{Pixels: format.Height, Shift: s.shift.Y, Siting: y}
}

// CanScale reports whether Scale leads from one format to the other. It can change the subsampling of
// YUV and drop its alpha.
func CanScale(from, to frame.PixelFormat) bool {
	in, _ := layoutOf(from)
	out, isYUV := layoutOf(to)
	in.ChromaShiftX, in.ChromaShiftY, in.Alpha = out.ChromaShiftX, out.ChromaShiftY, in.Alpha && out.Alpha
	return CanReshape(from) && (from == to || isYUV && in == out)
}

// Resampled returns the planar YUV that has the depth of one format and the subsampling of another, with
// alpha if both have it.
func Resampled(from, to frame.PixelFormat) (frame.PixelFormat, bool) {
	in, knownIn := layoutOf(from)
	out, knownOut := layoutOf(to)
	if !knownIn || !knownOut {
		return "", false
	}
	out.Depth, out.Alpha = in.Depth, in.Alpha && out.Alpha
	return planarOf(out)
}

// Scale resamples pictures to another size or subsampling, from the siting of one format to the other's.
type Scale struct {
	reshaping
	sources []planeShape
	method  kernel.Method
	fields  bool
	// whole is the scaled picture, of which the result is the part from corner on.
	whole  frame.Format
	corner image.Point
	// jobs lack their planes. A plane that is only copied has no Components.
	jobs []kernel.Scale
}

// NewScale opens a scale. With fields, it keeps the even and the odd rows apart.
func NewScale(device *hwctx.Device, in, out frame.Format, method kernel.Method, fields bool) (*Scale, error) {
	return newScale(device, in, out, out, method, fields)
}

func newScale(device *hwctx.Device, in, whole, out frame.Format, method kernel.Method, fields bool) (*Scale, error) {
	base, err := newReshaping(device, in, out, CanScale(in.Pixel, out.Pixel), "scale")
	if err != nil {
		return nil, err
	}
	s := &Scale{reshaping: base, sources: shapesOf(in.Pixel), method: methodFor(method, in, whole), fields: fields, whole: whole}
	return opened(s, s.prepare())
}

func (s *Scale) prepare() (err error) {
	if err = s.backend.Compile(kernel.ScalePTX); err != nil {
		return err
	}
	known := map[[2]planeShape]kernel.Scale{} // planes of one shape share their tables
	for index, to := range s.shapes {
		pair := [2]planeShape{s.sources[index], to}
		if _, found := known[pair]; !found {
			if known[pair], err = s.newJob(s.sources[index], to); err != nil {
				return err
			}
		}
		s.jobs = append(s.jobs, known[pair])
	}
	return nil
}

func (s *Scale) axes(from, to planeShape) (across, down kernel.Axis) {
	inAcross, inDown := from.lines(s.in)
	outAcross, outDown := to.lines(s.whole)
	across, down = kernel.AxisBetween(inAcross, outAcross), kernel.AxisBetween(inDown, outDown)
	down.Fields = s.fields
	if s.method == kernel.FastBilinear {
		return fastAxes(across, down, s.in, s.whole)
	}
	return across, down
}

func (s *Scale) newJob(from, to planeShape) (job kernel.Scale, err error) {
	across, down := s.axes(from, to)
	if across.IsIdentity() && down.IsIdentity() {
		return job, nil
	}
	job = kernel.Scale{
		Components: to.components, Layout: to.samples,
		Across: kernel.NewFilter(across, s.method), Down: kernel.NewFilter(down, s.method),
	}
	return job, errors.Join(s.install(&job.Across), s.install(&job.Down))
}

// install puts a filter's table where the kernels can read it.
func (s *Scale) install(filter *kernel.Filter) error {
	if s.out.Memory != frame.Host {
		*filter = filter.ForGPU()
	}
	table, err := s.own(s.backend.NewBuffer(len(filter.Table)))
	if err != nil {
		return err
	}
	filter.Address = table.Address()
	return table.Write(filter.Table)
}

// Apply scales one picture.
func (s *Scale) Apply(source *frame.Frame) (*frame.Frame, error) {
	return s.eachPlane(source, func(index int, dst kernel.Raster) kernel.DeviceJob { return s.planeJob(source, index, dst) })
}

// planeJob returns the job that scales one plane of a picture.
func (s *Scale) planeJob(source *frame.Frame, index int, dst kernel.Raster) kernel.DeviceJob {
	job, shape := s.jobs[index], s.sources[index]
	if job.Components == 0 {
		part := shape.part(planeOf(source, index), boundsOf(s.out).Add(s.corner))
		return kernel.Place{Src: part, Dst: dst, PixelBytes: shape.pixelBytes()}
	}
	job.Src, job.Dst, job.Corner = shape.whole(source, index), dst, s.shapes[index].corner(s.corner)
	return job
}
