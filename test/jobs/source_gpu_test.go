package jobs

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

// onGPU returns a picture in CUDA memory of the application's own, or behind a texture of its own.
// Releasing the frame frees that memory, and counts.
func (f *fixture) onGPU(picture *frame.Frame, memory frame.Memory, released *atomic.Int32) *frame.Frame {
	gpu, err := cuda.Borrow(f.device.Handles().Context, f.device.Handles().Stream)
	require.NoError(f.t, err)
	var planes []hwctx.Buffer
	for index, samples := range testpicture.Planes(picture) {
		address, err := gpu.Allocate(len(samples))
		require.NoError(f.t, err)
		require.NoError(f.t, gpu.Write(address, samples))
		planes = append(planes, hwctx.Buffer{Address: address, Stride: picture.Plane(index).RowBytes})
	}
	free := func() {
		released.Add(1)
		for _, plane := range planes {
			assert.NoError(f.t, gpu.Free(plane.Address))
		}
	}
	format := picture.Format()
	if memory == frame.CUDA {
		return testpicture.Keeper(f.t)(f.device.WrapPointer(format, free, planes...))
	}
	texture, err := gpu.CreateTexture(cuda.Texture{
		Address: planes[0].Address, Stride: planes[0].Stride, Width: format.Width, Height: format.Height, Channels: 4, ChannelBits: 8,
	})
	require.NoError(f.t, err)
	return testpicture.Keeper(f.t)(f.device.WrapTexture(format, texture, func() {
		assert.NoError(f.t, gpu.DestroyTexture(texture))
		free()
	}))
}

// encodePushed releases the pictures, and returns the pixels that their packets decode to.
func (f *fixture) encodePushed(declared frame.Format, video Video, pictures []*frame.Frame) []byte {
	source, log := NewSource(SourceConfig{Format: declared}), &packetLog{}
	video.LowLatency = true
	p, wait := f.start(Job{Inputs: []Input{{Source: source}}, Outputs: []Output{{Packets: log.add, Video: video}}})
	defer p.Close()
	for _, picture := range pictures {
		require.NoError(f.t, source.Push(f.ctx, picture))
		picture.Release()
	}
	source.Close()
	require.NoError(f.t, wait())
	require.Len(f.t, log.packets, len(pictures))
	return testmedia.Pixels(f.t, f.bareStream(log.packets), "yuv420p")
}

func TestGPUMemoryIsEncodedAsHostMemoryIs(t *testing.T) {
	const frames = 3
	for _, c := range []struct {
		pixel            frame.PixelFormat
		pushed, declared frame.Memory
		video            Video
		// visitsHost says that the pictures have to be downloaded.
		visitsHost bool
	}{
		{frame.NV12, frame.CUDA, frame.CUDA, Video{}, false},
		{frame.BGRA, frame.CUDA, frame.CUDA, Video{}, false},
		{frame.BGRA, frame.CUDA, frame.CUDA, Video{Filter: "band_hash=drop=1,colorconv"}, false},
		{frame.BGRA, frame.CUDA, frame.CUDA, Video{Filter: "lavfi.negate"}, true},
		{frame.BGRA, frame.CUDA, frame.Host, Video{}, false},
		{frame.BGRA, frame.CUDATexture, frame.CUDATexture, Video{}, false},
		{frame.BGRA, frame.CUDATexture, frame.CUDATexture, Video{Filter: "colorconv,band_hash=drop=1,hflip"}, false},
		{frame.BGRA, frame.CUDATexture, frame.CUDATexture, Video{Filter: "colorconv,lavfi.negate"}, true},
		{frame.BGRA, frame.CUDATexture, frame.CUDATexture, Video{Codec: "libx264"}, true},
	} {
		t.Run(fmt.Sprintf("%s in %v declared %v %s%s", c.pixel, c.pushed, c.declared, c.video.Filter, c.video.Codec), func(t *testing.T) {
			f, format := newFixture(t, hwctx.CUDA), frame.Format{Width: encodable.Width, Height: encodable.Height, Pixel: c.pixel}
			var released atomic.Int32
			var host, wrapped []*frame.Frame
			for seed := range uint64(frames) {
				host = append(host, testpicture.Noise(t, format, seed))
				wrapped = append(wrapped, f.onGPU(host[seed], c.pushed, &released))
			}
			want := f.encodePushed(format, c.video, host)

			format.Memory = c.declared
			before := testenv.ReadCounters(t)
			assert.True(t, slices.Equal(want, f.encodePushed(format, c.video, wrapped)), "the same pixels")
			used := testenv.ReadCounters(t).Since(before)
			assert.Equal(t, c.visitsHost, used.BytesDownloaded >= int64(len(want)), "%+v", used)
			assert.EqualValues(t, frames, released.Load())
		})
	}
}

func TestATextureMustBeConvertedFirst(t *testing.T) {
	source := NewSource(SourceConfig{Format: frame.Format{Width: 192, Height: 96, Pixel: frame.BGRA, Memory: frame.CUDATexture}})
	err := newFixture(t, hwctx.CUDA).try(Input{Source: source}, Output{Packets: (&packetLog{}).add, Video: Video{Filter: "hflip"}})
	assert.ErrorContains(t, err, "pass it through colorconv first")
}

// The second job stands for an application that decodes with go-astiav.
func TestAVFramesArePushedWithTheirTimes(t *testing.T) {
	for kind, memory := range map[hwctx.Kind]frame.Memory{hwctx.CPU: frame.Host, hwctx.CUDA: frame.CUDA} {
		f, clip := newFixture(t, kind), makeClip(t)
		source := NewSource(SourceConfig{Format: frame.Format{Width: 192, Height: 108, Pixel: frame.YUV420P, Memory: memory}})
		_, wait := f.start(Job{Inputs: []Input{{Source: source}}, Outputs: []Output{rawOutput()}})
		f.convert(Input{URL: clip}, Output{
			Streams: []string{"0:v"}, Video: Video{Pixel: frame.YUV420P, Memory: memory},
			Frames: func(ctx context.Context, decoded *frame.Frame) error {
				taken, err := frame.FromAVFrame(decoded.AVFrame(), decoded.Format().TimeBase)
				if err != nil {
					return err
				}
				defer taken.Release()
				assert.Equal(t, decoded.Plane(0).Address, taken.Plane(0).Address, "nothing is copied")
				return source.Push(ctx, taken)
			},
		})
		source.Close()
		require.NoError(t, wait())
		assert.Equal(t, testmedia.Pixels(t, clip, ""), testmedia.Pixels(t, f.path("out.nut"), ""))
		assertTimes(t, evenly(60, 30), f.path("out.nut"))
	}
}
