package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// bookkeeping is the memory that even the smallest frame takes.
const bookkeeping = 1 << 10

// FrameBytes returns about how much memory a frame takes.
func FrameBytes(f *frame.Frame) int64 {
	if f.Format().Media == frame.Video {
		return bookkeeping + PictureBytes(f.Format())
	}
	planes := f.SampleData()
	return bookkeeping + int64(len(planes)*len(planes[0]))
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

// hoards reports whether many frames may wait in the filter, or before it.
func (f Filter) hoards() bool {
	return len(f.Inputs) > 1 || slices.Contains([]string{
		"reverse", "loop", "thumbnail", "random", "shuffleframes", "tmix", "tmedian", "amplify", "atadenoise", "deflicker", "tiltandshift",
	}, f.Name)
}

// weigher finds how large the pictures of a stream are at the places in a run where they may pile up.
// They keep the mark that they entered with through any change of size.
type weigher struct {
	spec      *Spec
	built     *built
	consumers map[Pad]Pad
	known     map[Pad]int64
}

func newWeigher(spec *Spec, b *built) weigher {
	return weigher{spec, b, spec.consumers(), map[Pad]int64{}}
}

// hoarded returns the largest such size from a pad on, or 0.
func (w weigher) hoarded(pad Pad) int64 {
	to, inside := w.consumers[pad]
	if size, known := w.known[pad]; known || !inside {
		return size
	}
	w.known[pad] = 0 // feedback may lead here again
	f, node := w.spec.Filters[to.Filter], w.built.nodes[to.Filter]
	var size int64
	if link := node.Input(to.Index); f.hoards() && !link.Audio {
		size = bookkeeping + PictureBytes(untaggedFormat(link))
	}
	// A filter that mixes pictures gives its result the mark of the first.
	if to.Index == 0 || f.Name == "concat" || f.Name == "interleave" {
		for output := range node.OutputSizes() {
			size = max(size, w.hoarded(Pad{to.Filter, output}))
		}
	}
	w.known[pad] = size
	return size
}
