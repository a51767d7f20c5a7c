package compose

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"maps"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/secret"
)

// painter makes the pictures of views. It keeps what one frame has needed for the next. It is for one goroutine.
type painter struct {
	config   *Config
	format   frame.Format
	scope    av.Scope
	collage  *ops.Collage
	dissolve *ops.Transition

	feeds   recent[feedKey, *feed]
	sprites recent[spriteKey, *sprite]
	// versions counts the pictures of all feeds, and scaled those that were resized.
	versions uint64
	scaled   int64
	// last is the latest picture, and strokes is what it shows.
	last    *frame.Frame
	strokes []stroke
}

// stroke is all that decides the pixels of a piece, or of the background of a view.
type stroke struct {
	version       uint64
	whole, window image.Rectangle
	opacity       float64
	background    color.NRGBA
}

func newPainter(config *Config) (p *painter, err error) {
	p = &painter{config: config, format: frame.Format{
		Width: config.Width, Height: config.Height, Pixel: frame.YUV420P, Memory: config.Device.Memory(),
		Matrix: frame.MatrixBT709, Range: frame.RangeLimited, Primaries: frame.PrimariesBT709, Transfer: frame.TransferBT709,
		Siting: frame.SitingLeft, Aspect: frame.Rational{Num: 1, Den: 1}, TimeBase: frame.Rational{Num: config.FrameRate.Den, Den: config.FrameRate.Num},
	}}
	if p.format.Memory != frame.Host {
		p.format.Pixel = frame.NV12 // as NVDEC gives it and NVENC takes it
	}
	if p.collage, err = ops.NewCollage(config.Device, p.format); err != nil {
		return nil, err
	}
	if p.dissolve, err = ops.NewTransition(config.Device, p.format); err != nil {
		p.collage.Close()
		return nil, err
	}
	p.scope = av.NewScope(config.Logger, secret.Known{}, nil)
	return p, nil
}

// paint returns the picture of a frame, which the caller releases.
func (p *painter) paint(ctx context.Context, views []view, number int64) (*frame.Frame, error) {
	if err := p.scope.Claim(func() error { return p.update(ctx, views, number) }); err != nil {
		return nil, err
	}
	picture := p.last.Ref()
	picture.SetPTS(number)
	picture.SetDuration(1)
	return picture, nil
}

func (p *painter) update(ctx context.Context, views []view, number int64) error {
	defer p.feeds.sweep()
	defer p.sprites.sweep()
	var strokes []stroke
	pieces := make([][]ops.Piece, len(views))
	for i, v := range views {
		strokes = append(strokes, stroke{background: v.background, opacity: v.share})
		for _, l := range v.layers {
			piece, s, err := p.pieceOf(ctx, l, number)
			if err != nil {
				return err
			}
			if piece.Picture != nil {
				pieces[i], strokes = append(pieces[i], piece), append(strokes, s)
			}
		}
	}
	if slices.Equal(strokes, p.strokes) {
		return nil
	}
	p.last.Release()
	p.last, p.strokes = nil, nil
	for i, v := range views {
		if err := p.addView(v, pieces[i]); err != nil {
			return err
		}
	}
	p.strokes = strokes
	return nil
}

func (p *painter) addView(v view, pieces []ops.Piece) error {
	picture, err := p.collage.Apply(v.background, pieces)
	if err != nil || p.last == nil {
		p.last = cmp.Or(p.last, picture)
		return err
	}
	defer picture.Release()
	mix := kernel.Mix{Weights: [2]float32{float32(1 - v.share), float32(v.share)}}
	mixed, err := p.dissolve.Fade(p.last, picture, [3]kernel.Mix{mix, mix, mix}, p.format.Memory == frame.Host)
	p.last.Release()
	p.last = mixed
	return err
}

// pieceOf returns one with no Picture if the layer shows nothing. It is borrowed until the next frame.
func (p *painter) pieceOf(ctx context.Context, l layer, number int64) (ops.Piece, stroke, error) {
	for _, s := range l.sources {
		f, isFresh := p.feeds.get(feedKey{s.input, s.image, s.description.String()}, func() *feed { return &feed{source: s} })
		if isFresh {
			f.update(ctx, p, number)
		}
		if f.picture == nil {
			continue
		}
		format := f.picture.Format()
		whole := l.place(float64(format.Width)/float64(format.Height)*cmp.Or(format.Aspect.Float(), 1), s.fills)
		window := whole.Intersect(l.box.pixels()).Intersect(image.Rect(0, 0, p.format.Width, p.format.Height))
		if window.Empty() || l.opacity == 0 {
			break
		}
		piece := ops.Piece{Picture: f.picture, Window: window, Corner: window.Min.Sub(whole.Min), Opacity: l.opacity}
		var err error
		if whole.Size() != image.Pt(format.Width, format.Height) {
			piece.Picture, err = p.scale(f, spriteKey{f, format, whole.Size(), window.Sub(whole.Min)})
			piece.Corner = image.Point{}
		}
		return piece, stroke{version: f.version, whole: whole, window: window, opacity: l.opacity}, err
	}
	return ops.Piece{}, stroke{}, nil
}

// sprite is the part of a feed's picture that a layer shows, at the size at which it does.
type sprite struct {
	scale   *ops.ScaleCrop
	picture *frame.Frame
	version uint64
}

type spriteKey struct {
	feed   *feed
	format frame.Format
	size   image.Point
	part   image.Rectangle
}

func (p *painter) scale(f *feed, key spriteKey) (_ *frame.Frame, err error) {
	s, _ := p.sprites.get(key, func() *sprite { return new(sprite) })
	if s.scale == nil {
		in := key.format
		in.Siting = cmp.Or(in.Siting, p.format.Siting)
		out := in
		out.Width, out.Height, out.Siting = key.part.Dx(), key.part.Dy(), p.format.Siting
		if s.scale, err = ops.NewScaleCrop(p.config.Device, in, out, ops.Scaling{Size: key.size, Method: kernel.Bicubic, ByAlpha: true}); err != nil {
			return nil, err
		}
	}
	if s.version != f.version {
		s.picture.Release()
		s.picture, err = s.scale.Apply(f.picture, key.part.Min)
		s.version, p.scaled = f.version, p.scaled+1
	}
	return s.picture, err
}

func (s *sprite) close() {
	if s.picture.Release(); s.scale != nil {
		s.scale.Close()
	}
}

func (p *painter) close() {
	p.scope.Run(p.feeds.sweep)
	p.sprites.sweep()
	p.last.Release()
	p.collage.Close()
	p.dissolve.Close()
	p.scope.Close()
}

// recent keeps the things that have been asked for since the last sweep but one.
type recent[Key comparable, Thing interface{ close() }] struct{ used, unused map[Key]Thing }

// get also reports whether this is the first time since the last sweep.
func (r *recent[Key, Thing]) get(key Key, create func() Thing) (thing Thing, isFresh bool) {
	if thing, found := r.used[key]; found {
		return thing, false
	}
	thing, found := r.unused[key]
	if !found {
		thing = create()
	}
	if delete(r.unused, key); r.used == nil {
		r.used = map[Key]Thing{}
	}
	r.used[key] = thing
	return thing, true
}

func (r *recent[Key, Thing]) sweep() {
	for thing := range maps.Values(r.unused) {
		thing.close()
	}
	clear(r.unused)
	r.used, r.unused = r.unused, r.used
}
