// Package opencl is the device.Accelerator of an OpenCL device. It runs the kernels of CUDA, which package
// clsource translates when each is first launched.
package opencl

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/cl"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Config chooses a device.
type Config struct {
	// Index chooses among those that Devices lists.
	Index int
	// Threads prepare uploads.
	Threads *device.Threads
}

type gpu struct {
	// id marks its pictures.
	id       uintptr
	info     cl.Device
	queue    *queue
	memory   *addressSpace
	programs *programs
	threads  *device.Threads
}

var opened atomic.Uintptr

// Open opens a device, which the caller closes. An error gives the cause and the remedy.
func Open(config Config) (device.Accelerator, error) {
	info, err := deviceAt(config.Index)
	if err != nil {
		return nil, err
	}
	return OpenDevice(info, config.Threads)
}

// OpenDevice is Open for a description from Devices, from which the caller may have taken some ability.
func OpenDevice(info cl.Device, threads *device.Threads) (device.Accelerator, error) {
	if err := Problem(info); err != nil {
		return nil, err
	}
	queue, err := openQueue(info)
	if err != nil {
		return nil, unusable(err, checkDriver)
	}
	g := &gpu{opened.Add(1), info, queue, newAddressSpace(queue), newPrograms(info, queue.Queue), threads}
	if err := g.checkRounding(); err != nil {
		_ = g.Close()
		return nil, err
	}
	return g, nil
}

func (g *gpu) Name() string                    { return fmt.Sprintf("OpenCL (%s)", g.info.Name) }
func (*gpu) Memory() frame.Memory              { return frame.OpenCL }
func (g *gpu) Holds(picture *frame.Frame) bool { return av.FrameAt(picture.AVFrame()).IsOwnedBy(g.id) }
func (g *gpu) AwaitReleases()                  { g.queue.awaitReleases() }
func (g *gpu) Wait() error                     { return g.queue.wait() }

// MemoryLeft counts only this device's own allocations, since OpenCL does not tell of others.
func (g *gpu) MemoryLeft() (int, error) { return g.info.MemoryBytes - g.memory.allocatedBytes(), nil }

// Compile leaves the kernels to their first launch. A job uses few of a module's, and each may take seconds.
func (*gpu) Compile(...string) error { return nil }

func (g *gpu) Run(job kernel.DeviceJob, _ int) error {
	for _, launch := range kernel.PortableLaunches(job) {
		if err := g.Launch(launch); err != nil {
			return err
		}
	}
	return g.queue.submit()
}

func (g *gpu) Launch(launch kernel.Launch) error {
	program, err := g.programs.of(launch)
	if err == nil {
		err = g.launch(program, launch)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", launch.Entry, err)
	}
	return nil
}

func (g *gpu) CopyRows(to, from kernel.Plane, rowBytes, rows int) error {
	target, err := g.memory.rows(to)
	if err != nil {
		return err
	}
	return g.copyFrom(target, from, rowBytes, rows)
}

func (g *gpu) copyFrom(to cl.Rows, from kernel.Plane, rowBytes, rows int) error {
	source, err := g.memory.rows(from)
	if err != nil {
		return err
	}
	return g.queue.CopyRows(to, source, rowBytes, rows)
}

func (g *gpu) ReadRows(planes []kernel.Plane, rowBytes, rows int) ([]byte, error) {
	size := len(planes) * rows * rowBytes
	block, err := device.AllocateOnHost(size)
	if err != nil {
		return nil, err
	}
	defer g.queue.afterQueuedWork(block.Free)
	for i := 0; i < len(planes) && err == nil; i++ {
		to := cl.Rows{Offset: block.Address + uintptr(i*rows*rowBytes), Stride: rowBytes}
		err = g.copyFrom(to, planes[i], rowBytes, rows)
	}
	if err := errors.Join(err, g.Wait()); err != nil {
		return nil, err
	}
	return slices.Clone(block.Bytes(size)), nil
}

func (g *gpu) Close() error {
	err := g.Wait()
	g.programs.close()
	g.queue.close()
	return err
}
