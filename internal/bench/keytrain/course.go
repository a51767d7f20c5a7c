package main

import (
	"image"

	"github.com/gofilter/gofilter/internal/bench/plates"
)

// Sizes go round in turn. Their number is prime to the periods with which seeds pick people.
var (
	anySize = []image.Point{
		{640, 360}, {480, 270}, {960, 540}, {640, 360}, {1280, 720}, {320, 180}, {640, 480}, {960, 540}, {640, 360},
		{540, 540}, {640, 360}, {960, 540}, {480, 270}, {1280, 720}, {640, 360}, {800, 450}, {1920, 1080},
	}
	smallSizes = []image.Point{{640, 360}, {320, 180}, {640, 360}, {480, 270}, {640, 360}, {960, 540}, {640, 360}}
	leastSizes = []image.Point{{320, 180}, {480, 270}, {320, 180}, {640, 360}}
	oneSize    = []image.Point{{640, 360}}
)

// The syllabus says what share of the seeds each family gets.
var syllabus = []struct {
	family plates.Family
	share  float64
	sizes  []image.Point
}{
	{plates.Assorted, 0.8, anySize},
	{plates.Collage, 1, smallSizes},
	{plates.Cutout, 0.6, smallSizes},
	{plates.Dusky, 0.35, smallSizes},
	{plates.Wired, 0.35, smallSizes},
	{plates.Banded, 0.25, smallSizes},
	{plates.Veiled, 0.2, oneSize},
	{plates.Studio, 0.06, oneSize},
	{plates.Gamma, 0.08, oneSize},
	{plates.Sharpened, 0.08, oneSize},
	{plates.Motley, 0.08, oneSize},
	{plates.Shadowed, 0.08, oneSize},
	{plates.PopUp, 0.08, oneSize},
	{plates.Draped, 1, leastSizes},
}

// course lists the plates to learn from.
func course(seeds int, photos []string) (specs []plates.Spec) {
	for _, part := range syllabus {
		for seed := range int(float64(seeds) * part.share) {
			for _, screen := range plates.Screens {
				turn := seed*len(plates.Screens) + int(screen)
				size := part.sizes[turn%len(part.sizes)]
				spec := plates.Spec{Family: part.family, Screen: screen, Seed: seed, Width: size.X, Height: size.Y, Frames: 1}
				if part.family < plates.Assorted { // Or these would all have the same people.
					spec.Seed += int(part.family) * 100
				} else {
					spec.FullChroma = turn%5 == 0 && size.Y < 720
				}
				if part.family >= plates.Cutout && len(photos) > 0 && seed%2 == 1 {
					spec.Photo = photos[turn/2%len(photos)]
				}
				specs = append(specs, spec)
			}
		}
	}
	return specs
}
