package plates

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
)

// Retouched returns the first frame with some of the troubles of real footage: a screen whose colour drifts, the shadow
// of a flash, black that mirrors the screen, a cast on the subject, ornaments of nearly the screen's colour, small holes, and
// the noise of a small sensor.
func (p *Plate) Retouched() *Plate {
	size := p.Width * p.Height
	r := retoucher{random: dice{rand.New(rand.NewPCG(uint64(p.Seed), uint64(p.Family)<<8+uint64(p.Screen)+99))}, Plate: &Plate{
		Spec: p.Spec, Picture: slices.Clone(p.Picture[:len(p.Picture)/p.Frames]), Alpha: slices.Clone(p.Alpha[:size]), Foreground: slices.Clone(p.Foreground[:3*size]),
	}}
	r.Frames, r.screen, r.matte = 1, r.meanScreen(), p.Alpha
	var touches []touch
	for _, each := range []struct {
		chance float64
		make   func() touch
	}{{0.4, r.drift}, {0.25, r.shadow}, {0.55, r.gloss}, {0.4, r.cast}, {0.35, r.ornaments}, {0.15, r.holes}, {0.4, r.noise}} {
		if r.random.chance(each.chance) {
			touches = append(touches, each.make())
		}
	}
	r.apply(touches)
	return r.Plate
}

// A tone is luma above black and chroma from neutral, in codes.
type tone struct {
	luma   float64
	chroma point
}

func (t tone) plus(o tone) tone { return tone{t.luma + o.luma, t.chroma.plus(o.chroma)} }

func (t tone) times(k float64) tone { return tone{t.luma * k, t.chroma.times(k)} }

// A touch returns what it adds to a pixel of the picture, and to the subject's own colour there.
type touch func(at image.Point, alpha float64) (seen, own tone)

type retoucher struct {
	*Plate
	screen tone
	// matte is as it was before any touch.
	matte  []byte
	random dice
}

// samples are those of the picture and of the foreground at a pixel.
func (r *retoucher) samples(at image.Point) (seen, own [3]*byte) {
	for i := range seen {
		plane, stride := r.Plane(i)
		step := r.Width / stride
		seen[i], own[i] = &plane[at.Y/step*stride+at.X/step], &r.Foreground[(i*r.Height+at.Y)*r.Width+at.X]
	}
	return seen, own
}

func toneOf(samples [3]*byte) tone {
	return tone{float64(*samples[0]) - 16, point{float64(*samples[1]) - 128, float64(*samples[2]) - 128}}
}

func (r *retoucher) own(at image.Point) tone {
	_, own := r.samples(at)
	return toneOf(own)
}

func (r *retoucher) meanScreen() (sum tone) {
	count := 1e-9
	for i := 0; i < len(r.Alpha); i += 97 {
		if seen, _ := r.samples(image.Pt(i%r.Width, i/r.Width)); r.Alpha[i] == 0 {
			sum, count = sum.plus(toneOf(seen)), count+1
		}
	}
	return sum.times(1 / count)
}

func (r *retoucher) apply(touches []touch) {
	// Dither keeps a faint touch from leaving contours.
	add := func(sample *byte, change float64) {
		*sample = toByte(float64(*sample) + change + 0.98*(r.random.Float64()-0.5))
	}
	for i, alpha := range r.Alpha {
		at := image.Pt(i%r.Width, i/r.Width)
		var seen, own tone
		for _, each := range touches {
			more, moreOwn := each(at, float64(alpha)/255)
			seen, own = seen.plus(more), own.plus(moreOwn)
		}
		picture, foreground := r.samples(at)
		add(picture[0], seen.luma)
		if r.FullChroma || (at.X|at.Y)&1 == 0 {
			add(picture[1], seen.chroma.x)
			add(picture[2], seen.chroma.y)
		}
		for plane, change := range [...]float64{own.luma, own.chroma.x, own.chroma.y} {
			*foreground[plane] = toByte(float64(*foreground[plane]) + change)
		}
	}
}

// blotches is noise from -1 to 1, with features of a size in pixels.
func (r *retoucher) blotches(size float64) func(image.Point) float64 {
	offset := r.random.between(0, 1000)
	return func(at image.Point) float64 { return mottle(float64(at.X)/size+offset, float64(at.Y)/size) }
}

func (r *retoucher) shareOfHeight(low, high float64) float64 {
	return r.random.spread(low, high) * float64(r.Height)
}

// turned gives a chroma another hue.
func turned(chroma point, angle float64) point { return pose{turned: heading(angle)}.toScene(chroma) }

