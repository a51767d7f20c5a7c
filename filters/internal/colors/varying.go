package colors

import (
	"math"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
)

// frameVariables are those of an expression that is evaluated for each frame, in the order of variablesAt.
var frameVariables = []string{"n", "pts", "t", "r", "tb"}

func variablesAt(in filter.Input, stream filter.Stream) []float64 {
	rate := math.NaN()
	if stream.FrameRate.Num > 0 {
		rate = stream.FrameRate.Float()
	}
	return []float64{float64(in.Number), float64(in.Frames[0].PTS()), in.Seconds, rate, stream.Format.TimeBase.Float()}
}

// evaluator follows one option through a stream. It compiles the expression again only when that changes.
type evaluator struct {
	text     string
	compiled func([]float64) float64
}

// evaluate gives the value of each expression.
func evaluate(with []evaluator, variables []float64, expressions ...filter.Expression) (values [3]float64, err error) {
	for i, expression := range expressions {
		if e := &with[i]; e.text != expression.Text {
			if e.compiled, err = expression.Compile(); err != nil {
				return values, err
			}
			e.text = expression.Text
		}
		values[i] = with[i].compiled(variables)
	}
	return values, nil
}

// within clamps a value, and takes NaN for otherwise.
func within(value, low, high, otherwise float64) float64 {
	if math.IsNaN(value) {
		return otherwise
	}
	return min(max(value, low), high)
}

// latest keeps a stage for as long as what it was made from stays the same.
type latest[From comparable] struct {
	from  From
	known bool
	stage *kernel.Stage
}

func (l *latest[From]) of(from From, build func(From) *kernel.Stage) *kernel.Stage {
	if !l.known || from != l.from {
		l.from, l.known, l.stage = from, true, build(from)
	}
	return l.stage
}
