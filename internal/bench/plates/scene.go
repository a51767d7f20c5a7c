package plates

import "image"

// A scene is people in front of a backdrop, which they shade and which lights them.
type scene struct {
	backdrop *layer
	parts    []part
	// drift is the brightness of the screen's lamps.
	drift        swing
	shadowOffset image.Point
	shadowDepth  float64
	// The screen's light reaches all of the people a little (ambient) and their outlines more (rim).
	// Sheen is what their outlines mirror, whatever their own colour.
	bounce              rgb
	ambient, rim, sheen float64
}

// framings give the half width of a head as a share of the height, and the number of people: a
// medium shot, a close-up, a pair, a wide shot and a large close-up.
var framings = []struct {
	size   float64
	people int
}{{0.11, 1}, {0.17, 1}, {0.1, 2}, {0.07, 1}, {0.22, 1}}

func newScene(spec Spec, random dice) *scene {
	bounds := image.Rect(0, 0, spec.Width, spec.Height)
	width, height := float64(spec.Width), float64(spec.Height)
	shade := coded(shades[spec.Screen][spec.Seed%4])
	s := &scene{
		backdrop:     newBackdrop(bounds, shade, random),
		drift:        swing{1, 0.05, 0.06, random.between(0, 6)},
		shadowOffset: image.Pt(int(random.between(0.06, 0.2)*height), int(random.between(0.02, 0.08)*height)),
		shadowDepth:  random.between(0.2, 0.5),
		bounce:       shade,
		ambient:      random.between(0.04, 0.2),
		rim:          random.between(0.5, 1.4),
		sheen:        random.between(0.02, 0.1),
	}
	// Looks go round in turn, so that a few seeds cover them all.
	turn := spec.Seed + 4*int(spec.Screen)
	framing, wearable := framings[turn%len(framings)], wardrobe(shade)
	spread := random.between(0.03, 0.15)
	for i := range framing.people {
		look := turn + 3*i
		size := framing.size * height * random.between(0.9, 1.1)
		across := (float64(i) + 0.5 + random.between(-0.12, 0.12)) / float64(framing.people)
		s.add(person{
			head:       point{across * width, max(random.between(0.25, 0.35)*height, 1.8*size)},
			size:       size,
			skin:       coded(skins[(look+look/len(skins))%len(skins)]),
			hair:       coded(hairs[look%len(hairs)]),
			coat:       wearable[look%len(wearable)],
			shirt:      wearable[(look+1+random.IntN(len(wearable)-1))%len(wearable)],
			hairLength: random.between(0.7, 3),
			striped:    random.IntN(4) == 0,
			side:       random.sign(),
			random:     random,
		}, spread)
	}
	return s
}

func (s *scene) add(p person, lensSpread float64) {
	height := s.backdrop.bounds.Dy()
	sway := swing{0, p.random.between(0.01, 0.04) * float64(height), 0.25, p.random.between(0, 6)}
	wave := swing{0.1 * p.side, p.random.between(0.3, 0.5), 0.5, p.random.between(-1, 0)}
	body := p.body(s.backdrop.bounds.Inset(-height/20 - 3))
	forearm, elbow := p.forearm()
	body.soften(lensSpread)
	forearm.soften(lensSpread)
	s.parts = append(s.parts, part{layer: body, sway: sway}, part{forearm, elbow, wave, sway})
}

// at returns what the camera sees at a time, and the people alone in white light.
func (s *scene) at(time float64) (seen, people *layer) {
	bounds := s.backdrop.bounds
	seen, people = newLayer(bounds), newLayer(bounds)
	for _, p := range s.parts {
		p.expose(people, time)
	}
	width, lamps := bounds.Dx(), s.drift.at(time)
	shadow, inside := people.blurredAlpha(1+bounds.Dy()/30), people.blurredAlpha(1+bounds.Dy()/60)
	for i, subject := range people.pixels {
		caster := max(i/width-s.shadowOffset.Y, 0)*width + max(i%width-s.shadowOffset.X, 0)
		screen := s.backdrop.pixels[i]
		screen.light = screen.light.times(lamps * (1 - s.shadowDepth*shadow[caster]))
		outline := unit(2 * (1 - inside[i]))
		reflectance := subject.light.times(s.ambient + s.rim*outline).plus(white.times(s.sheen * outline * subject.alpha))
		subject.light = subject.light.plus(reflectance.litBy(s.bounce).times(lamps))
		seen.pixels[i] = subject.over(screen)
	}
	return seen, people
}