func (r *retoucher) drift() touch {
	wide, paling := r.blotches(r.shareOfHeight(0.4, 1.2)), r.random.between(0, 0.35)
	change := tone{r.random.between(0, 25), turned(r.screen.chroma, math.Pi+r.random.between(-0.8, 0.8)).times(paling)}
	return func(at image.Point, alpha float64) (seen, own tone) {
		return change.times((1 - alpha) * unit(wide(at)+0.3)), tone{}
	}
}

// shadow lies close to the subject, and its core may be black.
func (r *retoucher) shadow() touch {
	const step = 4
	caster, offset := newLayer(image.Rect(0, 0, r.Width/step+1, r.Height/step+1)), heading(r.random.between(-0.3, math.Pi+0.3)).times(r.shareOfHeight(0.015, 0.09))
	for i := range caster.pixels {
		x, y := i%caster.bounds.Dx()*step, i/caster.bounds.Dx()*step
		caster.pixels[i].alpha = float64(r.matte[min(y, r.Height-1)*r.Width+min(x, r.Width-1)] / 255)
	}
	caster.blur(int(r.shareOfHeight(0.006, 0.03)/step + 0.5))
	caster.soften(0.25)
	depth, flare, lumps := 1-r.random.spread(0.03, 0.4), tone{luma: r.random.between(0, 4)}, r.blotches(r.shareOfHeight(0.08, 0.3))
	return func(at image.Point, alpha float64) (seen, own tone) {
		samples, _ := r.samples(at)
		behind := toneOf(samples).plus(r.own(at).times(-alpha))
		cover := unit(caster.sample(point{float64(at.X), float64(at.Y)}.minus(offset).times(1.0/step)).alpha * (1 + 0.4*lumps(at)))
		return flare.plus(behind.times(-depth)).times(cover * unit(4*(1-alpha))), tone{}
	}
}

func (r *retoucher) gloss() touch {
	spots, bias := r.blotches(r.shareOfHeight(0.01, 0.15)), r.random.between(-0.3, 1)
	mirrored := tone{r.screen.luma * r.random.between(0, 1), r.screen.chroma}.times(r.random.between(0.03, 0.24))
	return func(at image.Point, alpha float64) (seen, own tone) {
		return mirrored.times(alpha * unit(1.6-r.own(at).luma/45) * unit(bias+spots(at))), tone{}
	}
}

func (r *retoucher) cast() touch {
	change := tone{0, turned(r.screen.chroma, r.random.between(-0.8, 0.8)).times(r.random.between(0, 0.2))}
	return func(at image.Point, alpha float64) (seen, own tone) {
		return change.times(alpha * unit(0.3+r.own(at).luma/150)), tone{}
	}
}

// spots returns how much of a pixel they cover. They lie in groups, deep in the subject.
func (r *retoucher) spots(leastSize float64) func(image.Point) float64 {
	groups, spots, reach := r.blotches(r.shareOfHeight(0.08, 0.2)), r.blotches(max(r.shareOfHeight(0.004, 0.03), leastSize)), r.Height/40
	return func(at image.Point) float64 {
		for _, way := range [...]image.Point{{}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
			if near := at.Add(way.Mul(reach)); near.In(image.Rect(0, 0, r.Width, r.Height)) && r.matte[near.Y*r.Width+near.X] < 255 {
				return 0
			}
		}
		return unit(6*groups(at)-2) * unit(4*spots(at))
	}
}

func (r *retoucher) ornaments() touch {
	chroma := turned(r.screen.chroma, r.random.sign()*r.random.between(0.08, 0.7)).times(r.random.between(0.2, 0.9))
	color, cover := tone{r.random.between(30, 170), chroma}, r.spots(2)
	return func(at image.Point, _ float64) (seen, own tone) {
		change := color.plus(r.own(at).times(-1)).times(cover(at))
		return change, change
	}
}

func (r *retoucher) holes() touch {
	behind, cover := r.screen.times(r.random.between(0.75, 1.05)), r.spots(5)
	return func(at image.Point, alpha float64) (seen, own tone) {
		open := cover(at)
		r.Alpha[at.Y*r.Width+at.X] = toByte(255 * alpha * (1 - open))
		return behind.plus(r.own(at).times(-1)).times(open), tone{}
	}
}

func (r *retoucher) noise() touch {
	size, grain, depth := r.random.spread(2, 9), r.random.between(0, 3.5), r.random.between(1, 6)
	blue, red := r.blotches(size), r.blotches(size)
	return func(at image.Point, _ float64) (seen, own tone) {
		return tone{grain * r.random.NormFloat64(), point{blue(at), red(at)}.times(depth)}, tone{}
	}
}
