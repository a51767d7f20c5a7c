package compose

import (
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// churn has guests join, leave and stall, and changes the scene, at random.
type churn struct {
	*studio
	random *rand.Rand
	guests []*guest
	logo   *Image
}

type guest struct {
	*Input
	format       frame.Format
	stalledUntil time.Duration
	hasLeft      bool
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (c *churn) duration(longest time.Duration) time.Duration {
	return time.Duration(c.random.Int64N(int64(longest)))
}

func (c *churn) event(now time.Duration) {
	switch kind := c.random.IntN(8); {
	case len(c.guests) == 0, kind < 2 && len(c.guests) < 5:
		c.join(now)
	case kind < 3:
		i := c.random.IntN(len(c.guests))
		c.guests[i].hasLeft = true
		c.guests[i].Close()
		c.guests = slices.Delete(c.guests, i, i+1)
	case kind < 5:
		g := pick(c.random, c.guests...)
		g.stalledUntil, g.format = now+c.duration(300*ms), pick(c.random, g.format, g.format, c.format())
	default:
		c.changeScene()
	}
}

func (c *churn) format() frame.Format {
	return frame.Format{
		Width: 9 + c.random.IntN(60), Height: 9 + c.random.IntN(40),
		Pixel: pick(c.random, frame.YUV420P, frame.YUV420P, frame.NV12, frame.YUVA420P, frame.BGRA, frame.BGRX, frame.YUV422P),
	}
}

func (c *churn) join(now time.Duration) {
	fallback := pick[Content](c.random, nil, grey, c.logo)
	g := &guest{Input: c.AddInput(InputConfig{Hold: 100 * ms, Fallback: fallback}), format: c.format()}
	c.guests = append(c.guests, g)
	origin := c.duration(time.Hour)
	var send func(at, interval time.Duration, next func() *frame.Frame)
	send = func(at, interval time.Duration, next func() *frame.Frame) {
		c.at(at+c.duration(10*ms), func() {
			if g.hasLeft {
				return
			}
			if at >= g.stalledUntil {
				c.push(g.Input, next(), origin+at)
			}
			send(at+interval, interval, next)
		})
	}
	send(now, pick(c.random, 17*ms, 33*ms, 100*ms), func() *frame.Frame { return c.noise(g.format) })
	send(now, block, func() *frame.Frame { return level(c.random.Float32()) })
}

func (c *churn) noise(format frame.Format) *frame.Frame {
	f, err := frame.New(format)
	if err != nil {
		panic(err)
	}
	state := c.random.Uint32()
	for i := range f.Planes() {
		for y, plane := 0, f.Plane(i); y < plane.Rows; y++ {
			for x, row := 0, plane.Row(y); x < len(row); x++ {
				state = state*1664525 + 1013904223
				row[x] = byte(state >> 24)
			}
		}
	}
	return f
}

func (c *churn) changeScene() {
	var layers []Layer
	for _, g := range c.guests {
		layers = append(layers, Layer{
			Content: g.Input, Fit: pick(c.random, Contain, Cover, Stretch), Opacity: pick(c.random, nil, nil, new(c.random.Float64())),
			Filter: pick(c.random, "", "", "", "hflip", "eq=contrast=1.3", "colorkey=gray:0.2:0.1"),
		})
	}
	if c.random.IntN(2) == 0 {
		layers = Grid(c.Bounds(), c.random.IntN(3), layers...)
	} else {
		layers = PictureInPicture(c.Bounds(), layers...)
	}
	corner := image.Pt(c.random.IntN(140)-20, c.random.IntN(80)-20)
	layers = append(layers, Layer{Content: c.logo, Rect: image.Rectangle{Min: corner, Max: corner.Add(image.Pt(c.random.IntN(50), c.random.IntN(50)))}})
	if c.random.IntN(200) == 0 {
		layers = append(layers, Layer{Content: Text{String: "On air", Size: 12}})
	}
	how := pick(c.random, Cut(), Fade(c.duration(300*ms)), Move(c.duration(300*ms)))
	assert.NoError(c.t, c.SetScene(Scene{Background: color.Gray{Y: uint8(c.random.Uint32())}, Layers: layers}, how))
}

type holdings struct{ frames, heap, resident, gpu int }

func residentBytes() (pages int) {
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &pages, &pages)
	return pages * os.Getpagesize()
}

// runChurn returns a checksum of each picture and each block of sound.
func runChurn(t *testing.T, kind hwctx.Kind, events int) (pictures, blocks []uint32) {
	const spacing = 15 * ms
	c := &churn{studio: newStudio(t, kind, Config{Width: 96, Height: 54}), random: rand.New(rand.NewPCG(16, 1))}
	logo := image.NewNRGBA(image.Rect(0, 0, 21, 13))
	for i := range logo.Pix {
		logo.Pix[i] = byte(i * 7)
	}
	c.logo = NewImage(logo)
	length := (time.Duration(events) * spacing).Truncate(period) + period
	pictures, blocks = make([]uint32, 0, length/period), make([]uint32, 0, length/block)
	c.onPicture = func(f *frame.Frame) {
		p := c.stillOf(f)
		assert.EqualValues(t, len(pictures), p.number, "a frame is missing")
		pictures = append(pictures, crc32.ChecksumIEEE(slices.Concat(p.planes[0].Pix, p.planes[1].Pix, p.planes[2].Pix)))
	}
	c.onSound = func(at time.Duration, samples []float32) {
		assert.Equal(t, time.Duration(len(blocks))*block, at, "sound is missing")
		blocks = append(blocks, crc32.ChecksumIEEE(device.BytesOf(samples)))
	}
	c.every(spacing, 0, time.Duration(events)*spacing, c.event)
	var held []holdings
	c.every(length/20, length/20, length, func(time.Duration) {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		h := holdings{frames: av.LiveFrames(), heap: int(memory.HeapAlloc), resident: residentBytes()}
		if kind == hwctx.CUDA && testenv.Simulated() {
			h.gpu = int(testenv.ReadCounters(t).LiveAllocations)
		}
		held = append(held, h)
	})
	c.runFor(length)
	require.Len(t, pictures, int(length/period))
	assert.Empty(t, c.log.String())

	median := func(of []holdings, figure func(holdings) int) int {
		of = slices.SortedFunc(slices.Values(of), func(a, b holdings) int { return figure(a) - figure(b) })
		return figure(of[len(of)/2])
	}
	assertFlat := func(what string, slack int, figure func(holdings) int) {
		early, late := median(held[:6], figure), median(held[len(held)-6:], figure)
		t.Logf("%s: %d early, %d late", what, early, late)
		assert.LessOrEqual(t, late, early+slack, what)
	}
	assertFlat("frames", 40, func(h holdings) int { return h.frames })
	assertFlat("bytes on the heap", 300<<10, func(h holdings) int { return h.heap })
	if testenv.IsLong() { // a short run ends while libraries are still being paged in
		assertFlat("resident bytes", 10<<20, func(h holdings) int { return h.resident })
	}
	assertFlat("allocations on the GPU", 100, func(h holdings) int { return h.gpu })
	return pictures, blocks
}

func TestChangesLoseNoFrameAndGiveTheSameBytesOnTheGPU(t *testing.T) {
	events := 600
	if testenv.IsLong() {
		events = 10_000
	}
	var pictures, blocks []uint32
	t.Run("CPU", func(t *testing.T) { pictures, blocks = runChurn(t, hwctx.CPU, events) })
	assert.Greater(t, len(slices.Compact(slices.Sorted(slices.Values(pictures)))), len(pictures)*9/10, "the pictures vary")
	t.Run("CUDA", func(t *testing.T) {
		var before testenv.Counters
		if testenv.Simulated() {
			before = testenv.ReadCounters(t)
		}
		gotPictures, gotBlocks := runChurn(t, hwctx.CUDA, events)
		assert.Equal(t, pictures, gotPictures)
		assert.Equal(t, blocks, gotBlocks)
		if testenv.Simulated() {
			assert.EqualValues(t, len(pictures)*96*54*3/2, testenv.ReadCounters(t).Since(before).BytesDownloaded, "only the test downloads")
		}
	})
	t.Run("OpenCL", func(t *testing.T) {
		gotPictures, gotBlocks := runChurn(t, hwctx.OpenCL, events)
		assert.Equal(t, pictures, gotPictures)
		assert.Equal(t, blocks, gotBlocks)
	})
}
