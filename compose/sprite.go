package compose

import (
	"cmp"
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
)

// sprite is the part of a feed's picture that a layer shows, at the size at which it does.
type sprite struct {
	spriteKey
	scale *ops.ScaleCrop
	// picture has it from corner on, for one version of the feed's.
	picture *frame.Frame
	corner  image.Point
	version uint64
}

// spriteKey has no position, so a layer that only slides is not scaled again.
type spriteKey struct {
	feed   *feed
	format frame.Format
	size   image.Point
	part   image.Rectangle
}

func (s *sprite) open(p *painter) (err error) {
	if s.scale != nil {
		return nil
	}
	in := s.format
	in.Siting = cmp.Or(in.Siting, p.format.Siting)
	out := in
	out.Width, out.Height, out.Siting = s.part.Dx(), s.part.Dy(), p.format.Siting
	s.scale, err = ops.NewScaleCrop(p.config.Device, in, out, ops.Scaling{Size: s.size, Method: kernel.Bicubic, ByAlpha: true})
	return err
}

// keep takes over a picture.
func (s *sprite) keep(picture *frame.Frame, corner image.Point, version uint64) {
	s.picture.Release()
	s.picture, s.corner, s.version = picture, corner, version
}

func (s *sprite) close() {
	if s.picture.Release(); s.scale != nil {
		s.scale.Close()
	}
}
