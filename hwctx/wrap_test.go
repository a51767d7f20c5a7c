package hwctx_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/ops"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

var tick = frame.Rational{Num: 1, Den: 25}

func clipOf(picture *frame.Frame) []gt.Clip {
	return []gt.Clip{{Input: graph.Input{Format: picture.Format()}, Frames: []*frame.Frame{picture}}}
}

func TestGraphsReadWrappedMemoryAtItsLeastAlignment(t *testing.T) {
	const geometry = "hflip,split[a][b];[a]scale=40:20,pad=80:40:2:2[c];[b]transpose,crop=10:10:2:2[d];[c][d]overlay"
	for _, c := range []struct {
		pixel     frame.PixelFormat
		alignment int
		graphs    []string
	}{
		{frame.BGRA, 4, []string{"null", "colorconv", "band_hash,colorconv=format=p010", "scale=40:20", "transpose", "vflip", geometry}},
		{frame.RGB565, 2, []string{"colorconv", "band_hash"}},
		{frame.NV12, 1, []string{"null", "chromakey=gray:0.2:0.1", "band_hash", "scale=40:20", "transpose", "split,overlay=4:4", geometry}},
		{frame.YUV420P, 1, []string{"chromakey=gray:0.2:0.1", "split[a][b];[b]chromakey=gray:0.2[k];[a][k]overlay=2:2", "crop=20:10:2:2"}},
		{frame.P010, 2, []string{"chromakey=gray:0.2:0.1", "band_hash", "hflip", "pad=80:40"}},
	} {
		for _, text := range c.graphs {
			t.Run(fmt.Sprint(c.pixel, " ", text), func(t *testing.T) {
				app := newApplication(t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA}))
				picture := testpicture.Noise(t, frame.Format{Width: 66, Height: 34, Pixel: c.pixel, TimeBase: tick}, 1)
				wrapped := app.pointer(picture, c.alignment)
				defer wrapped.Release()

				got := gt.Job{Graph: text, Inputs: clipOf(wrapped), Config: graph.Config{Device: app.device, Placement: graph.OnCUDA}}.Run(t)

				assert.Equal(t, gt.Job{Graph: text, Inputs: clipOf(picture)}.Run(t).Outputs[0].Hashes(), got.Outputs[0].Hashes())
				assert.Zero(t, app.releases.Load())
				wrapped.Release()
				app.awaitReleases(1)
			})
		}
	}
}

func TestWrappingCopiesNothing(t *testing.T) {
	app := newApplication(t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA}))
	planes, free := app.upload(testpicture.Noise(t, small, 1), 0)
	before := testenv.ReadCounters(t)
	wrapped := testpicture.Keeper(t)(app.device.WrapPointer(small, free, planes...))
	assert.Zero(t, testenv.ReadCounters(t).Since(before))
	chroma := hwctx.Buffer{Address: wrapped.Plane(1).Address, Stride: wrapped.Plane(1).Stride}
	assert.Equal(t, planes[1], chroma)
}

func TestMemoryIsReleasedOnlyAfterQueuedKernelsHaveReadIt(t *testing.T) {
	// An application's stream, unlike the default one, orders nothing with the others.
	app := newApplication(t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA, Borrow: ownContext(t)}))
	picture := testpicture.Noise(t, frame.Format{Width: 8, Height: 4, Pixel: frame.BGRA, TimeBase: tick}, 1)
	wrapped := app.pointer(picture, 0)
	config := graph.Config{Device: app.device, Outputs: []graph.Output{{Memory: frame.CUDA}}}
	flipped := gt.Job{Graph: "hflip", Inputs: clipOf(wrapped), Config: config}.Run(t).Outputs[0].Frames[0]
	wrapped.Release()
	app.awaitReleases(1)

	want := gt.Job{Graph: "hflip", Inputs: clipOf(picture)}.Run(t).Outputs[0].Frames[0]
	assert.Equal(t, testpicture.Planes(want), testpicture.Planes(testpicture.Move(t, app.device, flipped, frame.Host)))
}

func TestDroppingAWrappedFrameDoesNotWaitForTheStream(t *testing.T) {
	testenv.RequireSimulator(t)
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CUDA, Borrow: ownContext(t)})
	require.NoError(t, err)
	app := newApplication(t, device)
	format := frame.Format{Width: 8, Height: 4, Pixel: frame.BGRA, TimeBase: tick}
	dropped := make(chan struct{})
	var order []int
	var wrapped []*frame.Frame
	for i := range 3 {
		planes, free := app.upload(testpicture.Noise(t, format, 1), 0)
		f, err := device.WrapPointer(format, func() {
			select {
			case <-dropped:
				order = append(order, i)
			case <-time.After(5 * time.Second):
			}
			free()
		}, planes...)
		require.NoError(t, err)
		wrapped = append(wrapped, f)
	}
	flip, err := ops.NewFlip(device, wrapped[0].Format(), ops.Mirror{X: true})
	require.NoError(t, err)
	for _, f := range wrapped {
		flipped, err := flip.Apply(f)
		require.NoError(t, err)
		defer flipped.Release()
		f.Release()
	}
	close(dropped)
	flip.Close()

	require.NoError(t, device.Close())
	assert.Equal(t, []int{0, 1, 2}, order)
}

