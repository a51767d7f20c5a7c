package gpubench

import (
	"sync"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
)

func toneMapping(from kernel.ColorSpace) func(*arena) []kernel.Launch {
	once := sync.OnceValue(func() kernel.Stage {
		return kernel.ColorConversion(from, kernel.SDRVideo, kernel.NominalPeak, p010, nv12)
	})
	return func(a *arena) []kernel.Launch {
		stage := once()
		stages := []kernel.Stage{stage.WithTableAt(a.table(filter.Bytes(stage.Table)))}
		return kernel.Point{Src: a.image(&a.sources, p010), Dst: a.image(&a.results, nv12), Stages: stages}.Launches()
	}
}
