package graph_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// editedScreen returns pictures that each differ from the one before in a few bytes, or in none.
func editedScreen(t *testing.T, random *rand.Rand, format frame.Format) []*frame.Frame {
	pictures := []*frame.Frame{testpicture.Noise(t, format, 1)}
	for len(pictures) < 24 {
		next := testpicture.Keeper(t)(frame.New(format))
		for y := range format.Height {
			copy(next.Plane(0).Row(y), pictures[len(pictures)-1].Plane(0).Row(y))
		}
		for range random.IntN(3) {
			next.Plane(0).Row(random.IntN(format.Height))[random.IntN(4*format.Width)] ^= 0xC0
		}
		pictures = append(pictures, next)
	}
	for number, picture := range pictures {
		picture.SetPTS(int64(number))
	}
	return pictures
}

const hashPlace = "HASH"

// randomScreenGraph returns a chain with places for band_hash.
func randomScreenGraph(random *rand.Rand) string {
	between := func() string {
		return pick(random, "null", "null", "null", "lavfi.vflip", "vflip", "hflip", "negate", "framestep=2", "reverse",
			"drawbox=w=9:h=7:t=fill:enable='mod(n,3)'", "crop=iw-2:ih-4:2:'mod(n,2)*2'")
	}
	chain := []string{
		hashPlace, between(), "colorconv=format=" + pick(random, "nv12", "yuv420p", "p010", "yuv444p"),
		pick(random, "null", hashPlace), between(),
		pick(random, "null", "split[a][b];[b]chromakey=gray:0.1:0.2[k];[a][k]overlay=x=n-5:y=2"),
	}
	return strings.ReplaceAll(strings.Join(chain, ","), ",null", "")
}

// recordWithDelay reads each result only after a random number of later ones, as an encoder does.
func recordWithDelay(t *testing.T, text string, config graph.Config, pictures []*frame.Frame) (samples [][]byte, plan string) {
	description, err := graph.Parse(text, filters.All())
	require.NoError(t, err)
	config.Inputs = []graph.Input{{Format: pictures[0].Format(), FrameRate: frame.Rational{Num: 25, Den: 1}}}
	g, err := graph.New(description, config)
	require.NoError(t, err)
	defer func() { assert.NoError(t, g.Close()) }()

	var held []*frame.Frame
	keepOnly := func(count int) {
		for ; len(held) > count; held = held[1:] {
			samples = append(samples, graphtest.Samples(testpicture.Move(t, config.Device, held[0], frame.Host)))
			held[0].Release()
		}
	}
	for delays := rand.New(rand.NewPCG(1, 2)); ; {
		result, err := g.Receive(t.Context(), 0)
		var need *graph.NeedInputError
		switch {
		case errors.Is(err, io.EOF):
			keepOnly(0)
			return samples, g.Plan().String()
		case !errors.As(err, &need):
			held = append(held, testpicture.Keeper(t)(result, err))
			keepOnly(delays.IntN(5))
		case len(pictures) == 0:
			g.CloseInput(0)
		default:
			require.NoError(t, g.Send(0, pictures[0]))
			pictures = pictures[1:]
		}
	}
}

// The graph with no band_hash and no fusion, on the CPU, does all the work for every frame.
func TestRandomGraphsOverRandomEditsGiveThePlainBytes(t *testing.T) {
	t.Run("CUDA", func(t *testing.T) { checkRandomEdits(t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})) })
	testpicture.OnEachOpenCL(t, checkRandomEdits)
}

func checkRandomEdits(t *testing.T, device *hwctx.Device) {
	var plans strings.Builder
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		pictures := editedScreen(t, random, frame.Format{
			Width: pick(random, 32, 37, 48), Height: pick(random, 24, 33), Pixel: pick(random, frame.BGRA, frame.BGRX, frame.ARGB),
			TimeBase: frame.Rational{Num: 1, Den: 25},
		})
		template := randomScreenGraph(random)
		text := strings.ReplaceAll(template, hashPlace, fmt.Sprint("band_hash=rows=", pick(random, 2, 3, 4, 8, 32)))
		plain := graph.Config{Device: device, Placement: graph.OnCPU, NoFuse: true, Outputs: []graph.Output{{}}}
		want, _ := recordWithDelay(t, strings.ReplaceAll(template, hashPlace, "null"), plain, pictures)
		require.NotEmpty(t, want)

		for placement, memory := range map[graph.Placement]frame.Memory{graph.OnCPU: frame.Host, graph.OnCUDA: device.Memory()} {
			for _, noFuse := range []bool{false, true} {
				config := graph.Config{Device: device, Placement: placement, NoFuse: noFuse, Outputs: []graph.Output{{Memory: memory}}}
				got, plan := recordWithDelay(t, text, config, pictures)
				require.True(t, assert.ObjectsAreEqual(want, got), "seed %d: %s\n%s", seed, text, plan)
				plans.WriteString(plan)
			}
		}
	}
	assert.Contains(t, plans.String(), "band_hash+colorconv")
	assert.Contains(t, plans.String(), "chromakey+overlay")
}

func TestAnEditUploadsOnlyItsBand(t *testing.T) {
	const width, height, rows = 64, 128, 32
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	format := frame.Format{Width: width, Height: height, Pixel: frame.BGRX, TimeBase: frame.Rational{Num: 1, Den: 25}}
	first, second := testpicture.Noise(t, format, 1), testpicture.Noise(t, format, 1)
	first.SetPTS(0)
	second.SetPTS(1)
	second.Plane(0).Row(70)[0]++
	for _, placement := range []graph.Placement{graph.Cheapest, graph.OnCUDA} {
		before := testenv.ReadCounters(t)
		config := graph.Config{Device: device, Placement: placement, Outputs: []graph.Output{{Memory: frame.CUDA}}}
		recordWithDelay(t, "band_hash,colorconv", config, []*frame.Frame{first, second})
		assert.EqualValues(t, 4*width*(height+rows), testenv.ReadCounters(t).Since(before).BytesUploaded)
	}
}
