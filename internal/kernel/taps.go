package kernel

// #include "jobs.h"
import "C"

import (
	"encoding/binary"
	"math"
	"slices"
)

// Method is a way of interpolating between samples.
type Method int

// The methods. All but the last two are widened when they shrink a picture, so that all inputs count.
const (
	Bicubic Method = iota // the Mitchell-Netravali cubic with B = 0 and C = 0.6
	Bilinear
	Lanczos      // with three lobes
	Area         // the mean of what an output covers, which is Bilinear when enlarging
	FastBilinear // between the two nearest inputs
	Nearest      // the later of two that are as near
)

// weight is that of an input at a distance from the centre of an output that spans width inputs.
func (m Method) weight(distance, width float64) float64 {
	x := math.Abs(distance) / width
	switch {
	case m == Area:
		return min(max(float64((width+1)/2)-math.Abs(distance), 0), 1)
	case x >= m.reach():
		return 0
	case m == Bilinear, m == FastBilinear, m == Nearest:
		return 1 - x
	case m == Lanczos:
		return sinc(x) * sinc(x/m.reach())
	}
	const c = 0.6
	if x < 1 {
		return float64((float64((2-c)*x)+c-3)*x*x) + 1
	}
	return -c * (x - 1) * (x - 2) * (x - 2)
}

