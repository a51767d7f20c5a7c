package main

import (
	"image"

	"github.com/gofilter/gofilter/internal/bench/plates"
)

// sizes go round in turn. Their number is prime to the periods with which seeds pick people.
var sizes = []image.Point{
	{640, 360}, {480, 270}, {960, 540}, {640, 360}, {1280, 720}, {320, 180}, {640, 480}, {960, 540}, {640, 360},
	{540, 540}, {640, 360}, {960, 540}, {480, 270}, {1280, 720}, {640, 360}, {800, 450}, {1920, 1080},
}

// course lists the plates to learn from: assorted ones of many sizes, a few of each other family with people, cut-outs,
// collages and bands.
func course(seeds int, photos []string) (specs []plates.Spec) {
	const seedsPerOther, others = 14, int(plates.Assorted)
	for seed := range seeds {
		for _, screen := range plates.Screens {
			size := sizes[len(specs)%len(sizes)]
			specs = append(specs, plates.Spec{
				Family: plates.Assorted, Screen: screen, Seed: seed, Width: size.X, Height: size.Y, Frames: 1,
				FullChroma: len(specs)%4 == 0 && size.Y < 720,
			})
		}
	}
	for i := range seeds / seedsPerOther * others {
		for _, screen := range plates.Screens {
			specs = append(specs, plates.Spec{
				Family: plates.Family(i % others), Screen: screen, Seed: i + i/others, Width: 640, Height: 360, Frames: 1,
			})
		}
	}
	for seed := range seeds / 3 {
		for _, screen := range plates.Screens {
			specs = append(specs, plates.Spec{Family: plates.Cutout, Screen: screen, Seed: seed, Width: 640, Height: 360, Frames: 1})
		}
	}
	for seed := range seeds {
		for _, screen := range plates.Screens {
			size := sizes[len(specs)%len(sizes)]
			if size.Y > 720 {
				size = sizes[0]
			}
			spec := plates.Spec{Family: plates.Collage, Screen: screen, Seed: seed, Width: size.X, Height: size.Y, Frames: 1, FullChroma: len(specs)%5 == 0}
			if len(photos) > 0 && seed%2 == 1 {
				spec.Photo = photos[len(specs)/2%len(photos)]
			}
			specs = append(specs, spec)
		}
	}
	for seed := range seeds / 4 {
		for _, screen := range plates.Screens {
			size := [...]image.Point{{320, 180}, {640, 360}, {320, 180}, {480, 270}}[len(specs)%4]
			specs = append(specs, plates.Spec{Family: plates.Banded, Screen: screen, Seed: seed, Width: size.X, Height: size.Y, Frames: 1})
		}
	}
	return specs
}
