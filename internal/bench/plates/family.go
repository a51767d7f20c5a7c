package plates

// A Family is a way of making plates. Each of the first seven sets one trap for a keyer.
type Family int

// The families.
const (
	Studio    Family = iota // light is mixed as in a lens
	Gamma                   // signals are mixed, as in an editor
	Sharpened               // the camera draws halos around edges
	Motley                  // clothes are patches of many colours
	Shadowed                // the people stand close to the screen
	PopUp                   // a small screen stands in a room
	Veiled                  // sheer cloth and flying hair
	Assorted                // any of those at once, with any colours, lens and camera
	Cutout                  // an assorted plate whose subject is a mottled picture with a feathered matte
	Collage                 // things of any shape and stuff, sharp, blurred, hairy or sheer, before an assorted screen
	Banded                  // solid things whose border has the colour of a mix of their middle and the screen
	Wired                   // cables and slits of a few pixels
	Dusky                   // a collage of things that are black in large parts, so that their soft edges look like shadows
	Draped                  // many plain cloths side by side, of which some are sheer, and perhaps a wall around the screen
)

// Families lists them all.
var Families = []Family{Studio, Gamma, Sharpened, Motley, Shadowed, PopUp, Veiled, Assorted, Cutout, Collage, Banded, Wired, Dusky, Draped}

func (f Family) String() string {
	return [...]string{
		"studio", "gamma", "sharpened", "motley", "shadowed", "pop-up", "veiled", "assorted", "cut-out", "collage", "banded", "wired", "dusky", "draped",
	}[f]
}

// A style is what sets a plate apart from those of the studio, whose style is the zero value.
type style struct {
	family                                               Family
	mixesSignals, motley, shadowed, popUp, veiled, wispy bool
	sharpening                                           float64
	// assorted replaces the studio's short lists and narrow ranges by wide ones.
	assorted bool
	// random is for all that the studio lacks, so that a seed has the same people in each of the first seven.
	random dice
}

func newStyle(family Family, random dice) style {
	if family == Cutout {
		return style{family: family, mixesSignals: random.chance(0.6), wispy: random.chance(0.3), assorted: true, random: random}
	}
	if family >= Collage {
		return style{
			mixesSignals: random.chance(0.55), shadowed: random.chance(0.35), sharpening: max(random.between(-3, 1.5), 0),
			family: family, assorted: true, random: random,
		}
	}
	has := func(own Family, chance float64) bool {
		return family == own || family == Assorted && random.chance(chance)
	}
	s := style{
		family: family, mixesSignals: has(Gamma, 0.5), motley: has(Motley, 0.35), shadowed: has(Shadowed, 0.35), popUp: has(PopUp, 0.12),
		veiled: has(Veiled, 0.2), wispy: has(Veiled, 0.4), assorted: family == Assorted, random: random,
	}
	if has(Sharpened, 0.3) {
		s.sharpening = random.between(0.5, 1.5)
	}
	return s
}
