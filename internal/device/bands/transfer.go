package bands

import "github.com/gofilter/gofilter/frame"

// Part is some rows of one plane, which one call copies.
type Part struct{ Plane, FirstRow, Rows, RowBytes int }

// PartsOf returns the rows of each plane that the spans of luma rows touch.
func PartsOf(picture *frame.Frame, spans ...Span) []Part {
	var parts []Part
	for index := range picture.Planes() {
		plane, shift := picture.Plane(index), 0
		if plane.Rows < picture.Format().Height {
			_, shift = picture.Format().Pixel.ChromaShift()
		}
		for _, span := range spans {
			first, end := span.From>>shift, -(-span.To >> shift)
			parts = append(parts, Part{index, first, end - first, plane.RowBytes})
		}
	}
	return parts
}

// In returns the address of the part's first row in a picture, and the stride there.
func (p Part) In(picture *frame.Frame) (address uintptr, stride int) {
	plane := picture.Plane(p.Plane)
	return plane.Address + uintptr(p.FirstRow*plane.Stride), plane.Stride
}

// Copier moves parts of pictures for one of a GPU's transfers.
type Copier interface {
	// Copy queues a copy from the GPU, to either memory.
	Copy(to, from *frame.Frame, parts []Part) error
	// Upload queues a copy from the host, and is done with from when it returns.
	Upload(to, from *frame.Frame, parts []Part) error
	Wait() error
}

// Transfer returns a copy of source in the other memory. An upload moves only the bands that have changed.
func (r *Ring) Transfer(copier Copier, results Pool, source *frame.Frame) (*frame.Frame, error) {
	return r.Make(results, source, source.Bands(), func(target, latest *Surface) error {
		if source.Format().Memory != frame.Host {
			err := copier.Copy(target.Picture, source, PartsOf(source, Span{To: source.Format().Height}))
			// After a failure, the planes before it are still being written.
			if waited := copier.Wait(); err == nil {
				err = waited
			}
			return err
		}
		if latest == nil {
			return copier.Upload(target.Picture, source, PartsOf(source, target.Differing(source.Bands())...))
		}
		// The latest result is much cheaper to copy from than the host.
		if err := copier.Copy(target.Picture, latest.Picture, PartsOf(source, target.Differing(latest.Bands)...)); err != nil {
			return err
		}
		return copier.Upload(target.Picture, source, PartsOf(source, latest.Differing(source.Bands())...))
	})
}
