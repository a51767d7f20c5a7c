package opencl

import (
	"cmp"
	_ "embed"
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/clsource"
)

//go:embed rounding.cl
var roundingKernel string

// operands are those of rounding.cl, and then its results.
type operands [4]float32

var operations = [len(operands{})]string{"a product and a sum", "a fused multiply-add", "a division", "a square root"}

// checkRounding tries the device, since a driver's word on its arithmetic is not always kept.
func (g *gpu) checkRounding() error {
	const count = 1024
	return g.tryOperations("", seededOperands(count))
}

// seededOperands have sums that nearly cancel the products, so that it shows whether those were rounded. That also
// makes them exact as float64.
func seededOperands(count int) []operands {
	random, cases := rand.New(rand.NewPCG(1, 2)), make([]operands, count)
	number := func() float32 {
		return float32(math.Ldexp(float64(random.Float64())+1, random.IntN(80)-40)) * float32(1-2*random.IntN(2))
	}
	for i := range cases {
		a, b := number(), number()
		cases[i] = operands{a, b, -a * b * (1 + float32(random.Float32()/64))}
	}
	return cases
}

func (in operands) results() operands {
	a, b, c := in[0], in[1], in[2]
	return operands{float32(a*b) + c, float32(float64(float64(a)*float64(b)) + float64(c)), a / b, float32(math.Sqrt(math.Abs(float64(a))))}
}

// tryOperations puts definitions before the kernel.
func (g *gpu) tryOperations(definitions string, cases []operands) error {
	results, err := g.compute(definitions, cases)
	if err != nil {
		return unusable(err, checkDriver)
	}
	for i, in := range cases {
		for operation, want := range in.results() {
			if got := results[i][operation]; got != want {
				return unusable(fmt.Errorf("%s does not round %s as IEEE 754 does (it gave %x for %x), so its results would differ",
					g.info.Name, operations[operation], got, want), "update its driver, or "+chooseAnother)
			}
		}
	}
	return nil
}

func (g *gpu) compute(definitions string, cases []operands) ([]operands, error) {
	kernel, err := g.programs.build(definitions + clsource.Prelude + roundingKernel)
	if err != nil {
		return nil, err
	}
	defer kernel.Release()
	memory, err := g.NewBuffer(len(device.BytesOf(cases)))
	if err != nil {
		return nil, err
	}
	defer memory.Close()
	target, err := g.memory.find(memory.Address())
	if err := cmp.Or(err, memory.Write(device.BytesOf(cases))); err != nil {
		return nil, err
	}
	if err := g.queue.Launch(kernel, image.Pt(len(cases), 1), image.Pt(leastThreads, 1), target.Argument()); err != nil {
		return nil, err
	}
	results := make([]operands, len(cases))
	return results, memory.Read(device.BytesOf(results))
}
