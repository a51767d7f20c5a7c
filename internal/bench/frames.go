package bench

import (
	"math"
	"math/rand/v2"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
)

// frameSet is the frames of one run of a piece of work.
type frameSet []*frame.Frame

// ring hands out sets in turn, so that each has left the cache before it is used again.
type ring struct {
	sets []frameSet
	turn int
}

func (r *ring) next() frameSet {
	r.turn++
	return r.sets[r.turn%len(r.sets)]
}

func (r *ring) release() {
	for _, set := range r.sets {
		for _, f := range set {
			f.Release()
		}
	}
}

// maxSets keeps tiny frames, which take far more memory than their pixels, from exhausting it.
const maxSets = 2048

func newHostRing(w work, options Options) (*ring, error) {
	r := &ring{sets: make([]frameSet, min(int(float64(options.RotatedMiB<<20)/w.bytes(options))+1, maxSets))}
	for i := range r.sets {
		for place, pixel := range w.formats {
			f, err := frame.New(frame.Format{
				Media: frame.Video, Width: options.Width, Height: options.Height, Pixel: pixel,
				TimeBase: frame.Rational{Num: 1, Den: 30},
			})
			if err != nil {
				r.release()
				return nil, err
			}
			r.sets[i] = append(r.sets[i], f)
			if i == 0 {
				paint(f)
			} else {
				copyPixels(f, r.sets[0][place])
			}
		}
		if i == 0 && w.paint != nil {
			if err := w.paint(r.sets[0]); err != nil {
				r.release()
				return nil, err
			}
		}
	}
	return r, nil
}

func (w work) bytes(options Options) float64 {
	return w.bytesPerPixel * float64(options.Width*options.Height)
}

func copyPixels(dst, src *frame.Frame) {
	for i := range src.Planes() {
		to, from := dst.Plane(i), src.Plane(i)
		for y := range from.Rows {
			copy(to.Row(y), from.Row(y))
		}
	}
}

// paint fills a frame with noise. One with alpha becomes a noisy subject, which covers about a third of
// it and has a soft edge, before a screen of the key's colour.
func paint(f *frame.Frame) {
	noise := rand.NewChaCha8([32]byte{})
	for i := range f.Planes() {
		plane := f.Plane(i)
		for y := range plane.Rows {
			row := plane.Row(y)
			_, _ = noise.Read(row)
			if f.Format().Pixel == "yuva420p" && i > 0 {
				paintScreen(row, i, (float64(y)+0.5)/float64(plane.Rows))
			}
		}
	}
}

func paintScreen(row []byte, plane int, y float64) {
	for x, noise := range row {
		radius := math.Hypot((float64(x)+0.5)/float64(len(row))-0.5, y-0.5)
		cover := min(max((0.33-radius)/0.01, 0), 1)
		screen := [...]float64{1: float64(screenKey.U), 2: float64(screenKey.V), 3: 0}[plane]
		if plane == 3 {
			row[x] = byte(255 * cover)
		} else {
			row[x] = byte(screen + (140-screen)*cover + float64(noise%8))
		}
	}
}

func planeOf(f *frame.Frame, index int) kernel.Plane {
	plane := f.Plane(index)
	return kernel.Plane{Address: plane.Address, Stride: plane.Stride}
}

func imageOf(f *frame.Frame) kernel.Image {
	format := f.Format()
	pixel := av.FindPixelFormat(string(format.Pixel)).Descriptor()
	luma, u, v := pixel.Components[0], pixel.Components[1], pixel.Components[2]
	image := kernel.Image{
		Width: format.Width, Height: format.Height,
		Layout: kernel.Layout{
			Depth: luma.Depth, ChromaShiftX: pixel.ChromaShiftX, ChromaShiftY: pixel.ChromaShiftY,
			Interleaved: u.Plane == v.Plane, TopAligned: luma.Shift > 0, Alpha: pixel.Alpha,
		},
		Y: planeOf(f, luma.Plane), U: planeOf(f, u.Plane), V: planeOf(f, v.Plane),
	}
	if pixel.Alpha {
		image.A = planeOf(f, pixel.Components[3].Plane)
	}
	return image
}
