// Package nvidia is the device.Accelerator of a CUDA context that is shared with libav, so that NVDEC, the
// kernels and NVENC all queue their work on one stream.
package nvidia

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Config chooses a GPU.
type Config struct {
	Index int
	// Context and Stream, unless both are zero, are an application's, and take the place of Index.
	Context, Stream uintptr
	// Demanded says that the CPU is no alternative, so that even a GPU that is short of memory is tried.
	Demanded bool
	// Threads prepare uploads.
	Threads *device.Threads
}

// GPU adds what hwctx offers for CUDA alone.
type GPU interface {
	device.Accelerator
	// AV returns libav's device context, which is borrowed.
	AV() av.Buffer
	// CheckRoom says why so many bytes are not free.
	CheckRoom(bytes int) error
	// CheckPlane refuses memory that would make a kernel fault, since that ends all work in the context.
	CheckPlane(plane kernel.Plane, rowBytes, rows, unit int) error
	// AfterQueuedWork calls release, on any goroutine, once the kernels that are queued now have ended.
	AfterQueuedWork(release func())
}

type gpu struct {
	releaser *releaser
	av       av.Buffer
	card     cuda.Card
	context  cuda.Context
	launcher *cuda.Launcher
	threads  *device.Threads
}

// Open opens a GPU, which the caller closes. An error gives the cause and the remedy.
func Open(config Config) (GPU, error) {
	index, err := config.cardIndex()
	if err != nil {
		return nil, err
	}
	card, err := usableCard(index)
	if err != nil {
		return nil, err
	}
	shared, err := config.openInLibav()
	if errors.Is(err, av.ErrNoMemory) {
		// That is also how libav answers for a kind of device that it was built without.
		return nil, unusable(fmt.Errorf("libav could not open it: %w", err),
			"use an FFmpeg built with --enable-ffnvcodec, or free GPU memory")
	} else if err != nil {
		return nil, unusable(fmt.Errorf("libav could not open it: %w", err), checkDriver)
	}
	context, err := cuda.Borrow(av.CUDAHandles(shared))
	if err != nil {
		shared.Unref()
		return nil, unusable(err, checkDriver)
	}
	opened := &gpu{&releaser{context: context}, shared, card, context, context.NewLauncher(), config.Threads}
	if err := opened.try(config.Demanded); err != nil {
		_ = opened.Close()
		return nil, err
	}
	return opened, nil
}

func (c Config) cardIndex() (int, error) {
	if c.Context == 0 && c.Stream == 0 {
		return c.Index, nil
	}
	if c.Context == 0 {
		return 0, unusable(errors.New("Config.Borrow has a stream but no context"), "give both")
	}
	context, err := cuda.Borrow(c.Context, c.Stream)
	if err != nil {
		return 0, unusable(err, remedyFor(err))
	}
	index, err := context.Card()
	if err != nil {
		return 0, unusable(err, "check the context in Config.Borrow")
	}
	return index, nil
}

func (c Config) openInLibav() (av.Buffer, error) {
	if c.Context == 0 {
		return av.OpenCUDA(c.Index)
	}
	return av.BorrowCUDA(c.Context, c.Stream)
}

func (g *gpu) AV() av.Buffer                     { return g.av }
func (g *gpu) Name() string                      { return fmt.Sprintf("CUDA (%s)", g.card.Name) }
func (*gpu) Memory() frame.Memory                { return frame.CUDA }
func (g *gpu) MemoryLeft() (int, error)          { return g.context.MemoryLeft() }
func (g *gpu) Holds(picture *frame.Frame) bool   { return av.FrameAt(picture.AVFrame()).IsOn(g.av) }
func (g *gpu) Compile(ptx ...string) error       { return g.launcher.Load(ptx...) }
func (g *gpu) Launch(launch kernel.Launch) error { return g.launcher.Queue(launch) }
func (g *gpu) AfterQueuedWork(release func())    { g.releaser.afterQueuedWork(release) }
func (g *gpu) AwaitReleases()                    { g.releaser.await() }
func (g *gpu) Wait() error                       { return g.context.Wait() }

func (g *gpu) Run(job kernel.DeviceJob, _ int) error { return g.launcher.Queue(job.Launches()...) }

func (g *gpu) CopyRows(to, from kernel.Plane, rowBytes, rows int) error {
	return g.context.CopyRows(onDevice(to), onDevice(from), rowBytes, rows)
}

func (g *gpu) ReadRows(planes []kernel.Plane, rowBytes, rows int) ([]byte, error) {
	pinned, err := g.context.AllocatePinned(len(planes) * rows * rowBytes)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(planes) && err == nil; i++ {
		to := cuda.Rows{Address: device.AddressOf(pinned[i*rows*rowBytes:]), Stride: rowBytes}
		err = g.context.CopyRows(to, onDevice(planes[i]), rowBytes, rows)
	}
	err = errors.Join(err, g.Wait())
	read := slices.Clone(pinned)
	return read, errors.Join(err, g.context.FreePinned(pinned))
}

func onDevice(plane kernel.Plane) cuda.Rows {
	return cuda.Rows{Address: plane.Address, Stride: plane.Stride, OnDevice: true}
}

func (g *gpu) Close() error {
	defer g.av.Unref()
	g.releaser.close()
	return g.launcher.Close()
}
