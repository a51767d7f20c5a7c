package screen

import (
	imagecolor "image/color"
	"slices"
)

const (
	// A surface with this share, or of this area, may be a dull screen. One of the least area must be green or blue, and
	// this much more saturated. A screen of a tenth of the picture has that area, with someone in front of it.
	largeShare, largeArea, leastArea, smallPurity = 0.2, 0.15, 0.05, 1.6
	leastGivenArea, leastInView                   = 0.03, 0.01
	// A screen with this share is beyond doubt.
	sureShare = 0.4
	// Hues are alike from these cosines up.
	sameHue, givenHue = 0.9, 0.6
	// Something that comes to hide the screen is taken for a new screen only after this many pictures.
	patience = 75
	// The screen's overall colour moves this share of the way to each picture's. It moves less when little
	// of it is seen, or it could creep toward whatever else is in view.
	easing = 0.25
)

// A finder decides which colour is the screen's, and keeps to it.
type finder struct {
	survey
	// given is the user's colour, if isGiven.
	given   shade
	isGiven bool
	// screen has no share while it is out of view. fullest is the greatest share that it has had.
	screen  surface
	fullest float32
	known   bool
	// finds counts the screens that it has settled on.
	finds int
	// rivalled counts the pictures in a row in which another surface looked more like a screen.
	rivalled int
}

// newFinder is given the user's colour, which is transparent for none.
func newFinder(named imagecolor.NRGBA) finder {
	if named.A == 0 {
		return finder{}
	}
	given := colorOf(named)
	return finder{given: given.shade(), isGiven: true, screen: surface{color: given}, known: true}
}

func (f *finder) inView() bool { return max(f.screen.share, f.screen.area) >= leastInView }

// merit is 0 for a shade that cannot be the screen's, and greatest for the likeliest and purest.
func (f *finder) merit(s shade) float32 {
	const warmMerit, rareMerit, blueMerit, pure = 0.3, 0.4, 0.75, 0.2
	saturation := s.saturation()
	purity := square(min(saturation/pure, 1))
	switch {
	case f.isGiven:
		if saturation < min(s.leastSaturation()/2, 0.7*f.given.saturation()) || s.isWarm() && !f.given.isWarm() {
			return 0
		}
		return purity * ramp(s.likeness(f.given), givenHue, 1)
	case saturation < s.leastSaturation():
		return 0
	case s.isWarm():
		return warmMerit
	case !s.isGreenOrBlue():
		return purity * rareMerit
	case s.g > s.b:
		return purity
	default:
		return purity * blueMerit
	}
}

// score is 0 for a surface that is too small or too dull for a screen.
func (f *finder) score(s surface) float32 {
	shade := s.color.shade()
	fits := s.area >= leastGivenArea
	if !f.isGiven {
		needed := shade.leastSaturation() * mix(smallPurity, 1, ramp(s.area, leastArea, largeArea))
		fits = s.share >= largeShare || s.area >= leastArea && shade.isGreenOrBlue() && shade.saturation() >= needed
	}
	if !fits {
		return 0
	}
	return f.merit(shade) * root(s.share)
}

// evenness is from 0 to 1. Unless the user has named the colour, it is 0 for what is too rough to be a screen, or lies
// as scenery does. Crumpled cloth is as rough as leaves, but keeps to one shade as they do not.
func (f *finder) evenness(s surface) float32 {
	const wideSpread, smooth, leastUnity, roughnessPerUnity, rough = 0.45, 0.04, 0.28, 0.32, 0.2
	l := f.layoutOf(s.color)
	roughness, unity := l.roughness(), f.surfaceLike(s.color, coreSpread).area/(f.surfaceLike(s.color, wideSpread).area+tiny)
	allowed := float32(roughnessPerUnity * (unity - leastUnity))
	if s.share >= sureShare {
		allowed = max(allowed, smooth)
	}
	if !f.isGiven && (roughness > allowed || l.isScenery(s.color.shade())) {
		return 0
	}
	return 1 / (1 + roughness/rough)
}

// likeliest is the surface that looks most like a screen, if any can be one.
func (f *finder) likeliest() (best surface, exists bool) {
	// This is prime to the lattice's width, so that it visits every column.
	const stride = 5
	var bestScore float32
	var tried []likeness
	for i := 0; i < len(f.survey); i += stride {
		own := &f.survey[i]
		if f.merit(own.shade) == 0 || slices.ContainsFunc(tried, func(l likeness) bool { return l.of(own.shade) > 0 }) {
			continue
		}
		found := f.settle(own.color)
		tried = append(tried, likenessOf(found.color, surfaceSpread))
		if score := f.score(found); score > bestScore {
			if score *= f.evenness(found); score > bestScore {
				best, bestScore = found, score
			}
		}
	}
	return best, bestScore > 0
}

// look follows the screen into the picture that was last sampled.
func (f *finder) look() {
	before := f.screen.share
	if f.known {
		f.follow()
	}
	if f.screen.share >= sureShare {
		f.rivalled = 0
		return
	}
	rival, exists := f.likeliest()
	if !exists || f.screen.share >= rival.share/3 {
		f.rivalled = 0
	} else if f.yieldsTo(rival, before) {
		if f.finds == 0 || rival.color.shade().likeness(f.screen.color.shade()) < sameHue {
			f.finds++
		}
		f.screen, f.fullest, f.known, f.rivalled = rival, rival.share, true, 0
	}
}

func (f *finder) follow() {
	now := f.settle(f.screen.color)
	if f.merit(now.color.shade()) == 0 {
		now.share, now.area = 0, 0
	}
	f.screen.share, f.screen.area, f.fullest = now.share, now.area, max(f.fullest, now.share)
	if f.inView() {
		f.screen.color = f.screen.color.toward(now.color, easing*square(unitRange(now.share/min(f.fullest+tiny, sureShare))))
	}
}

// yieldsTo tells a change of light or of scene, which comes at once, from a shirt that nears the lens.
func (f *finder) yieldsTo(rival surface, shareBefore float32) bool {
	shade, own := rival.color.shade(), f.screen.color.shade()
	if !f.known || f.isGiven && f.finds == 0 {
		return true
	}
	usual := min(f.fullest, sureShare)
	isCut := shareBefore >= 0.85*usual && !f.inView()
	if rival.share < usual && !isCut && f.rivalled == 0 || shade.isWarm() && !own.isWarm() || f.score(f.screen) > f.score(rival) {
		f.rivalled = 0
		return false
	}
	f.rivalled++
	return isCut && rival.share >= usual/2 || f.rivalled > patience || shade.likeness(own) >= sameHue ||
		f.fullest < largeShare && rival.share >= sureShare && f.screen.share >= usual/2
}
