package hwctx_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

var small = frame.Format{Width: 34, Height: 18, Pixel: frame.NV12}

func TestPicturesSurviveTheTripToTheGPU(t *testing.T) {
	for _, pixel := range []frame.PixelFormat{
		frame.NV12, frame.YUV420P, frame.YUVA420P, frame.P010, frame.YUV444P16, frame.BGRA, frame.RGB565, "yuva422p10le",
	} {
		for _, size := range []image.Point{{1, 1}, {33, 17}, {642, 362}} {
			t.Run(fmt.Sprint(pixel, size), func(t *testing.T) {
				device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
				source := testpicture.Noise(t, frame.Format{Width: size.X, Height: size.Y, Pixel: pixel, Range: frame.RangeFull}, 1)
				source.SetPTS(7)
				source.SetBands(frame.Bands{Rows: 8, Changed: []int{0}})
				back := testpicture.Move(t, device, testpicture.Move(t, device, source, frame.CUDA), frame.Host)
				assert.Equal(t, source.Format(), back.Format())
				assert.Equal(t, testpicture.Planes(source), testpicture.Planes(back))
				assert.EqualValues(t, 7, back.PTS())
				assert.Equal(t, source.Bands(), back.Bands())
			})
		}
	}
}

func TestQueuedUploadsDoNotOverwriteEachOther(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	upload, err := device.NewTransfer(small)
	require.NoError(t, err)
	defer upload.Close()
	var sources, uploaded []*frame.Frame
	for seed := range uint64(5) {
		sources = append(sources, testpicture.Noise(t, small, seed))
		uploaded = append(uploaded, testpicture.Keeper(t)(upload.Apply(sources[seed])))
	}
	for i, picture := range uploaded {
		assert.Equal(t, testpicture.Planes(sources[i]), testpicture.Planes(testpicture.Move(t, device, picture, frame.Host)))
	}
}

func TestDownloadsGoOnPastThePinnedLimit(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	source := testpicture.Noise(t, small, 1)
	uploaded := testpicture.Move(t, device, source, frame.CUDA)
	download, err := device.NewTransfer(uploaded.Format())
	require.NoError(t, err)
	defer download.Close()
	for range 40 {
		require.Equal(t, testpicture.Planes(source), testpicture.Planes(testpicture.Keeper(t)(download.Apply(uploaded))))
	}
}

func TestFramesOutliveTheirDevice(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	source := testpicture.Noise(t, frame.Format{Width: 5, Height: 3, Pixel: frame.YUVA420P}, 1)
	back := testpicture.Move(t, device, testpicture.Move(t, device, source, frame.CUDA), frame.Host)
	require.NoError(t, device.Close())
	assert.Equal(t, testpicture.Planes(source), testpicture.Planes(back))
}

func TestTransfersRefuseOtherFormatsAndOtherContexts(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	other := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	source := testpicture.Noise(t, small, 1)
	foreign := testpicture.Move(t, other, source, frame.CUDA)
	download, err := device.NewTransfer(foreign.Format())
	require.NoError(t, err)
	defer download.Close()
	_, err = download.Apply(foreign)
	require.ErrorContains(t, err, "another CUDA context")
	_, err = download.Apply(source)
	assert.ErrorContains(t, err, "was given 34x18 nv12 host")
}

func TestAFailedTransferIsReportedAndLeaksNothing(t *testing.T) {
	for _, call := range []string{
		"cuMemAlloc_v2", "cuMemAllocHost_v2", "cuEventCreate", "cuMemcpy2DAsync_v2", "cuEventRecord",
		"cuStreamCreate", "cuStreamWaitEvent",
	} {
		t.Run(call, func(t *testing.T) {
			device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
			upload, err := device.NewTransfer(small)
			require.NoError(t, err)
			defer upload.Close()
			testenv.Use(t, testenv.Fail(call, 0))
			_, err = upload.Apply(testpicture.Noise(t, small, 1))
			assert.Error(t, err)
		})
	}
}
