package plates

import "math"

var (
	skins = []uint32{0xE8BEA4, 0x7A4E38, 0xC8946C, 0x54362A, 0xDCA888}
	// Blond, black, brown, grey, red, light blond and dark brown.
	hairs = []uint32{0xC8A468, 0x201A18, 0x5C3E28, 0xA8A49E, 0x96502A, 0xDCC496, 0x34261E}
	// White, black, red, grey, yellow, navy, beige, purple and orange.
	clothes = []uint32{0xE8E8E4, 0x1C1C20, 0xBE2426, 0x808286, 0xE6BE28, 0x26345C, 0xB8A282, 0x7A3478, 0xDC7024}
	// White, lilac, cream, pink and grey.
	veils = []uint32{0xF0F0F0, 0xC8A8DC, 0xF0E4D0, 0xECC0CC, 0xB0B0B4}
)

func chromaOf(signal rgb) point {
	_, u, v := signal.yuv()
	return point{u - 128, v - 128}
}

// clashes reports whether a colour is within an angle of the screen's hue, so that no key could keep it.
func clashes(cloth, screen rgb, angle float64) bool {
	own, behind := chromaOf(cloth.signal()), chromaOf(screen.signal())
	return own.length() >= 8 && own.dot(behind) >= math.Cos(angle)*own.length()*behind.length()
}

// wardrobe has the clothes that can be worn before a screen.
func (s style) wardrobe(screen rgb) (wearable []rgb) {
	for _, hex := range clothes {
		if cloth := s.varied(coded(hex)); !clashes(cloth, screen, math.Pi/6) {
			wearable = append(wearable, cloth)
		}
	}
	for s.assorted && len(wearable) < 2*len(clothes) {
		if cloth := s.random.color(); !clashes(cloth, screen, math.Pi/5) {
			wearable = append(wearable, cloth)
		}
	}
	if s.assorted {
		s.random.Shuffle(len(wearable), func(i, j int) { wearable[i], wearable[j] = wearable[j], wearable[i] })
	}
	return wearable
}

// varied gives a listed colour another exposure and white balance, in assorted plates.
func (s style) varied(c rgb) rgb {
	if !s.assorted {
		return c
	}
	warmth := s.random.between(-0.12, 0.12)
	return c.litBy(rgb{1 + warmth, 1, 1 - warmth}).times(s.random.between(0.45, 1.25))
}

// color is of any hue and brightness, and often dull.
func (d dice) color() rgb {
	grey := white.times(d.Float64())
	return grey.toward(rgb{d.Float64(), d.Float64(), d.Float64()}, d.between(0.2, 1)).times(d.between(0.3, 1)).light()
}

// patchwork sews colours together in crooked patches of about a size.
func patchwork(colors []rgb, size float64, random dice) material {
	along, tall, first := heading(random.between(-0.5, 0.5)), random.between(1, 5), random.IntN(len(colors))
	return func(at point) rgb {
		at = point{at.dot(along), at.dot(point{-along.y, along.x}) / tall}.times(1 / size)
		patch := mottle(math.Floor(at.x+0.5*mottle(at.x, at.y)), math.Floor(at.y))
		return colors[(first+int(1000*(patch+1)))%len(colors)]
	}
}

// mottled has detail of all sizes in a few colours, most of them dull, as a photograph does.
func mottled(colors []rgb, height float64, random dice) material {
	size, dullness, contrast := random.between(0.03, 0.25)*height, random.between(0, 0.9), random.between(0.3, 1.5)
	return func(at point) rgb {
		detail := func(offset float64) float64 {
			x, y := at.x/size+offset, at.y/size
			return mottle(x, y) + 0.5*mottle(3*x, 3*y) + 0.3*mottle(11*x, 11*y)
		}
		c := colors[0].toward(colors[1], ease(0.5+detail(0))).toward(colors[2], ease(2*detail(100)))
		return c.toward(white.times((c.r+c.g+c.b)/3), dullness).times(math.Exp(contrast * detail(200))).each(unit)
	}
}