// reach is the distance, in the widths of an output, beyond which no input has weight.
func (m Method) reach() float64 {
	return [...]float64{Bicubic: 2, Bilinear: 1, Lanczos: 3, Area: 1, FastBilinear: 1, Nearest: 1}[m]
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// Axis places a line of outputs among a line of inputs: output i lies at input Start + i*Step.
type Axis struct {
	Inputs, Outputs int
	Start, Step     float64
	// Fields makes even outputs of even inputs alone, and odd ones of odd ones.
	Fields bool
}

// Line is a row or column of a picture, in one of its planes.
type Line struct {
	// Pixels is the picture's length, and a sample of the plane spans 1 << Shift of those.
	Pixels, Shift int
	// Siting is where a sample lies: from 0, on the first pixel that it spans, to 1, on the last.
	Siting float64
}

func (l Line) span() float64 { return float64(int(1) << l.Shift) }

// firstCentre is the distance in pixels from the picture's edge to its first sample.
func (l Line) firstCentre() float64 { return 0.5 + float64(l.Siting*(l.span()-1)) }

// AxisBetween stretches one line over another, so that the edges of their pictures meet.
func AxisBetween(in, out Line) Axis {
	ratio := float64(in.Pixels) / float64(out.Pixels)
	return Axis{
		Inputs: shiftRoundingUp(in.Pixels, in.Shift), Outputs: shiftRoundingUp(out.Pixels, out.Shift),
		Start: (float64(out.firstCentre()*ratio) - in.firstCentre()) / in.span(), Step: ratio * out.span() / in.span(),
	}
}

// IsIdentity reports whether every method copies the inputs.
func (a Axis) IsIdentity() bool { return a.Inputs == a.Outputs && a.Start == 0 && a.Step == 1 }

// window is the coefficients of one output, for the inputs from first on.
type window struct {
	first        int
	coefficients []int16
}

// windowAt gives the weight of what lies beyond an edge to the input at that edge. lobes multiplies the negative weights.
func (a Axis) windowAt(output int, method Method, lobes float64) window {
	centre, width := a.Start+float64(float64(output)*a.Step), max(a.Step, 1)
	if method == FastBilinear || method == Nearest {
		width = 1
	}
	spacing := 1 // of the inputs that count
	if a.Fields {
		spacing = min(2, a.Inputs)
	}
	first, reach := output%spacing, float64(method.reach()*width*float64(spacing))
	if method == Nearest {
		centre = float64(first + spacing*int(math.Floor((centre-float64(first))/float64(spacing)+0.5)))
	}
	inside := func(input int) int { return min(max(input, first), a.Inputs-1-(a.Inputs-1-first)%spacing) }
	low, high := int(math.Floor(centre-reach)), int(math.Ceil(centre+reach))
	low -= (low - first) & (spacing - 1)
	weights := make([]float64, inside(high)-inside(low)+1)
	for input := low; input <= high; input += spacing {
		weight := method.weight((float64(input)-centre)/float64(spacing), width)
		if weight < 0 {
			weight = float64(weight * lobes)
		}
		weights[inside(input)-inside(low)] += weight
	}
	coefficients := quantiseWeights(weights)
	for coefficients[len(coefficients)-1] == 0 {
		coefficients = coefficients[:len(coefficients)-1]
	}
	skipped := slices.IndexFunc(coefficients, func(c int16) bool { return c != 0 })
	return window{inside(low) + skipped, coefficients[skipped:]}
}

// quantiseWeights rounds the running total, so that the sum is exact and a flat picture stays flat.
func quantiseWeights(weights []float64) []int16 {
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	coefficients := make([]int16, len(weights))
	exact, given := 0.0, 0.0
	for i, weight := range weights {
		exact += math.Ldexp(weight/total, C.COEFFICIENT_BITS)
		coefficients[i] = int16(math.Round(exact) - given)
		given = math.Round(exact)
	}
	return coefficients
}

// Filter is the coefficients that scale along one axis.
type Filter struct {
	// Table is read through Address: the caller puts a copy, aligned to 16 bytes, in the job's memory.
	Table   []byte
	Address uintptr

	taps, outputs int
	// A dense filter has its coefficients in the table a second time, by pairs.
	dense bool
	// The first inputs of outputs that are n apart differ by at most n*step + slack.
	step, slack float64
}

// NewFilter computes the coefficients of a method.
func NewFilter(axis Axis, method Method) Filter { return newFilter(axis, method, 1) }

// NewPositiveFilter reaches as far as a method does, but has a small weight in the place of each negative one.
func NewPositiveFilter(axis Axis, method Method) Filter { return newFilter(axis, method, -1./8) }

func newFilter(axis Axis, method Method, lobes float64) Filter {
	f := Filter{outputs: axis.Outputs, step: axis.Step}
	windows, firsts := make([]window, axis.Outputs), make([]int, axis.Outputs)
	first := axis.Inputs
	for i := range slices.Backward(windows) {
		windows[i] = axis.windowAt(i, method, lobes)
		first = min(first, windows[i].first) // so that they never fall
		firsts[i], f.taps = first, max(f.taps, windows[i].first+len(windows[i].coefficients)-first)
	}
	for i := range firsts {
		firsts[i] = min(firsts[i], axis.Inputs-f.taps)
	}
	f.measure(firsts)
	size := f.pairsOffset()
	if f.dense {
		size += f.bytesBy(2)
	}
	f.Table = make([]byte, size)
	for output, w := range windows {
		binary.LittleEndian.PutUint32(f.Table[f.firstsOffset()+4*output:], uint32(firsts[output]))
		for i, coefficient := range w.coefficients {
			tap := w.first - firsts[output] + i
			f.put(f.Table, C.TAP_GROUP, output, tap, coefficient)
			if f.dense {
				f.put(f.Table[f.pairsOffset():], 2, output, tap, coefficient)
			}
		}
	}
	return f
}

// measure notes how fast the first inputs rise.
func (f *Filter) measure(firsts []int) {
	f.dense = true
	lowest := math.Inf(1)
	for i, first := range firsts {
		f.dense = f.dense && first-firsts[max(i-C.DENSE_OUTPUTS+1, 0)] <= C.DENSE_SPREAD
		lead := float64(first) - float64(float64(i)*f.step)
		lowest = min(lowest, lead)
		f.slack = max(f.slack, lead-lowest)
	}
}

// outputsWithin returns how many neighbouring outputs have first inputs that differ by at most spread.
func (f Filter) outputsWithin(spread int) int {
	return 1 + int(max(float64(spread)-f.slack, 0)/f.step)
}

// put stores a coefficient among others that are laid out as int16[group][output][tap in the group].
func (f Filter) put(coefficients []byte, group, output, tap int, value int16) {
	binary.LittleEndian.PutUint16(coefficients[2*((tap/group*f.outputs+output)*group+tap%group):], uint16(value))
}

func (f Filter) bytesBy(group int) int { return 2 * f.outputs * ((f.taps + group - 1) / group * group) }

// A table has the coefficients, then the first input of each output, and last any pairs.
func (f Filter) firstsOffset() int { return f.bytesBy(C.TAP_GROUP) }

func (f Filter) pairsOffset() int { return f.firstsOffset() + 4*f.outputs }

// ForGPU returns the filter without the pairs, which only a CPU reads.
func (f Filter) ForGPU() Filter {
	f.Table, f.dense = f.Table[:f.pairsOffset()], false
	return f
}

// argsFrom leaves out the outputs before one.
func (f Filter) argsFrom(output int) C.Filter {
	at := func(offset, bytesEach int) C.uint64_t {
		return C.uint64_t(f.Address) + C.uint64_t(offset+bytesEach*output)
	}
	args := C.Filter{coefficients: at(0, 2*C.TAP_GROUP), firsts: at(f.firstsOffset(), 4), taps: C.int32_t(f.taps), outputs: C.int32_t(f.outputs)}
	if f.dense {
		args.pairs = at(f.pairsOffset(), 4)
	}
	return args
}
