package lavfi

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// frameOverhead is the memory that even the smallest frame takes.
const frameOverhead = 1 << 10

// FrameBytes returns about how much memory a frame takes.
func FrameBytes(f *frame.Frame) int64 {
	if f.Format().Media == frame.Video {
		return frameOverhead + PictureBytes(f.Format())
	}
	return frameOverhead + int64(av.FrameAt(f.AVFrame()).SoundBytes())
}

// PictureBytes returns the size of the visible samples of a picture.
func PictureBytes(format frame.Format) int64 {
	descriptor := av.FindPixelFormat(string(format.Pixel)).Descriptor()
	var total int64
	for plane := range descriptor.Planes {
		rowBytes, rows := descriptor.PlaneSize(plane, format.Width, format.Height)
		total += int64(rowBytes) * int64(rows)
	}
	return total
}

// memoryEstimate finds how large the pictures of a stream are at the places in a run where they may pile up.
// They keep the mark that they entered with through any change of size.
type memoryEstimate struct {
	spec      *Spec
	built     *built
	consumers map[Pad]Pad
	known     map[Pad]int64
}

// frameBytes returns the largest such size from a pad on, or 0.
func (m memoryEstimate) frameBytes(pad Pad) int64 {
	to, inside := m.consumers[pad]
	if size, known := m.known[pad]; known || !inside {
		return size
	}
	m.known[pad] = 0 // feedback may lead here again
	f, node := m.spec.Filters[to.Filter], m.built.nodes[to.Filter]
	var size int64
	// Frames also wait before a filter of several inputs, for those of the others.
	if link := node.Input(to.Index); (f.Has(buffersFrames) || len(f.Inputs) > 1) && !link.Audio {
		size = frameOverhead + PictureBytes(untaggedFormat(link))
	}
	// A filter that draws several pictures into one gives it the mark of the first.
	if to.Index == 0 || f.Has(mixesInputs|IgnoresPixels) {
		for output := range node.OutputSizes() {
			size = max(size, m.frameBytes(Pad{to.Filter, output}))
		}
	}
	m.known[pad] = size
	return size
}
