package av

// #include "filter.h"
// #include <libavfilter/version.h>
import "C"

import (
	"image"
	"unsafe"
)

// DrawboxReplacesRGBA says that this libavfilter's drawbox and drawgrid are known to survive replace=1 on
// RGB with alpha. Those of FFmpeg 5.1 write through a null pointer.
const DrawboxReplacesRGBA = C.LIBAVFILTER_VERSION_MAJOR >= 12

// FilterGraph is a libavfilter graph, which owns its nodes.
type FilterGraph struct{ c *C.AVFilterGraph }

// FilterNode is one use of a filter in a FilterGraph.
type FilterNode struct{ c *C.AVFilterContext }

// FilterLink describes what passes between two nodes.
type FilterLink struct {
	Audio    bool
	TimeBase Rational
	// FrameRate and VariableRate are known only at sources and sinks.
	FrameRate     Rational
	VariableRate  bool
	Width, Height int
	Pixel         PixelFormat
	Aspect        Rational
	// Color holds no more than a matrix and a range, and nothing before FFmpeg 7.0.
	Color Color
	Sound Sound
}

// NewFilterGraph returns an empty graph, which the caller frees. No threads means one for each core.
func NewFilterGraph(threads int, scalerOptions string) FilterGraph {
	c := C.avfilter_graph_alloc()
	if c == nil {
		panic(ErrNoMemory)
	}
	c.nb_threads = C.int(threads)
	if scalerOptions != "" {
		c.scale_sws_opts = C.av_strdup(cString(scalerOptions))
	}
	return FilterGraph{c}
}

// Free frees the graph, its nodes and the frames in it.
func (g FilterGraph) Free() { C.avfilter_graph_free(&g.c) }

// Add adds and initialises a node. device is the zero Buffer for a filter that needs none.
func (g FilterGraph) Add(kind FilterKind, name, arguments string, device Buffer) (FilterNode, error) {
	node := g.allocate(kind, name)
	if device.c != nil {
		node.c.hw_device_ctx = device.Ref().c
	}
	return node, check(C.avfilter_init_str(node.c, cString(arguments)))
}

func (g FilterGraph) allocate(kind FilterKind, name string) FilterNode {
	c := C.avfilter_graph_alloc_filter(g.c, kind.c, cString(name))
	if c == nil {
		panic(ErrNoMemory)
	}
	return FilterNode{c}
}

// Configure agrees the formats of all links, and inserts conversions where there is no common one.
func (g FilterGraph) Configure() error { return check(C.avfilter_graph_config(g.c, nil)) }

// Link joins one of the node's outputs to an input of another.
func (n FilterNode) Link(output int, to FilterNode, input int) error {
	return check(C.avfilter_link(n.c, C.uint(output), to.c, C.uint(input)))
}

// Command sends a command to a configured node. One that it does not know fails with ENOSYS.
func (n FilterNode) Command(name, argument string) error {
	var reply [256]C.char
	return check(C.avfilter_process_command(n.c, cString(name), cString(argument), &reply[0], C.int(len(reply)), 0))
}

// Consumer returns the node that an output is linked to, which may be one that Configure has inserted.
func (n FilterNode) Consumer(output int) FilterNode {
	return FilterNode{unsafe.Slice(n.c.outputs, n.c.nb_outputs)[output].dst}
}

// AudioPads says for each input and each output whether it is for audio.
func (n FilterNode) AudioPads() (inputs, outputs []bool) {
	return audioPads(n.c.input_pads, n.c.nb_inputs), audioPads(n.c.output_pads, n.c.nb_outputs)
}

// GivesAudio reports whether an output is for audio.
func (n FilterNode) GivesAudio(output int) bool {
	return C.avfilter_pad_get_type(n.c.output_pads, C.int(output)) == C.AVMEDIA_TYPE_AUDIO
}

func audioPads(pads *C.AVFilterPad, count C.uint) []bool {
	audio := make([]bool, count)
	for i := range audio {
		audio[i] = C.avfilter_pad_get_type(pads, C.int(i)) == C.AVMEDIA_TYPE_AUDIO
	}
	return audio
}

// Input describes what one input of a configured node receives.
func (n FilterNode) Input(pad int) FilterLink {
	return linkOf(unsafe.Slice(n.c.inputs, n.c.nb_inputs)[pad])
}

// Output describes what one output of a configured node gives.
func (n FilterNode) Output(pad int) FilterLink {
	return linkOf(unsafe.Slice(n.c.outputs, n.c.nb_outputs)[pad])
}

// OutputSizes returns the size of the pictures at each output of a linked node. It is zero for sound,
// and where Configure has not got to.
func (n FilterNode) OutputSizes() []image.Point {
	sizes := make([]image.Point, n.c.nb_outputs)
	for i, link := range unsafe.Slice(n.c.outputs, n.c.nb_outputs) {
		if link != nil {
			sizes[i] = image.Pt(int(link.w), int(link.h))
		}
	}
	return sizes
}

func linkOf(c *C.AVFilterLink) FilterLink {
	link := FilterLink{Audio: c._type == C.AVMEDIA_TYPE_AUDIO, TimeBase: rationalOf(c.time_base)}
	if link.Audio {
		link.Sound = soundOf(c.sample_rate, c.format, &c.ch_layout)
		return link
	}
	link.Width, link.Height, link.Pixel = int(c.w), int(c.h), PixelFormat(c.format)
	if c.sample_aspect_ratio.num != 0 {
		link.Aspect = rationalOf(c.sample_aspect_ratio)
	}
	var matrix, colorRange C.uint
	C.gf_link_color(c, &matrix, &colorRange)
	link.Color = colorOf(uint32(matrix), uint32(colorRange),
		C.AVCOL_PRI_UNSPECIFIED, C.AVCOL_TRC_UNSPECIFIED, C.AVCHROMA_LOC_UNSPECIFIED)
	return link
}

// ErrPatchWelcome is libav's word for a feature that it lacks.
const ErrPatchWelcome = Error(C.AVERROR_PATCHWELCOME)
