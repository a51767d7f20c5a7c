package patch

import (
	"cmp"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// subtitles takes the masks that libass gives to libavfilter. It is not asked while the same events stand still.
type subtitles struct {
	*sheet
	drawer *lavfi.Drawer
	latest av.Drawn
}

func openSubtitles(f lavfi.Filter, s *sheet) (artist, error) {
	drawer, err := lavfi.OpenDrawer(f, s.stream)
	return &subtitles{sheet: s, drawer: drawer}, err
}

func (s *subtitles) draw(in filter.Input) error {
	if s.latest.HoldsAt(in.Seconds) {
		return nil
	}
	drawn, err := av.Drawing{}.Watch(func() error { return s.drawer.Draw(s.pixels, s.stride, in.Frames[0]) })
	if s.latest = drawn; err != nil || !drawn.Changed() {
		return err
	}
	format, matrix := s.stream.Format, s.stream.Matrix
	if ops.CanvasOf(format, matrix, matrix).IsStandard() {
		matrix = cmp.Or(frame.Matrix(drawn.ScriptMatrix()), matrix)
	}
	s.patch.Clear()
	for image := range drawn.Images() {
		if err := s.patch.Add(ops.Mask{
			Area: image.Area, Bytes: kernel.Plane{Address: image.Address, Stride: image.Stride},
			Gain: float64(image.Color.A) / math.MaxUint8, Codes: ops.CodesOf(image.Color, format, matrix),
		}); err != nil {
			return err
		}
	}
	return nil
}

func (s *subtitles) close() { s.drawer.Close() }
