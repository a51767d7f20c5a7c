package gpubench

import (
	"image"
	"sync"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
)

// grade gives the stage of a colour filter for pictures of a size. Its time does not depend on the values.
type grade func(size image.Point) kernel.Stage

var (
	video = kernel.Encoding{Matrix: kernel.BT709}
	trip  = video.Trip(8)
)

func grading(result kernel.Layout, grades ...grade) func(*arena) []kernel.Launch {
	return func(a *arena) []kernel.Launch {
		job := kernel.Point{Src: a.image(&a.sources, nv12), Dst: a.image(&a.results, result)}
		for _, g := range grades {
			stage := g(a.size)
			if stage.Table != nil {
				stage = stage.WithTableAt(a.table(filter.Bytes(stage.Table)))
			}
			job.Stages = append(job.Stages, stage)
		}
		return job.Launches()
	}
}

func turningHue(image.Point) kernel.Stage {
	chroma := kernel.Affine{Gain: 0.9, Cross: 0.3, From: 128, To: 128}
	return *kernel.Affines{{Gain: 1.2}, chroma, chroma, kernel.Unchanged}.Stage(8)
}

func followingCurves(image.Point) kernel.Stage { return kernel.Curves(trip, ramp(3*256)) }

func balancing(image.Point) kernel.Stage {
	return kernel.BalanceStage(trip, kernel.BalanceParams{}, nil)
}

func mixingChannels(image.Point) kernel.Stage {
	return kernel.MixChannelsStage(trip, kernel.MixParams{Depth: 8}, nil)
}

var lookup = sync.OnceValue(func() kernel.Stage {
	const points = 33
	return kernel.LUT{Points: points, High: [3]float64{1, 1, 1}, Values: ramp(3 * points * points * points)}.Stage(trip, kernel.Tetrahedral)
})

func lookingUp(image.Point) kernel.Stage { return lookup() }

func vignetting(size image.Point) kernel.Stage {
	axis := func(length int) kernel.VignetteAxis {
		return kernel.VignetteAxis{Centre: float32(length) / 2, Scale: 1, Shift: 1, Last: int32(length - 1)}
	}
	reach := float32(size.X*size.X+size.Y*size.Y) / 4
	return kernel.VignetteStage(kernel.VignetteParams{X: axis(size.X), Y: axis(size.Y), AngleSquared: 0.4 / reach, ReachSquared: reach, Dither: 1, Depth: 8}, nil)
}

func keyingInRGB(image.Point) kernel.Stage {
	return kernel.ColorKey{Color: [3]float64{0, 1, 0}, Similarity: 0.3, Blend: 0.1}.Stage(video, nv12)
}

func removingSpill(image.Point) kernel.Stage {
	return kernel.RemoveSpillStage(trip, kernel.DespillParams{Depth: 8}, nil)
}

func ramp(count int) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(i) / float32(count)
	}
	return values
}
