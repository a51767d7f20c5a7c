package screen

import (
	"image"
	"image/color"
)

const (
	// No screen is less saturated. Skin, wood and sand are warm, so a warm screen must be purer than they are.
	leastSaturation, leastYellowSaturation, leastWarmSaturation = 0.12, 0.25, 0.5
	// Shades this close, as a share of their saturation, are one surface, and are its middle.
	surfaceSpread, coreSpread = 0.3, 0.15
	// These are shares of the picture, in which the top and the sides count for more.
	leastToFind, leastToFindGiven, leastToReplace, leastInView = 0.2, 0.04, 0.4, 0.01
	// Hues are alike from these cosines up.
	sameHue, givenHue = 0.9, 0.6
	// Something that comes to hide the screen is taken for a new screen only after this many pictures.
	patience = 75
	// The screen's overall colour moves this share of the way to each picture's. It moves less when little
	// of it is seen, or it could creep toward whatever else is in view.
	easing = 0.25
)

// A sample is a patch, with the share of the picture that it stands for.
type sample struct {
	light  rgb
	shade  shade
	weight float32
}

// A surface is the part of a picture that has one shade.
type surface struct {
	light rgb
	share float32
}

// A finder decides which colour is the screen's, and keeps to it.
type finder struct {
	// given is the user's colour, if isGiven.
	given   rgb
	isGiven bool
	// screen has a share of 0 while it is out of view.
	screen surface
	known  bool
	// finds counts the screens that it has settled on.
	finds int
	// rivalled counts the pictures in a row in which another surface looked more like a screen.
	rivalled int
	samples  []sample
}

func (f *finder) inView() bool { return f.screen.share >= leastInView }

// sample picks a lattice of patches. People stand in the middle and at the bottom, so those count for less.
func (f *finder) sample(patches field[patch], area image.Rectangle) {
	const columns, rows = 32, 18
	f.samples = f.samples[:0]
	var total float32
	for i := 0; i < columns*rows && !area.Empty(); i++ {
		across, down := float32((float32(i%columns)+0.5)/columns), (float32(i/columns)+0.5)/rows
		seen := &patches.row(area.Min.Y + int(down*float32(area.Dy())))[area.Min.X+int(across*float32(area.Dx()))]
		fromEdge := min(across, 1-across, down)
		weight := float32((0.15 + unitRange(1-float32(4*fromEdge))) * (1.25 - down))
		f.samples, total = append(f.samples, sample{seen.light, seen.shade, weight}), total+weight
	}
	for i := range f.samples {
		f.samples[i].weight /= total
	}
}

// surfaceLike gathers the samples of about one shade.
func (f *finder) surfaceLike(light rgb, spread float32) surface {
	centre := light.shade()
	radius := spread * centre.saturation()
	// The square of a sine is 1 less that of the cosine, so most samples need no root.
	leastCosine := root(max(1-float32(radius*radius), 0))
	var found tally
	for i := range f.samples {
		if s := &f.samples[i]; rgb(s.shade).dot(rgb(centre)) > leastCosine {
			found.add(s.light, s.weight*unitRange(2-2*s.shade.from(centre)/radius))
		}
	}
	return surface{found.mean(light), found.weight}
}

// settle moves to the middle of the surface that a colour belongs to.
func (f *finder) settle(light rgb) surface {
	found := f.surfaceLike(light, surfaceSpread)
	centre := f.surfaceLike(f.surfaceLike(found.light, coreSpread).light, coreSpread)
	return surface{centre.light, found.share}
}

// isWarm is true from crimson to amber.
func (s shade) isWarm() bool { return s.r > s.b && s.r-s.g > 0.2*(s.r-s.b) && s.b-s.g < 0.4*(s.r-s.b) }

func (s shade) leastSaturation() float32 {
	switch {
	case s.isWarm():
		return leastWarmSaturation
	case s.g > s.b && s.g-s.r < 0.2*(s.g-s.b):
		return leastYellowSaturation
	default:
		return leastSaturation
	}
}

// merit is 0 for a shade that cannot be the screen's, and greatest for the likeliest.
func (f *finder) merit(s shade) float32 {
	const warmMerit, otherMerit = 0.3, 0.7
	saturation := s.saturation()
	switch {
	case f.isGiven:
		given := f.given.shade()
		if saturation < min(s.leastSaturation()/2, 0.7*given.saturation()) || s.isWarm() && !given.isWarm() {
			return 0
		}
		return ramp(s.likeness(given), givenHue, 1-givenHue)
	case saturation < s.leastSaturation():
		return 0
	case s.isWarm():
		return warmMerit
	case s.g > s.b:
		return 1
	default:
		return otherMerit
	}
}

// likeliest is the surface that looks most like a screen, if any is large enough to be one.
func (f *finder) likeliest() (best surface, exists bool) {
	// This is prime to the lattice's width, so that it visits every column.
	const stride = 7
	least := float32(leastToFind)
	if f.isGiven {
		least = leastToFindGiven
	}
	var bestScore float32
	for i := 0; i < len(f.samples); i += stride {
		if merit := f.merit(f.samples[i].shade); merit > 0 {
			if found := f.surfaceLike(f.samples[i].light, surfaceSpread); found.share >= least && merit*found.share > bestScore {
				best, bestScore = found, merit*found.share
			}
		}
	}
	return f.settle(best.light), bestScore > 0
}

// look follows the screen into the picture that was last sampled.
func (f *finder) look() {
	before := f.screen.share
	if f.known {
		f.follow()
	}
	if f.screen.share >= leastToReplace {
		f.rivalled = 0
		return
	}
	rival, exists := f.likeliest()
	if exists && f.screen.share < rival.share/3 && f.yieldsTo(rival, before) {
		if f.finds == 0 || rival.light.shade().likeness(f.screen.light.shade()) < sameHue {
			f.finds++
		}
		f.screen, f.known, f.rivalled = rival, true, 0
	} else if !exists {
		f.rivalled = 0
	}
}

func (f *finder) follow() {
	now := f.settle(f.screen.light)
	if f.merit(now.light.shade()) == 0 {
		now.share = 0
	}
	if f.screen.share = now.share; f.inView() {
		f.screen.light = f.screen.light.toward(now.light, easing*square(unitRange(now.share/leastToReplace)))
	}
}

// yieldsTo tells a change of light or of scene, which comes at once, from a shirt that nears the lens.
func (f *finder) yieldsTo(rival surface, shareBefore float32) bool {
	shade := rival.light.shade()
	if !f.known || f.isGiven && f.finds == 0 {
		return true
	}
	if rival.share < leastToReplace || shade.isWarm() && !f.screen.light.shade().isWarm() {
		f.rivalled = 0
		return false
	}
	f.rivalled++
	return shareBefore >= leastToReplace && !f.inView() || f.rivalled > patience || shade.likeness(f.screen.light.shade()) >= sameHue
}

// IsGrey reports whether a colour is too grey for any screen, even one that the user names.
func IsGrey(c color.NRGBA) bool { return lightOfColor(c).shade().saturation() < leastSaturation/2 }
