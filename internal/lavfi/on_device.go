package lavfi

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// A filter for a GPU is built between uploads and a download of its own, so the rest of a run sees only frames on the host.
// libavfilter cannot tell that hwdownload must give the format that went up. So the run is first negotiated with a stand-in
// for each such filter, and their formats are then fixed.

// node is one of a Spec's filters in a graph.
type node struct {
	av.FilterNode
	// entries and last are the filters on the host that stand for its inputs and its output, if it runs on a GPU.
	entries []av.FilterNode
	last    av.FilterNode
}

func (n node) entry(input int) (av.FilterNode, int) {
	if n.entries == nil {
		return n.FilterNode, input
	}
	return n.entries[input], 0
}

func (n node) exit(output int) (av.FilterNode, int) { return cmp.Or(n.last, n.FilterNode), output }

func (n node) Input(input int) av.FilterLink   { return av.FilterNode.Input(n.entry(input)) }
func (n node) Output(output int) av.FilterLink { return av.FilterNode.Output(n.exit(output)) }

// AudioPads is that of the filter, also for a stand-in.
func (n node) AudioPads() (inputs, outputs []bool) {
	if n.last == (av.FilterNode{}) {
		return n.FilterNode.AudioPads()
	}
	return make([]bool, len(n.entries)), make([]bool, 1)
}

// formatsOnDevices is never nil. What it cannot find is left for the real graph to report.
func formatsOnDevices(spec Spec) map[int]Pixels {
	found := map[int]Pixels{}
	if !slices.ContainsFunc(spec.Filters, func(f Filter) bool { return f.deviceType() != "" }) {
		return found
	}
	for index, pixels := range ProbeFormats(spec) {
		found[index] = pixels
	}
	return found
}

// givenPixel returns the format that the options of a filter for a GPU ask for, if any.
func (f Filter) givenPixel() frame.PixelFormat {
	pixel, _ := frame.ParsePixelFormat(f.Option("format"))
	return pixel
}

func (b *built) addOnDevice(f Filter, index int) (n node, err error) {
	if b.onDevice == nil {
		return b.addStandIn(f)
	}
	if n.FilterNode, err = b.add(f); err != nil {
		return n, err
	}
	pixels := b.onDevice[index]
	for input := range f.Inputs {
		first, last, err := b.addChain(f.upload(cmp.Or(pixelAt(pixels.Inputs, input), frame.YUV420P))...)
		if err != nil {
			return n, err
		}
		if err := last.Link(0, n.FilterNode, input); err != nil {
			return n, err
		}
		n.entries = append(n.entries, first)
	}
	download, last, err := b.addChain(Use("hwdownload"), formatOf(cmp.Or(pixelAt(pixels.Outputs, 0), frame.YUV420P)))
	if n.last = last; err != nil {
		return n, err
	}
	return n, n.Link(0, download, 0)
}

// vulkanKeepsItsSources is the libavformat of FFmpeg 7, from which an upload to Vulkan is trusted with the frame that it frees.
const vulkanKeepsItsSources = 61

// upload returns the filters that take pictures to the filter's device.
func (f Filter) upload(pixel frame.PixelFormat) []Filter {
	chain, upload := []Filter{formatOf(pixel)}, Use("hwupload")
	upload.Devices, upload.servesDevice = f.Devices, f.deviceType()
	if f.deviceType() == av.Vulkan && av.FormatVersion < vulkanKeepsItsSources {
		// FFmpeg 5.1 lets the GPU read the freed frame, unless its rows run upwards. These store it so.
		// null keeps vflip from lending copy a buffer that is already turned.
		chain = append(chain, Use("vflip"), Use("copy"), Use("null"), Use("vflip"))
	}
	return append(chain, upload)
}

// addStandIn adds filters that take the formats which the device has, and give that of the first input or the one that is named.
func (b *built) addStandIn(f Filter) (n node, err error) {
	device, err := f.openDevice()
	if err != nil {
		return n, err
	}
	var taken Accept
	for _, pixel := range av.DevicePixelFormats(device) {
		taken.Pixels = append(taken.Pixels, frame.PixelFormat(pixel.String()))
	}
	main := []Filter{taken.filter(false)}
	if len(f.Inputs) == 0 {
		main = []Filter{Use("nullsrc"), formatOf(cmp.Or(f.givenPixel(), frame.YUV444P))}
	} else if f.givenPixel() != "" {
		main = append(main, Use("scale"), formatOf(f.givenPixel()))
	}
	if n.FilterNode, n.last, err = b.addChain(main...); len(f.Inputs) > 0 {
		n.entries = append(n.entries, n.FilterNode)
	}
	for len(n.entries) < len(f.Inputs) && err == nil {
		var entry av.FilterNode
		entry, _, err = b.addChain(taken.filter(false), Use("nullsink"))
		n.entries = append(n.entries, entry)
	}
	return n, err
}

func formatOf(pixel frame.PixelFormat) Filter { return Use("format", "pix_fmts", string(pixel)) }

func (b *built) addChain(filters ...Filter) (first, last av.FilterNode, err error) {
	for i, f := range filters {
		next, addErr := b.add(f)
		if err = errors.Join(err, addErr); i == 0 {
			first = next
		} else if err == nil {
			err = last.Link(0, next, 0)
		}
		last = next
	}
	return first, last, err
}
