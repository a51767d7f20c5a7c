package encode

import (
	"math"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// ForcedKeyframes are those that the user has placed. Package pipeline documents the fields.
type ForcedKeyframes struct {
	At                 []time.Duration
	Expression         string
	AtSource, AtScenes bool
}

// forcer finds them, picture by picture.
type forcer struct {
	ForcedKeyframes
	expression *av.Expression
	first      time.Duration
	// These are the expression's variables.
	count, forced, lastForced, lastForcedAt float64
}

func newForcer(keyframes ForcedKeyframes) (f forcer, err error) {
	keyframes.At = slices.Sorted(slices.Values(keyframes.At))
	f = forcer{ForcedKeyframes: keyframes, lastForced: math.NaN(), lastForcedAt: math.NaN()}
	if f.Expression == "" {
		return f, nil
	}
	if f.expression, err = av.ParseExpression(f.Expression, []string{"n", "n_forced", "prev_forced_n", "prev_forced_t", "t"}); err != nil {
		err = stage.Invalid("the keyframes' expression %s is wrong: %w", f.Expression, err)
	}
	return f, err
}

func (f *forcer) forces(picture *frame.Frame, rate frame.Rational) bool {
	now, _ := picture.Time()
	period := timeline.Period(rate)
	isForced := f.AtSource && stage.AVFrame(picture).IsKey() || f.AtScenes && stage.AVFrame(picture).StartsScene()
	for len(f.At) > 0 && f.At[0] < now+timeline.ToTime(1, period)/2 { // the nearest picture stands for a time
		f.At, isForced = f.At[1:], true
	}
	if f.expression == nil {
		return isForced
	}
	if f.count == 0 {
		f.first = now
	}
	// A container's rounding must not make a picture miss its turn.
	elapsed := now - f.first
	if onGrid := timeline.ToTime(timeline.ToTicks(elapsed, period), period); (onGrid - elapsed).Abs() <= time.Millisecond {
		elapsed = onGrid
	}
	if f.expression.Eval([]float64{f.count, f.forced, f.lastForced, f.lastForcedAt, elapsed.Seconds()}) != 0 {
		f.forced, f.lastForced, f.lastForcedAt, isForced = f.forced+1, f.count, elapsed.Seconds(), true
	}
	f.count++
	return isForced
}
