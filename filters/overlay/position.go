package overlay

import (
	"errors"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

// The variables that change come first.
var variableNames = []string{
	"x", "y", "n", "t", "pos", "main_w", "W", "main_h", "H", "overlay_w", "w", "overlay_h", "h", "hsub", "vsub",
}

const (
	variableX = iota
	variableY
	variableNumber
	variableTime
)

// position computes where the top picture goes.
type position struct {
	x, y       func(values []float64) float64
	values     []float64
	everyFrame bool
}

func newPosition(o *overlay, main, top frame.Format) (*position, error) {
	x, xErr := o.x.Compile()
	y, yErr := o.y.Compile()
	if err := errors.Join(xErr, yErr); err != nil {
		return nil, err
	}
	unknown := math.NaN()
	p := &position{x: x, y: y, values: []float64{unknown, unknown, 0, unknown, unknown}, everyFrame: o.everyFrame}
	for _, size := range []int{main.Width, main.Height, top.Width, top.Height} {
		p.values = append(p.values, float64(size), float64(size))
	}
	shiftX, shiftY := main.Pixel.ChromaShift()
	p.values = append(p.values, math.Ldexp(1, shiftX), math.Ldexp(1, shiftY))
	if !p.everyFrame {
		p.compute()
	}
	return p, nil
}

func (o *overlay) placesLike(other *overlay) bool {
	return o.x.Text == other.x.Text && o.y.Text == other.y.Text && o.everyFrame == other.everyFrame
}

// compute takes x twice, since it may depend on y.
func (p *position) compute() {
	p.values[variableX] = p.x(p.values)
	p.values[variableY] = p.y(p.values)
	p.values[variableX] = p.x(p.values)
}

func (p *position) at(in filter.Input) (x, y int) {
	if p.everyFrame {
		// FFmpeg's overlay counts the frame in hand, so that tuned expressions see the first as 1.
		p.values[variableNumber], p.values[variableTime] = float64(in.Number+1), in.Seconds
		p.compute()
	}
	return coordinate(p.values[variableX]), coordinate(p.values[variableY])
}

// coordinate takes NaN for out of sight, which is how FFmpeg's users hide the picture.
func coordinate(value float64) int {
	const outOfSight = 1 << 24
	if math.IsNaN(value) {
		return outOfSight
	}
	return int(min(max(value, -outOfSight), outOfSight))
}
