package bandhash

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

type statsLine struct {
	Frame int64 `json:"frame"`
	// Time is nil for a frame with no timestamp.
	Time    *float64 `json:"time"`
	Changed []int    `json:"changed"`
	Hashes  []string `json:"hashes"`
}

// writeStats writes the line for one frame, unbuffered so that another program can follow it.
func writeStats(file io.Writer, in filter.Input, result ops.BandResult) error {
	line := statsLine{Frame: in.Number, Changed: append([]int{}, result.Changed...)}
	if !math.IsNaN(in.Seconds) {
		line.Time = &in.Seconds
	}
	for _, hash := range result.Hashes {
		line.Hashes = append(line.Hashes, fmt.Sprintf("%016x", hash))
	}
	return json.NewEncoder(file).Encode(line)
}
