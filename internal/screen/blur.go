package screen

import "image"

const (
	// The chroma of a blur changes by less than these shares of a contrast: within a patch, and to the next. The contrast
	// is half way from the screen's chroma to a usual one, since a subject has chroma of its own.
	usualContrast       = 120
	blurRange, blurStep = 0.15, 0.4
	// widestBlur is in patches.
	widestBlur = 8
	// A mix is within this share of the way from the screen to the subject, from the line between them.
	mixError = 0.14
)

// A blur is where the screen fades into the subject, as it does at a moving hand. A colour there may have none of
// the screen's tint and still be half screen. Grey cloth between yellow and a blue screen has such a colour too,
// but its edge is sharp.
type blur struct {
	// steps counts the patches from the screen to each in a blur, and is 0 elsewhere.
	steps field[uint8]
	// purest is the tone that a patch in a blur leads to, which is that of the subject.
	purest field[color]
	order  []image.Point
}

func newBlur(patches image.Point) blur {
	return blur{steps: newField[uint8](patches), purest: newField[color](patches)}
}

func (b *blur) measure(patches field[patch], screen *backdrop, overall color) {
	clear(b.steps.at)
	b.order = b.order[:0]
	contrast := float32((overall.u + usualContrast) / 2)
	widestRange, widestStep := float32(blurRange*contrast)+screen.texture.chroma, blurStep*contrast
	spread := func(from image.Point, steps uint8) {
		own := patches.index(from)
		for _, way := range &sides {
			at := from.Add(way)
			i := patches.index(at)
			if !patches.has(at) || b.steps.at[i] > 0 || screen.bare.at[i] == 1 {
				continue
			}
			// At a sharp edge, chroma ranges further within a patch than it steps to the next.
			p := &patches.at[i]
			if step := p.tone.minus(patches.at[own].tone).chroma(); step < widestStep && p.chromaRange < widestRange+step {
				b.steps.at[i], b.purest.at[i], b.order = steps, p.tone, append(b.order, at)
			}
		}
	}
	for y := range patches.size.Y {
		interior := screen.interior.row(y)
		for x, bare := range screen.bare.row(y) {
			if bare == 1 && interior[x] < 1 {
				spread(image.Pt(x, y), 1)
			}
		}
	}
	for next := 0; next < len(b.order) && *b.steps.of(b.order[next]) < widestBlur; next++ {
		spread(b.order[next], *b.steps.of(b.order[next])+1)
	}
	for i := len(b.order) - 1; i >= 0; i-- {
		b.climb(b.order[i], &patches, screen)
	}
}

// climb takes over the purest tone of a neighbour, if the patch is a mix of that with the screen.
func (b *blur) climb(at image.Point, patches *field[patch], screen *backdrop) {
	i := patches.index(at)
	behind, purest := screen.cells.of(image.Pt(at.X>>1, at.Y>>1)).tone, &b.purest.at[i]
	seen, own := patches.at[i].tone.minus(behind), purest.minus(behind)
	furthest := square(own.u) + square(own.v)
	for _, way := range &sides {
		near := i + patches.index(way)
		if !patches.has(at.Add(way)) || b.steps.at[near] == 0 {
			continue
		}
		whole := b.purest.at[near].minus(behind)
		if far := square(whole.u) + square(whole.v); far > furthest {
			length := whole.dot(whole)
			if seen.dot(seen)-square(seen.dot(whole))/length < mixError*mixError*length {
				furthest, *purest = far, b.purest.at[near]
			}
		}
	}
}
