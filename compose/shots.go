package compose

import (
	"image"
	"image/color"
	"math"
	"slices"
	"time"
)

// view is a scene at one moment. It is read-only.
type view struct {
	background color.NRGBA
	layers     []layer
	// share is how much it shows over the views before it.
	share float64
}

// layer is a Layer whose settings can be blended.
type layer struct {
	identity identity
	// sources has the content, and then its fallbacks.
	sources []source
	box     box
	// cover and stretch are the shares of those fits.
	opacity, cover, stretch float64
}

// identity finds a layer again in another scene.
type identity struct {
	name       string
	content    Content
	occurrence int
}

type box struct{ left, top, width, height float64 }

func boxOf(r image.Rectangle) box {
	return box{float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy())}
}

// pixels rounds the edges to the chroma grid.
func (b box) pixels() image.Rectangle {
	return image.Rect(even(b.left), even(b.top), even(b.left+b.width), even(b.top+b.height))
}

func even(x float64) int { return 2 * int(math.Floor(float64(x/2)+0.5)) }

func between(from, to, share float64) float64 { return from + float64((to-from)*share) }

// place returns where the whole of a picture lies. Its shape is its width over its height.
func (l layer) place(shape float64, fills bool) image.Rectangle {
	const largest = 1 << 15 // a sliver that is to cover a rectangle is distorted rather than scaled without bound
	window := l.box.pixels()
	width, height := float64(window.Dx()), float64(window.Dy())
	if !fills {
		fitted := between(min(width, height*shape), max(width, height*shape), l.cover)
		width, height = between(fitted, width, l.stretch), between(fitted/shape, height, l.stretch)
	}
	size := image.Pt(min(max(even(width), 2), largest), min(max(even(height), 2), largest))
	spare := window.Size().Sub(size)
	corner := window.Min.Add(image.Pt(spare.X/2&^1, spare.Y/2&^1))
	return image.Rectangle{Min: corner, Max: corner.Add(size)}
}

// shot is a scene that may be moving to another, and may be fading in over earlier shots.
type shot struct {
	from, to   view
	move, fade span
}

type span struct{ start, length time.Duration }

func (s span) shareAt(t time.Duration) float64 {
	if s.length == 0 {
		return 1
	}
	return min(float64(t-s.start)/float64(s.length), 1)
}

// shots lists those that can be seen, the oldest first.
type shots []shot

// Changes that follow each other faster than they end are cut short beyond these.
const maxShots, maxLeaving = 4, 32

// change begins a transition from what the frame at a time has shown.
func (s *shots) change(next view, how Transition, at time.Duration) {
	if len(*s) == 0 {
		*s = shots{{}}
	}
	switch last := &(*s)[len(*s)-1]; {
	case how.length == 0:
		*s = shots{{to: next}}
	case how.fades:
		*s = append(slices.Delete(*s, 0, max(len(*s)+1-maxShots, 0)), shot{to: next, fade: span{at, how.length}})
	default:
		last.from, last.to, last.move = last.at(at), next, span{at, how.length}
	}
}

// at returns what a frame shows, and forgets the shots that are hidden from then on.
func (s *shots) at(t time.Duration) (views []view) {
	for i := len(*s) - 1; i >= 0; i-- {
		if (*s)[i].fade.shareAt(t) == 1 {
			*s = slices.Delete(*s, 0, i)
			break
		}
	}
	for i := range *s {
		views = append(views, (*s)[i].at(t))
	}
	if len(views) == 0 {
		return []view{{}}
	}
	return views
}

func (s *shot) at(t time.Duration) view {
	v := s.to
	if x := s.move.shareAt(t); x < 1 {
		v = blend(s.from, s.to, float64(x*x)*(3-float64(2*x))) // which starts and ends gently
	} else {
		s.from = view{}
	}
	v.share = s.fade.shareAt(t)
	return v
}

func blend(from, to view, share float64) (v view) {
	channel := func(a, b uint8) uint8 { return uint8(math.Round(between(float64(a), float64(b), share))) }
	a, b := from.background, to.background
	v.background = color.NRGBA{R: channel(a.R, b.R), G: channel(a.G, b.G), B: channel(a.B, b.B)}
	find := func(layers []layer, l layer) int {
		return slices.IndexFunc(layers, func(other layer) bool { return other.identity == l.identity })
	}
	for _, l := range to.layers {
		old := l
		if i := find(from.layers, l); i >= 0 {
			old = from.layers[i]
		} else {
			old.opacity = 0
		}
		v.layers = append(v.layers, l.reachedFrom(old, share))
	}
	// One that is leaving stays on top of the layer that it lay on.
	place := 0
	for _, l := range from.layers {
		if i := find(v.layers, l); i >= 0 {
			place = i + 1
		} else if l.opacity *= 1 - share; l.opacity > 0 && len(v.layers) < len(to.layers)+maxLeaving {
			v.layers, place = slices.Insert(v.layers, place, l), place+1
		}
	}
	return v
}

func (l layer) reachedFrom(old layer, share float64) layer {
	a, b := old.box, l.box
	l.box = box{between(a.left, b.left, share), between(a.top, b.top, share), between(a.width, b.width, share), between(a.height, b.height, share)}
	l.opacity, l.cover, l.stretch = between(old.opacity, l.opacity, share), between(old.cover, l.cover, share), between(old.stretch, l.stretch, share)
	return l
}
