package opencl

import (
	"cmp"
	"os"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/cl"
)

// A window shows a range of addresses of one memory at an address of the other.
type window struct{ from, to, shownAt uintptr }

// view returns a read-only frame that has source's samples, through windows on to them. frames describes a view
// on the device. release is called once, also on failure.
func view(source *frame.Frame, frames av.Buffer, windows []window, release func()) (*frame.Frame, error) {
	format, contents := source.Format(), av.NewFrame()
	defer contents.Free()
	for index := range source.Planes() {
		plane := source.Plane(index)
		w := windows[slices.IndexFunc(windows, func(w window) bool { return w.from <= plane.Address && plane.Address < w.to })]
		contents.SetPlane(index, plane.Address-w.from+w.shownAt, plane.Stride)
	}
	err := contents.HoldReadOnly(windows[0].shownAt, 0, release)
	if frames == (av.Buffer{}) {
		contents.SetPicture(format.Width, format.Height, av.FindPixelFormat(string(format.Pixel)))
	} else if err == nil {
		err = contents.SetHardwareFrames(frames)
	}
	if err != nil {
		return nil, err
	}
	result, err := frame.FromAVFrame(contents.Pointer(), format.TimeBase)
	if err != nil {
		return nil, err
	}
	if err := result.CopyProperties(source); err != nil {
		result.Release()
		return nil, err
	}
	result.SetBands(source.Bands())
	return result, nil
}

// mapToHost waits for the device. The result keeps source from being reused.
func (g *gpu) mapToHost(source *frame.Frame) (*frame.Frame, error) {
	var windows []window
	var buffers []cl.Buffer
	held, err := av.FrameAt(source.AVFrame()).Keep()
	if err != nil {
		return nil, err
	}
	release := func() {
		for i, buffer := range buffers {
			_ = g.queue.Unmap(buffer, windows[i].shownAt)
		}
		held.Unref()
	}
	for index := range source.Planes() {
		a, err := g.memory.find(source.Plane(index).Address)
		if err == nil && !slices.Contains(buffers, a.Buffer) {
			var host uintptr
			if host, err = g.queue.Map(a.Buffer, a.size, cl.ReadOnly); err == nil {
				windows, buffers = append(windows, window{a.address, a.address + uintptr(a.size), host}), append(buffers, a.Buffer)
			}
		}
		if err != nil {
			release()
			return nil, err
		}
	}
	return view(source, av.Buffer{}, windows, release)
}

// canLend reports whether kernels can read a picture where it is. They take no rows that run upwards.
func canLend(picture *frame.Frame) bool {
	for index := range picture.Planes() {
		if plane := picture.Plane(index); plane.Stride < plane.RowBytes {
			return false
		}
	}
	return true
}

// borrow holds source until the result has been released and no kernel reads it.
func (g *gpu) borrow(source *frame.Frame) (*frame.Frame, error) {
	format := source.Format()
	frames, err := av.DescribeOpenCLFrames(g.id, format.Width, format.Height, av.FindPixelFormat(string(format.Pixel)))
	if err != nil {
		return nil, err
	}
	defer frames.Unref()
	var borrowed []allocation
	windows := pagesOf(source)
	held, err := av.FrameAt(source.AVFrame()).Keep()
	if err != nil {
		return nil, err
	}
	release := func() {
		g.queue.afterQueuedWork(func() {
			for _, a := range borrowed {
				g.memory.free(a)
			}
			held.Unref()
		})
	}
	for i, w := range windows {
		buffer, err := g.queue.Borrow(w.from, int(w.to-w.from))
		if err != nil {
			release()
			return nil, err
		}
		borrowed = append(borrowed, g.memory.add(buffer, int(w.to-w.from)))
		windows[i].shownAt = borrowed[i].address
	}
	return view(source, frames, windows, release)
}

// pagesOf returns the runs of pages that a picture's planes lie in. Drivers copy what is not whole pages.
func pagesOf(picture *frame.Frame) []window {
	page := uintptr(os.Getpagesize())
	var planes, runs []window
	for index := range picture.Planes() {
		plane := picture.Plane(index)
		end := plane.Address + uintptr((plane.Rows-1)*plane.Stride+plane.RowBytes)
		planes = append(planes, window{from: plane.Address &^ (page - 1), to: (end + page - 1) &^ (page - 1)})
	}
	slices.SortFunc(planes, func(a, b window) int { return cmp.Compare(a.from, b.from) })
	for _, plane := range planes {
		if last := len(runs) - 1; last >= 0 && plane.from < runs[last].to {
			runs[last].to = max(runs[last].to, plane.to)
		} else {
			runs = append(runs, plane)
		}
	}
	return runs
}