func TestNothingSpinsInAnApplicationsContext(t *testing.T) {
	testenv.Use(t, testenv.NoSpinning)
	app := newApplication(t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA, Borrow: ownContext(t)}))
	picture := testpicture.Noise(t, frame.Format{Width: 66, Height: 34, Pixel: frame.NV12, TimeBase: tick}, 1)
	for i, text := range []string{"greenscreen", "band_hash", "chromakey=gray:0.2", "scale=40:20"} {
		wrapped := app.pointer(picture, 0)
		got := gt.Job{Graph: text, Inputs: clipOf(wrapped), Config: graph.Config{Device: app.device, Placement: graph.OnCUDA}}.Run(t)
		wrapped.Release()
		app.awaitReleases(i + 1)
		assert.Equal(t, gt.Job{Graph: text, Inputs: clipOf(picture)}.Run(t).Outputs[0].Hashes(), got.Outputs[0].Hashes(), text)
	}
}

// ownContext returns a context and a stream such as an application has before it opens a device.
func ownContext(t *testing.T) hwctx.Handles {
	context, err := cuda.Create(0)
	require.NoError(t, err)
	stream, err := context.NewStream()
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, stream.DestroyStream(), "closing the device must leave the stream alone")
		assert.NoError(t, context.Destroy())
	})
	handle, queue := stream.Handles()
	return hwctx.Handles{Context: handle, Stream: queue}
}

func TestADeviceBorrowsTheHandlesThatItIsGiven(t *testing.T) {
	handles := ownContext(t)
	assert.Equal(t, handles, testpicture.Device(t, hwctx.Config{Borrow: handles, Index: 99}).Handles())
	assert.Zero(t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU}).Handles())

	_, err := hwctx.Open(hwctx.Config{Kind: hwctx.CUDA, Borrow: hwctx.Handles{Stream: handles.Stream}})
	assert.ErrorContains(t, err, "a stream but no context")
}

func TestMemoryThatWouldFaultIsRefusedAndReleased(t *testing.T) {
	app := newApplication(t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA}))
	format := frame.Format{Width: 4, Height: 4, Pixel: frame.P010}
	planes, free := app.upload(testpicture.Noise(t, format, 1), 0)
	defer free()
	luma, chroma := planes[0], planes[1]
	for message, given := range map[string][]hwctx.Buffer{
		"the format has 2 planes, not 1":                  {luma},
		"plane 1: a stride of 6 does not suit rows of 8":  {luma, {chroma.Address, 6}},
		"plane 0: a stride of -8 does not suit":           {{luma.Address, -8}, chroma},
		"must be multiples of 2":                          {{luma.Address + 1, 8}, chroma},
		"plane 0: 0x0 is not GPU memory":                  {{0, 8}, chroma},
		"needs 3145736 bytes, but its memory ends after ": {{luma.Address, 1 << 20}, chroma},
	} {
		releases := 0
		_, err := app.device.WrapPointer(format, func() { releases++ }, given...)
		assert.ErrorContains(t, err, message)
		assert.Equal(t, 1, releases, message)
	}
	_, err := app.device.WrapTexture(format, 1, nil)
	assert.ErrorContains(t, err, "a texture holds packed RGB")
	_, err = testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU}).WrapPointer(format, nil, planes...)
	assert.ErrorIs(t, err, hwctx.ErrNoCUDA)
}

func TestATextureIsConvertedAsAPointerWouldBe(t *testing.T) {
	app := newApplication(t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA}))
	picture := testpicture.Noise(t, frame.Format{Width: 64, Height: 34, Pixel: frame.BGRA, TimeBase: tick}, 1)
	wrapped := app.texture(picture)
	defer wrapped.Release()
	onGPU := graph.Config{Device: app.device}

	for _, text := range []string{"colorconv", "colorconv=format=p010,hflip"} {
		got := gt.Job{Graph: text, Inputs: clipOf(wrapped), Config: onGPU}.Run(t)
		assert.Equal(t, gt.Job{Graph: text, Inputs: clipOf(picture)}.Run(t).Outputs[0].Hashes(), got.Outputs[0].Hashes(), text)
	}
	wrapped.Release()
	app.awaitReleases(1)
}
