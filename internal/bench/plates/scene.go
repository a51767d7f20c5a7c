package plates

import (
	"image"
	"math"
)

// A scene is people in front of a backdrop, which they shade and which lights them.
type scene struct {
	style
	backdrop *layer
	// Sheer parts are behind the others. They cast no shadow, and take no light from the screen.
	parts, sheer []part
	// drift is the brightness of the screen's lamps.
	drift  swing
	shadow shadow
	spill  spill
	// picture, if there is one, takes the place of the people's colours, and their matte is feathered so far.
	picture material
	feather int
}

type shadow struct {
	offset image.Point
	// depth is the share of red, green and blue that it takes.
	depth    rgb
	softness int
}

// The screen's light reaches all of the people a little (ambient) and their outlines more (rim).
// Sheen is what their outlines mirror, whatever their own colour.
type spill struct {
	bounce              rgb
	ambient, rim, sheen float64
	width               int
	// gloss is what shiny spots of about a size mirror, anywhere on them.
	gloss, spotSize float64
}

// framings give the half width of a head as a share of the height, and the number of people: a
// medium shot, a close-up, a pair, a wide shot and a large close-up.
var framings = []struct {
	size   float64
	people int
}{{0.11, 1}, {0.17, 1}, {0.1, 2}, {0.07, 1}, {0.22, 1}}

func newScene(spec Spec, look style, picture *photo, random dice) *scene {
	bounds := image.Rect(0, 0, spec.Width, spec.Height)
	height := float64(spec.Height)
	shade := look.shade(spec)
	s := &scene{
		style:    look,
		backdrop: newBackdrop(bounds, shade, random),
		drift:    swing{1, 0.05, 0.06, random.between(0, 6)},
		shadow: shadow{
			image.Pt(int(random.between(0.06, 0.2)*height), int(random.between(0.02, 0.08)*height)),
			white.times(random.between(0.2, 0.5)), 1 + spec.Height/30,
		},
		spill: spill{
			bounce: shade, ambient: random.between(0.04, 0.2), rim: random.between(0.5, 1.4), sheen: random.between(0.02, 0.1),
			width: 1 + spec.Height/60, spotSize: 1,
		},
	}
	if look.assorted {
		s.relight(shade)
	}
	if look.shadowed {
		s.deepenShadow(shade)
	}
	wearable := look.wardrobe(shade)
	things := collage{bounds, height, wearable, shade, picture, s.random}
	switch look.family {
	case Collage:
		s.parts = things.parts()
	case Banded:
		s.parts = things.bands()
	case Wired:
		s.parts = things.wires()
	case Dusky:
		s.parts = things.dusk()
	case Draped:
		s.parts, s.sheer = things.drapes()
	default:
		s.cast(spec, wearable, random)
	}
	if look.family == Cutout {
		s.picture, s.feather = mottled(wearable, height, s.random), s.random.IntN(1+spec.Height/50)
		if picture != nil {
			s.picture = things.wearable(picture.material(height, s.random))
		}
		s.shadow.depth, s.spill.rim, s.spill.sheen = rgb{}, 0, 0
	}
	return s
}

// relight gives anything from a flawless screen that casts no light to a poor one.
func (s *scene) relight(shade rgb) {
	flaws, strength := unit(s.random.between(-0.25, 1.4)), unit(s.random.between(-0.4, 1.2))
	for i := range s.backdrop.pixels {
		s.backdrop.pixels[i].light = shade.toward(s.backdrop.pixels[i].light, flaws)
	}
	s.shadow.depth = s.shadow.depth.times(unit(s.random.between(-1, 1.5)))
	s.spill.ambient, s.spill.rim = strength*s.spill.ambient, strength*s.spill.rim*s.random.Float64()
	s.spill.sheen *= strength * unit(s.random.between(-0.5, 1))
	s.spill.width = 1 + int(float64(s.spill.width)*s.random.between(0.1, 1.5))
	s.spill.gloss, s.spill.spotSize = max(s.random.between(-0.15, 0.12), 0), s.random.between(0.01, 0.05)*float64(s.backdrop.bounds.Dy())
	if s.random.chance(0.2) {
		crumple(s.backdrop, s.random)
	}
}

// deepenShadow also makes it more saturated than the screen, whose own light fills it.
func (s *scene) deepenShadow(shade rgb) {
	height := float64(s.backdrop.bounds.Dy())
	left := math.Pow(s.random.between(0.2, 0.7), 2)
	if s.assorted && s.random.chance(0.5) {
		left *= left
	}
	filled := white.toward(shade.times(1/max(shade.r, shade.g, shade.b)), s.random.between(0, 0.4))
	s.shadow = shadow{
		image.Pt(int(s.random.between(0.03, 0.14)*height), int(s.random.between(0, 0.06)*height)),
		white.plus(filled.times(-left)), 1 + int(s.random.between(0.004, 0.03)*height),
	}
}

