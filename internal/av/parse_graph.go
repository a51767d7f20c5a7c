package av

// #include "filter.h"
import "C"

import "unsafe"

// Parse adds the filters of a graph string as libavfilter itself reads it. It is the reference against
// which our own parser is tested.
func (g FilterGraph) Parse(text string) ([]FilterNode, error) {
	var inputs, outputs *C.AVFilterInOut
	defer C.avfilter_inout_free(&inputs)
	defer C.avfilter_inout_free(&outputs)
	if err := check(C.avfilter_graph_parse2(g.c, cString(text), &inputs, &outputs)); err != nil {
		return nil, err
	}
	var nodes []FilterNode
	for _, c := range unsafe.Slice(g.c.filters, g.c.nb_filters) {
		nodes = append(nodes, FilterNode{c})
	}
	return nodes, nil
}

// Name returns the name of this use of the filter.
func (n FilterNode) Name() string { return C.GoString(n.c.name) }

// Option returns the value of one of the node's options, or "".
func (n FilterNode) Option(name string) string {
	var value *C.uint8_t
	C.av_opt_get(unsafe.Pointer(n.c), cString(name), C.AV_OPT_SEARCH_CHILDREN, &value)
	defer C.av_free(unsafe.Pointer(value))
	return C.GoString((*C.char)(unsafe.Pointer(value)))
}

// Feeder returns the node and the output that an input is linked to, if it is linked.
func (n FilterNode) Feeder(input int) (from FilterNode, output int, linked bool) {
	link := unsafe.Slice(n.c.inputs, n.c.nb_inputs)[input]
	if link == nil {
		return FilterNode{}, 0, false
	}
	for unsafe.Slice(link.src.outputs, link.src.nb_outputs)[output] != link {
		output++
	}
	return FilterNode{link.src}, output, true
}
