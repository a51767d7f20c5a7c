package bandhash

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

// stats writes one line for each frame, unbuffered so that another program can follow it.
type stats struct{ file io.WriteCloser }

type statsLine struct {
	Frame int64 `json:"frame"`
	// Time is nil for a frame with no timestamp.
	Time    *float64 `json:"time"`
	Changed []int    `json:"changed"`
	Hashes  []string `json:"hashes"`
}

func createStats(setup filter.Setup, path string) (*stats, error) {
	file, err := setup.Create(path)
	if err != nil {
		return nil, fmt.Errorf("stats_file: %w", err)
	}
	return &stats{file}, nil
}

func (s *stats) write(in filter.Input, result ops.BandResult) error {
	line := statsLine{Frame: in.Number, Changed: append([]int{}, result.Changed...)}
	if !math.IsNaN(in.Seconds) {
		line.Time = &in.Seconds
	}
	for _, hash := range result.Hashes {
		line.Hashes = append(line.Hashes, fmt.Sprintf("%016x", hash))
	}
	return json.NewEncoder(s.file).Encode(line)
}

func (s *stats) close() error { return s.file.Close() }