func (s *scene) cast(spec Spec, wearable []rgb, random dice) {
	width, height := float64(spec.Width), float64(spec.Height)
	// Looks go round in turn, so that a few seeds cover them all.
	turn := spec.Seed + 4*int(spec.Screen)
	framing := framings[turn%len(framings)]
	if s.popUp {
		framing.size, framing.people = min(framing.size, 0.09), 1
	}
	spread := random.between(0.03, 0.15)
	for i := range framing.people {
		look := turn + 3*i
		size := framing.size * height * random.between(0.9, 1.1)
		across := (float64(i) + 0.5 + random.between(-0.12, 0.12)) / float64(framing.people)
		p := person{
			head:       point{across * width, max(random.between(0.25, 0.35)*height, 1.8*size)},
			size:       size,
			skin:       s.varied(coded(skins[(look+look/len(skins))%len(skins)])),
			hair:       s.varied(coded(hairs[look%len(hairs)])),
			coat:       wearable[look%len(wearable)],
			shirt:      wearable[(look+1+random.IntN(len(wearable)-1))%len(wearable)],
			hairLength: random.between(0.7, 3),
			striped:    random.IntN(4) == 0,
			side:       random.sign(),
			random:     random,
		}
		if s.motley {
			p.pattern = patchwork(wearable, size*s.random.between(0.15, 0.6), s.random)
		}
		if s.popUp {
			s.sheer = append(s.sheer, part{layer: newRoom(s.backdrop.bounds.Inset(-2), p.head, wearable, s.random)})
		}
		s.add(p, spread)
	}
	for s.assorted && s.random.chance(0.6) {
		prop := newProp(s.backdrop.bounds, wearable, s.random)
		s.defocus(prop)
		s.parts = append(s.parts, part{layer: prop, sway: swing{0, 0.08 * height * unit(s.random.between(-1, 1)), 0.5, 0}})
	}
}

func (s *scene) add(p person, lensSpread float64) {
	height := s.backdrop.bounds.Dy()
	sway := swing{0, p.random.between(0.01, 0.04) * float64(height), 0.25, p.random.between(0, 6)}
	wave := swing{0.1 * p.side, p.random.between(0.3, 0.5), 0.5, p.random.between(-1, 0)}
	if s.assorted {
		sway.reach, wave.reach = sway.reach*unit(s.random.between(-1, 1)), wave.reach*s.random.between(0, 1.5)
	}
	body := p.body(s.backdrop.bounds.Inset(-height/20 - 3))
	forearm, elbow := p.forearm()
	parts := []part{{layer: body, sway: sway}, {forearm, elbow, wave, sway}}
	if s.wispy {
		wisps := p.wisps(s.random)
		for s.assorted && s.random.chance(0.65) {
			wisps.soften(1.0 / 3)
		}
		parts = append([]part{{wisps, p.head, swing{0, s.random.between(0, 0.08), 0.4, 0}, sway}}, parts...)
	}
	for _, each := range parts {
		each.soften(lensSpread)
		s.defocus(each.layer)
	}
	s.parts = append(s.parts, parts...)
	if s.veiled {
		s.sheer = append(s.sheer, part{layer: p.veil(coded(veils[s.random.IntN(len(veils))]), s.random), sway: sway})
	}
}

// defocus blurs some layers of assorted plates, since most lenses do not resolve single pixels.
func (s *scene) defocus(l *layer) {
	for s.assorted && s.random.chance(0.5) {
		l.soften(s.random.between(0.1, 1.0/3))
	}
}

// A view is one moment of a scene: the screen, and what is before it as it is lit and in white light.
type view struct{ screen, lit, subject *layer }

func (s *scene) at(time float64) view {
	bounds := s.backdrop.bounds
	v, sheer := view{newLayer(bounds), newLayer(bounds), newLayer(bounds)}, newLayer(bounds)
	for _, p := range s.parts {
		p.expose(v.subject, time)
	}
	if s.picture != nil {
		for i, alpha := range v.subject.blurredAlpha(s.feather) {
			v.subject.pixels[i] = pixel{s.picture(point{float64(i % bounds.Dx()), float64(i / bounds.Dx())}), 1}.times(unit(alpha))
		}
	}
	for _, p := range s.sheer {
		p.expose(sheer, time)
	}
	width, lamps := bounds.Dx(), s.drift.at(time)
	shadow, inside := v.subject.blurredAlpha(s.shadow.softness), v.subject.blurredAlpha(s.spill.width)
	for i, people := range v.subject.pixels {
		caster := max(i/width-s.shadow.offset.Y, 0)*width + max(i%width-s.shadow.offset.X, 0)
		v.screen.pixels[i] = pixel{s.backdrop.pixels[i].light.times(lamps).litBy(white.plus(s.shadow.depth.times(-shadow[caster]))), 1}
		outline := unit(2 * (1 - inside[i]))
		mirrored := s.spill.sheen * outline
		if s.spill.gloss > 0 && people.alpha > 0 {
			mirrored += s.spill.gloss * unit(mottle(float64(i%width)/s.spill.spotSize, float64(i/width)/s.spill.spotSize)-0.2)
		}
		reflectance := people.light.times(s.spill.ambient + s.spill.rim*outline).plus(white.times(mirrored * people.alpha))
		lit := pixel{people.light.plus(reflectance.litBy(s.spill.bounce).times(lamps)), people.alpha}
		v.lit.pixels[i], v.subject.pixels[i] = lit.over(sheer.pixels[i]), people.over(sheer.pixels[i])
	}
	return v
}
