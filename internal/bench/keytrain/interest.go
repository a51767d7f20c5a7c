package main

import (
	"image"
	"math/rand/v2"
	"slices"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/kernel"
)

// interestsOf says how likely each block should be to become an example. Most are plainly right, and teach little. It
// also reports whether what was taken for the screen is the screen.
func interestsOf(plate *plates.Plate, verdicts []float32, blocks image.Point) (interests []float32, found bool) {
	const plainScreen, plainSubject, doubtfulScreen, doubtfulSubject, beside, reach = 0.035, 0.08, 0.35, 0.6, 0.6, 2
	interests = make([]float32, len(verdicts))
	var screen, solidScreen int
	for i, verdict := range verdicts {
		cover := 0
		for _, at := range pixelsOf(plate, image.Pt(i%blocks.X, i/blocks.X)) {
			cover += int(plate.Alpha[at])
		}
		switch cover {
		case 0:
			interests[i] = max(interests[i], plainScreen+doubtfulScreen*min(max(4*(verdict-kernel.ClearVerdict), 0), 1))
			if screen++; verdict >= kernel.SolidVerdict {
				solidScreen++
			}
		case 4 * 255:
			interests[i] = max(interests[i], plainSubject+doubtfulSubject*min(4*(1-verdict), 1))
		default:
			for _, step := range [...]int{-1, 1, -reach, reach, -blocks.X, blocks.X, -reach * blocks.X, reach * blocks.X} {
				near := &interests[min(max(i+step, 0), len(interests)-1)]
				*near = max(*near, beside)
			}
			interests[i] = 1
		}
	}
	return interests, 2*solidScreen < screen
}

// draw picks indices in proportion to their interest, and returns the sum of all interests too.
func draw(interests []float32, count int, random *rand.Rand) (drawn []int, total float32) {
	sums, sum := make([]float64, len(interests)), 0.0
	for i, interest := range interests {
		sum += float64(interest)
		sums[i] = sum
	}
	for i := range count {
		at, _ := slices.BinarySearch(sums, (float64(i)+random.Float64())/float64(count)*sum)
		drawn = append(drawn, at)
	}
	random.Shuffle(count, func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return drawn, float32(sum)
}
