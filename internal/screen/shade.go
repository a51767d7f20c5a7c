package screen

// A shade is a colour without its brightness, so that a shadow does not change it. It has length 1.
type shade rgb

var grey = color{y: lumaSpan}.shade()

// shade fades to grey in the darkest colours, which are all noise.
func (c color) shade() shade {
	// It is taken under a glare of this share of the light. Below darkLight, the glare grows instead.
	const toe, glareShare, darkLight, darkGain = 0.289, 0.035, 0.37, 3
	lightOf := func(signal float32) float32 { return float32(max(signal, 0) * (signal + toe)) }
	signal := c.rgb()
	r, g, b := lightOf(signal.r), lightOf(signal.g), lightOf(signal.b)
	sum := r + g + b
	glare := float32(glareShare * (max(sum, darkLight) + float32(darkGain*max(darkLight-sum, 0))))
	scale := 1 / (sum + float32(3*glare))
	return shade{root((r + glare) * scale), root((g + glare) * scale), root((b + glare) * scale)}
}

func (s shade) dot(o shade) float32 { return float32(s.r*o.r) + float32(s.g*o.g) + float32(s.b*o.b) }

// from is the sine of the angle between two shades.
func (s shade) from(o shade) float32 { return root(max(1-square(s.dot(o)), 0)) }

func (s shade) saturation() float32 { return s.from(grey) }

// likeness is the cosine of the angle between two hues.
func (s shade) likeness(o shade) float32 {
	return (s.dot(o) - float32(s.dot(grey)*o.dot(grey))) / (float32(s.saturation()*o.saturation()) + 1e-6)
}

// isWarm is true from crimson to amber.
func (s shade) isWarm() bool { return s.r > s.b && s.r-s.g > 0.2*(s.r-s.b) && s.b-s.g < 0.4*(s.r-s.b) }

// isGreenOrBlue is true from lime to indigo.
func (s shade) isGreenOrBlue() bool { return s.g > s.r || s.b-s.r > s.r-s.g }

// No screen is less saturated. Skin, wood and sand are warm, so a warm screen must be purer than they are.
const leastSaturation, leastYellowSaturation, leastWarmSaturation = 0.1, 0.25, 0.5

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
