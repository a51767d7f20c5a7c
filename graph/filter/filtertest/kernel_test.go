package filtertest

import (
	_ "embed"
	"errors"
	"image"
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/simdriver"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

//go:generate clang-19 -x cuda --cuda-device-only -nocudainc -nocudalib -nostdlibinc -O1 -S -fno-ident -Wno-unknown-cuda-version --cuda-gpu-arch=sm_52 --cuda-feature=+ptx60 testdata/dilate.cu -o testdata/dilate.ptx

//go:embed testdata/dilate.ptx
var dilatePTX string

// kernelFlaw is one mistake that the author of a KernelFilter might make.
type kernelFlaw int

const (
	soundKernel kernelFlaw = iota
	reachesTooFar
	readsTheClock
	launchesFromTheTop
	lacksCUDA
	hasTwoInputs
	disablesAConversion
	failsToLoad
)

// rowsWritten counts the rows that dilations have been asked for.
var rowsWritten atomic.Int64

// dilation takes the brightest sample within some rows, and adds an amount to it through a table.
type dilation struct {
	flaw           kernelFlaw
	radius, amount int
}

func dilationWith(flaw kernelFlaw) filter.Definition {
	return filter.Definition{Name: "dilate", Summary: "Dilate.", New: func() filter.Filter { return &dilation{flaw: flaw, radius: 1} }}
}

func (d *dilation) Options() []filter.Option {
	return []filter.Option{
		filter.Int(&d.radius, "radius", 0, 99, "How far.").Changeable(),
		filter.Int(&d.amount, "amount", 0, 255, "How much.").Changeable(),
	}
}

func (d *dilation) Traits() filter.Traits {
	pads := []filter.Pad{{Pixels: []frame.PixelFormat{"gray"}}}
	if d.flaw == hasTwoInputs {
		pads = append(pads, pads[0])
	}
	return filter.Traits{Inputs: pads, CUDA: true, Enable: true, TimeInvariant: true, Bands: true}
}

func (d *dilation) Output(inputs []filter.Stream) (frame.Format, error) {
	out := inputs[0].Format
	if d.flaw == disablesAConversion {
		out.Pixel = frame.YUV444P
	}
	return out, nil
}

func (d *dilation) Open(setup filter.Setup) (filter.Processor, error) {
	return filter.OpenKernel(setup, d)
}

func (d *dilation) Kernel(filter.Setup) (filter.Kernel, error) {
	curve := make([]byte, 256+d.amount) // so that a change also resizes the table
	for i := range curve {
		curve[i] = byte(i + d.amount)
	}
	kernel := filter.Kernel{CPU: func(s filter.Strip) { d.onCPU(s, curve) }, CUDA: d.onCUDA, PTX: dilatePTX, Table: curve, Reach: d.radius}
	switch d.flaw {
	case reachesTooFar:
		kernel.Reach--
	case lacksCUDA:
		kernel.CUDA = nil
	case failsToLoad:
		return kernel, errors.New("no curve")
	}
	return kernel, nil
}

func (d *dilation) onCPU(s filter.Strip, curve []byte) {
	rowsWritten.Add(int64(s.To - s.From))
	in := s.In.Plane(0)
	for y := s.From; y < s.To; y++ {
		out := s.Out.Plane(0).Row(y)
		for x := range out {
			var brightest byte
			for row := max(y-d.radius, 0); row < min(y+d.radius+1, in.Rows); row++ {
				brightest = max(brightest, in.Row(row)[x])
			}
			if out[x] = curve[brightest]; d.flaw == readsTheClock && s.Seconds > 10 {
				out[x]++
			}
		}
	}
}

func (d *dilation) onCUDA(s filter.Strip) hwctx.Launch {
	rowsWritten.Add(int64(s.To - s.From))
	if d.flaw == launchesFromTheTop {
		s.From, s.To = 0, s.To-s.From
	}
	in, out := s.In.Plane(0), s.Out.Plane(0)
	return hwctx.Launch{Entry: "dilate", Arguments: []hwctx.Argument{
		hwctx.Arg(in.Address), hwctx.Arg(int64(in.Stride)), hwctx.Arg(out.Address), hwctx.Arg(int64(out.Stride)), hwctx.Arg(s.Table),
		hwctx.Arg(int32(in.RowBytes)), hwctx.Arg(int32(in.Rows)), hwctx.Arg(int32(d.radius)), hwctx.Arg(int32(s.From)), hwctx.Arg(int32(s.To)),
	}}
}

func TestASoundKernelKeepsTheRules(t *testing.T) {
	assert.Empty(t, check(t, dilationWith(soundKernel),
		Case{Options: []graph.Option{graph.Set("radius", 0)}, Changes: []graph.Option{graph.Set("amount", 9)}},
		Case{Changes: []graph.Option{graph.Set("radius", 3)}, Frames: 8, Sizes: []image.Point{{9, 21}}},
		Case{Options: []graph.Option{graph.Set("radius", 99)}, Sizes: []image.Point{{3, 5}}},
	))
}

func TestEachFlawOfAKernelIsFoundAndNamed(t *testing.T) {
	for flaw, message := range map[kernelFlaw]string{
		reachesTooFar:       "given changed bands (is its reach right?)",
		readsTheClock:       "it declares TimeInvariant, but the same picture gives another result",
		launchesFromTheTop:  "given changed bands (is its reach right?), on CUDA",
		lacksCUDA:           "its Kernel has no CUDA",
		hasTwoInputs:        "at most one input",
		disablesAConversion: "must give the size and pixel format that it takes",
		failsToLoad:         "its Open fails: no curve",
	} {
		assert.Contains(t, check(t, dilationWith(flaw), Case{Sizes: []image.Point{{33, 17}}}), message)
	}
}

// movingLine has four frames of 64 rows, of which the third and the fourth differ from the first two in row 30.
const movingLine = `color=s=16x64:r=1:d=4, format=gray, geq=lum='X+Y+99*eq(Y,30)*gte(N,2)'`

func dilating(text string) graphtest.Job {
	return graphtest.Job{Graph: text, Extra: []filter.Definition{dilationWith(soundKernel)}}
}

func TestAKernelRedoesOnlyTheRowsWithinReachOfAChange(t *testing.T) {
	// Behind the second filter no frame is held, so the first can draw over its result.
	const chain = ", dilate=2:7, vflip, hflip, vflip, hflip"
	want := dilating(movingLine + chain).Run(t).Outputs[0]
	for kind, placement := range map[hwctx.Kind]graph.Placement{hwctx.CPU: graph.OnCPU, hwctx.CUDA: graph.OnCUDA} {
		job := dilating(movingLine + ", band_hash=rows=8" + chain)
		job.Config.Device, job.Config.Placement = graphtest.Device(t, kind), placement
		rowsWritten.Store(0)
		assert.Equal(t, want.Digest(), job.Run(t).Outputs[0].Digest())
		assert.EqualValues(t, 64+3*8, rowsWritten.Load())
	}
}

func TestBandsStayTrueWhenKernelsTakeTurns(t *testing.T) {
	const turns = `dilate=0:7:enable='eq(n,0)', dilate=1:50:enable='eq(n,1)', dilate=0:1`
	want := dilating(movingLine + "," + turns).Run(t).Outputs[0]
	got := dilating(movingLine + ", band_hash=rows=3," + turns).RunOnBoth(t).Outputs[0]
	assert.Equal(t, want.Digest(), got.Digest())
	assert.Len(t, got.Frames[1].Bands().Changed, 22)
	assert.Empty(t, got.Frames[3].Bands().Changed)
}

func counters(t *testing.T) simdriver.Counters {
	now, err := simdriver.ReadCounters(os.Getpid())
	require.NoError(t, err)
	return now
}

func TestATableIsUploadedOnce(t *testing.T) {
	testenv.RequireSimulator(t)
	uploaded := func(text string) int {
		job, before := dilating(movingLine+text), counters(t)
		job.Config.Device, job.Config.Placement = graphtest.Device(t, hwctx.CUDA), graph.OnCUDA
		job.Run(t)
		return int(counters(t).Since(before).BytesUploaded)
	}
	assert.Equal(t, 256, uploaded(",dilate,dilate")-uploaded(",dilate"))
}

// shifter mixes the two rows of luma that share a row of chroma, and that row.
type shifter struct{}

func (shifter) Options() []filter.Option { return nil }

func (shifter) Traits() filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Pixels: []frame.PixelFormat{frame.YUV420P}}}, Bands: true, TimeInvariant: true}
}

