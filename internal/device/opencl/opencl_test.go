package opencl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/cl"
	"github.com/gofilter/gofilter/internal/device/opencl"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestPicturesComeBackAsTheyWent(t *testing.T) {
	testpicture.OnEachOpenCL(t, func(t *testing.T, d *hwctx.Device) {
		for _, pixel := range []frame.PixelFormat{frame.NV12, frame.YUVA420P, frame.P010, frame.BGRA} {
			format := frame.Format{Width: 131, Height: 37, Pixel: pixel, Matrix: frame.MatrixBT2020, Range: frame.RangeFull}
			picture := testpicture.Noise(t, format, 1)
			picture.SetPTS(7)
			onGPU := testpicture.Move(t, d, picture, frame.OpenCL)
			assert.Equal(t, frame.OpenCL, onGPU.Format().Memory)
			assert.ErrorContains(t, onGPU.ToAVFrame(picture.AVFrame()), "OpenCL memory")
			back := testpicture.Move(t, d, onGPU, frame.Host)
			assert.Equal(t, picture.Format(), back.Format())
			assert.EqualValues(t, 7, back.PTS())
			assert.Equal(t, testpicture.Planes(picture), testpicture.Planes(back), pixel)
		}
	})
}

func TestRowsThatRunUpwardsAreCopied(t *testing.T) {
	d := testpicture.OpenCL(t, true)
	picture := testpicture.Noise(t, frame.Format{Width: 16, Height: 9, Pixel: frame.BGRA}, 1)
	plane := picture.Plane(0)
	av.FrameAt(picture.AVFrame()).SetPlane(0, plane.Address+uintptr(8*plane.Stride), -plane.Stride)
	back := testpicture.Move(t, d, testpicture.Move(t, d, picture, frame.OpenCL), frame.Host)
	assert.Equal(t, testpicture.Planes(picture), testpicture.Planes(back))
}

func TestSharedMemoryIsMappedAndHeldUntilTheDeviceIsDone(t *testing.T) {
	if !testpicture.FirstOpenCL(t).SharesMemory {
		t.Skip("the device has memory of its own")
	}
	d, released := testpicture.OpenCL(t, true), make(chan struct{})
	pixels := make([]byte, 4*64*64)
	picture, err := frame.Wrap(frame.Format{Width: 64, Height: 64, Pixel: frame.BGRA}, func() { close(released) }, frame.Buffer{Data: pixels})
	require.NoError(t, err)
	onGPU := testpicture.Move(t, d, picture, frame.OpenCL)
	back := testpicture.Move(t, d, onGPU, frame.Host)
	assert.Equal(t, device.AddressOf(pixels), back.Plane(0).Address, "the picture was copied")
	assert.False(t, av.FrameAt(back.AVFrame()).IsWritable())
	picture.Release()
	onGPU.Release()
	require.NoError(t, d.Wait())
	select {
	case <-released:
		require.Fail(t, "the memory was released while it was mapped")
	default:
	}
	back.Release()
	<-released
}

func TestFramesOutliveTheDevice(t *testing.T) {
	testpicture.OnEachOpenCL(t, func(t *testing.T, d *hwctx.Device) {
		picture := testpicture.Noise(t, frame.Format{Width: 64, Height: 32, Pixel: frame.NV12}, 1)
		back := testpicture.Move(t, d, testpicture.Move(t, d, picture, frame.OpenCL), frame.Host)
		require.NoError(t, d.Close())
		assert.Equal(t, testpicture.Planes(picture), testpicture.Planes(back))
	})
}

func TestWhatIsNotTheDevicesIsRefused(t *testing.T) {
	d, other := testpicture.OpenCL(t, false), testpicture.OpenCL(t, false)
	format := frame.Format{Width: 16, Height: 16, Pixel: frame.NV12}
	assert.False(t, d.Holds(testpicture.Move(t, other, testpicture.Noise(t, format, 1), frame.OpenCL)))

	format.Memory = frame.CUDA
	_, err := d.NewPool(format)
	assert.ErrorContains(t, err, "has no cuda memory")
	_, err = d.WrapPointer(format, nil)
	assert.ErrorIs(t, err, hwctx.ErrNoCUDA)
	assert.ErrorIs(t, d.Launch(hwctx.Launch{}), hwctx.ErrNoCUDA)

	onHost := kernel.Raster{Plane: kernel.Plane{Address: 4096, Stride: 4}, Width: 4, Height: 1}
	assert.ErrorContains(t, device.Of(d).GPU.Run(kernel.Place{Src: onHost, Dst: onHost, PixelBytes: 1}, 4), "0x1000 is not in the OpenCL device's memory")
}

func TestADeviceThatCannotRunTheKernelsIsRefusedWithTheReason(t *testing.T) {
	for reason, change := range map[string]func(*cl.Device){
		"does not round to the nearest float": func(d *cl.Device) { d.RoundsToNearest = false },
		"has only OpenCL 1.1 Mesa":            func(d *cl.Device) { d.Version = "OpenCL 1.1 Mesa" },
		"has addresses of 32 bits":            func(d *cl.Device) { d.AddressBits = 32 },
		"runs 128 threads in a group":         func(d *cl.Device) { d.MostThreads = 128 },
		"has 16384 bytes of local memory":     func(d *cl.Device) { d.LocalBytes = 16 << 10 },
	} {
		info := testpicture.FirstOpenCL(t)
		change(&info)
		_, err := opencl.OpenDevice(info, nil)
		assert.ErrorIs(t, err, hwctx.ErrNoOpenCL)
		assert.ErrorContains(t, err, reason)
	}
	_, err := hwctx.Open(hwctx.Config{Kind: hwctx.OpenCL, Index: 99})
	assert.ErrorContains(t, err, "there is no device 99")
}

func TestOnlyTheBlurOfVeryLongLinesNeedsMoreThanTheLeastDevice(t *testing.T) {
	info := testpicture.FirstOpenCL(t)
	info.MostThreads = 256
	gpu, err := opencl.OpenDevice(info, nil)
	require.NoError(t, err)
	defer gpu.Close()
	blur := func(width, height int) error {
		memory, err := gpu.NewBuffer(width * height)
		require.NoError(t, err)
		defer memory.Close()
		plane := kernel.Raster{Plane: kernel.Plane{Address: memory.Address(), Stride: width}, Width: width, Height: height}
		job := kernel.Smooth{Src: plane, Dst: plane.Plane, Components: 1, Layout: kernel.Layout{Depth: 8}, Vertical: height > width, Smoothing: kernel.BoxMean(2, 1)}
		return gpu.Run(job, 0)
	}
	assert.NoError(t, blur(8192, 8))
	assert.NoError(t, blur(32, 1080))
	assert.ErrorContains(t, blur(8193, 8), "takes 257 threads in a group")
}
