// Package bands lets a step rewrite only the bands of its result that have changed.
//
// An encoder keeps the pictures that it was given, so a step cannot just update its last result. A
// Ring remembers what each of several results holds, and reuses one only when nobody else holds it.
package bands

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// NVENC holds up to this many pictures. Beyond it, the ring forgets the oldest.
const maxSurfaces = 32

// Span is the rows from From up to, but not including, To.
type Span struct{ From, To int }

// Surface is a picture, and the bands that it was last made from.
type Surface struct {
	Picture *frame.Frame
	Bands   frame.Bands
}

// Differing returns the rows in which the surface does not show a picture with the given bands.
func (s *Surface) Differing(bands frame.Bands) []Span {
	height := s.Picture.Format().Height
	if len(bands.Versions) == 0 || bands.Rows != s.Bands.Rows || len(bands.Versions) != len(s.Bands.Versions) {
		return []Span{{0, height}}
	}
	var spans []Span
	for band, version := range bands.Versions {
		if version == s.Bands.Versions[band] {
			continue
		}
		span := Span{band * bands.Rows, min((band+1)*bands.Rows, height)}
		if last := len(spans) - 1; last >= 0 && spans[last].To == span.From {
			spans[last].To = span.To
		} else {
			spans = append(spans, span)
		}
	}
	return spans
}

// Ring makes the results of one step. The zero Ring is empty, and is for one goroutine at a time.
type Ring struct {
	surfaces []*Surface // from the oldest
}

// Pool allocates pictures of one format.
type Pool interface {
	Get() (*frame.Frame, error)
}

// Write brings target up to date. latest is the ring's last result, or nil, and may be target itself.
type Write func(target, latest *Surface) error

// Make returns a new reference to a result for source, which has source's properties and the given bands.
// With no bands, source may be nil.
func (r *Ring) Make(pool Pool, source *frame.Frame, bands frame.Bands, write Write) (*frame.Frame, error) {
	if bands.Rows < 1 || len(bands.Versions) != (source.Format().Height-1)/bands.Rows+1 {
		return makeWhole(pool, source, bands, write)
	}
	latest := r.latest()
	if latest != nil && len(latest.Differing(bands)) == 0 {
		return finish(latest.Picture.Ref(), source, bands)
	}
	return r.Update(pool, source, func(target *Surface) (frame.Bands, error) { return bands, write(target, latest) })
}

// Update is Make for a step that finds the bands while it writes.
func (r *Ring) Update(pool Pool, source *frame.Frame, write func(target *Surface) (frame.Bands, error)) (*frame.Frame, error) {
	target, err := r.take(pool)
	if err != nil {
		return nil, err
	}
	if target.Bands, err = write(target); err != nil {
		target.Picture.Release()
		return nil, err
	}
	r.keep(target)
	return finish(target.Picture.Ref(), source, target.Bands)
}

// makeWhole keeps no reference, so that the result's next owner may write to it.
func makeWhole(pool Pool, source *frame.Frame, bands frame.Bands, write Write) (*frame.Frame, error) {
	picture, err := pool.Get()
	if err != nil {
		return nil, err
	}
	if err := write(&Surface{Picture: picture}, nil); err != nil {
		picture.Release()
		return nil, err
	}
	return finish(picture, source, bands)
}

func finish(result, source *frame.Frame, bands frame.Bands) (*frame.Frame, error) {
	if source == nil {
		return result, nil
	}
	if err := result.CopyProperties(source); err != nil {
		result.Release()
		return nil, err
	}
	result.SetBands(bands)
	return result, nil
}

func (r *Ring) latest() *Surface {
	if len(r.surfaces) == 0 {
		return nil
	}
	return r.surfaces[len(r.surfaces)-1]
}

// take removes the newest surface that nobody else holds, or allocates one.
func (r *Ring) take(pool Pool) (*Surface, error) {
	for i, surface := range slices.Backward(r.surfaces) {
		if av.FrameAt(surface.Picture.AVFrame()).IsWritable() {
			r.surfaces = slices.Delete(r.surfaces, i, i+1)
			return surface, nil
		}
	}
	picture, err := pool.Get()
	if err != nil {
		return nil, err
	}
	return &Surface{Picture: picture}, nil
}

func (r *Ring) keep(surface *Surface) {
	if len(r.surfaces) == maxSurfaces {
		r.surfaces[0].Picture.Release()
		r.surfaces = slices.Delete(r.surfaces, 0, 1)
	}
	r.surfaces = append(r.surfaces, surface)
}

// Close releases the ring's references.
func (r *Ring) Close() {
	for _, surface := range r.surfaces {
		surface.Picture.Release()
	}
	r.surfaces = nil
}