func (shifter) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }
func (s shifter) Open(setup filter.Setup) (filter.Processor, error) {
	return filter.OpenKernel(setup, s)
}

func (shifter) Kernel(filter.Setup) (filter.Kernel, error) {
	return filter.Kernel{CPU: func(s filter.Strip) {
		luma := s.In.Plane(0)
		for y := s.From; y < s.To; y += 2 {
			below := min(y+1, luma.Rows-1)
			copy(s.Out.Plane(0).Row(y), luma.Row(below))
			copy(s.Out.Plane(0).Row(below), luma.Row(y))
			copy(s.Out.Plane(1).Row(y/2), luma.Row(y))
			copy(s.Out.Plane(2).Row(y/2), s.In.Plane(1).Row(y/2))
		}
	}}, nil
}

func TestStripsAndBandsSplitNoRowOfChroma(t *testing.T) {
	definition := filter.Definition{Name: "shifter", Summary: "Shift.", New: func() filter.Filter { return shifter{} }}
	assert.Empty(t, check(t, definition))

	const line = `color=s=16x64:r=1:d=4, format=yuv420p, geq=lum='X+Y+99*eq(Y,32)*gte(N,2)':cb=X:cr=Y`
	run := func(text string) graphtest.Clip {
		return graphtest.Job{Graph: line + text, Extra: []filter.Definition{definition}}.Run(t).Outputs[0]
	}
	got := run(", band_hash=rows=3, shifter")
	assert.Equal(t, run(", shifter").Digest(), got.Digest())
	assert.Subset(t, got.Frames[2].Bands().Changed, []int{10, 11}, "rows 32 and 33")
}

func TestAFailedTableLeaksNothing(t *testing.T) {
	testenv.RequireSimulator(t)
	setup := filter.Setup{Device: graphtest.Device(t, hwctx.CUDA), Output: frame.Format{Memory: frame.CUDA}}
	for _, call := range []string{"cuMemAlloc_v2", "cuMemcpy2DAsync_v2"} {
		t.Run(call, func(t *testing.T) {
			before := counters(t)
			testenv.Use(t, testenv.Fail(call, 0))
			_, err := filter.NewTable(setup, []byte{1})
			require.ErrorContains(t, err, "CUDA could not")
			assert.Zero(t, counters(t).Since(before).LiveAllocations)
		})
	}
	assert.Panics(t, func() { filter.Bytes([]string{"a pointer"}) })
}
