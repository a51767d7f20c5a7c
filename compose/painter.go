package compose

import (
	"cmp"
	"context"
	"image"
	"image/color"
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

// memory is where scenes are drawn. VAAPI runs no kernel.
func (c *Config) memory() frame.Memory {
	if c.Device.Memory() == frame.VAAPI {
		return frame.Host
	}
	return c.Device.Memory()
}

func newPainter(config *Config) (p *painter, err error) {
	p = &painter{config: config, format: frame.Format{
		Width: config.Width, Height: config.Height, Pixel: frame.YUV420P, Memory: config.memory(),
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
	shown := make([][]shownLayer, len(views))
	for i, v := range views {
		strokes = append(strokes, stroke{background: v.background, opacity: v.share})
		for _, l := range v.layers {
			if s, isShown := p.resolve(ctx, l, number); isShown {
				shown[i], strokes = append(shown[i], s), append(strokes, s.stroke)
			}
		}
	}
	if slices.Equal(strokes, p.strokes) {
		return nil
	}
	p.last.Release()
	p.last, p.strokes = nil, nil
	for i, v := range views {
		picture, err := p.draw(v.background, shown[i], len(views) == 1)
		if err == nil {
			err = p.fadeIn(picture, v.share)
		}
		if err != nil {
			return err
		}
	}
	p.strokes = strokes
	return nil
}

// shownLayer is a layer with the picture that it has for one frame.
type shownLayer struct {
	stroke
	feed *feed
	// sprite is nil if the picture needs no scaling.
	sprite *sprite
}

func (p *painter) resolve(ctx context.Context, l layer, number int64) (shown shownLayer, isShown bool) {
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
		shown = shownLayer{stroke: stroke{version: f.version, whole: whole, window: window, opacity: l.opacity}, feed: f}
		if key := (spriteKey{f, format, whole.Size(), window.Sub(whole.Min)}); key.size != image.Pt(format.Width, format.Height) {
			shown.sprite, _ = p.sprites.get(key, func() *sprite { return &sprite{spriteKey: key} })
		}
		return shown, true
	}
	return shown, false
}

// draw returns the picture of one view. If that is final, a layer that nothing lies on is scaled straight into it, and
// is copied from there for as long as it does not change.
func (p *painter) draw(background color.NRGBA, layers []shownLayer, isFinal bool) (*frame.Frame, error) {
	pieces := make([]ops.Piece, len(layers))
	for i, l := range layers {
		piece, s := &pieces[i], l.sprite
		*piece = ops.Piece{Picture: l.feed.picture, Window: l.window, Corner: l.window.Min.Sub(l.whole.Min), Opacity: l.opacity}
		if s == nil {
			continue
		}
		if s.version != l.version {
			if err := s.open(p); err != nil {
				return nil, err
			}
			p.scaled++
			if isFinal && piece.IsOpaque() && !slices.ContainsFunc(layers[i+1:], func(over shownLayer) bool { return over.window.Overlaps(l.window) }) {
				piece.Scale = s.scale
				continue
			}
			scaled, err := s.scale.Apply(piece.Picture, piece.Corner)
			if err != nil {
				return nil, err
			}
			s.keep(scaled, image.Point{}, l.version)
		}
		piece.Picture, piece.Corner = s.picture, s.corner
	}
	picture, err := p.collage.Apply(background, pieces)
	for i, l := range layers {
		if err == nil && pieces[i].Scale != nil {
			l.sprite.keep(picture.Ref(), l.window.Min, l.version)
		}
	}
	return picture, err
}

// fadeIn takes over the picture of a view, and mixes it with those of the views before.
func (p *painter) fadeIn(picture *frame.Frame, share float64) error {
	if p.last == nil {
		p.last = picture
		return nil
	}
	defer picture.Release()
	mix := kernel.Mix{Weights: [2]float32{float32(1 - share), float32(share)}}
	mixed, err := p.dissolve.Fade(p.last, picture, [3]kernel.Mix{mix, mix, mix}, p.format.Memory == frame.Host)
	p.last.Release()
	p.last = mixed
	return err
}

func (p *painter) close() {
	p.scope.Run(p.feeds.sweep)
	p.sprites.sweep()
	p.last.Release()
	p.collage.Close()
	p.dissolve.Close()
	p.scope.Close()
}
