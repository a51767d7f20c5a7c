package av

// #include "filter.h"
import "C"

import "unsafe"

// FilterKind is one of libavfilter's filters.
type FilterKind struct{ c *C.AVFilter }

// FilterOption describes one option of a filter.
type FilterOption struct {
	Name, Help string
	// Positional says that the option takes the next value without a name. An alias does not.
	Positional bool
	Choices    []string
	// Text says that the filter reads the value by itself, and Size that it is that of a picture.
	Text, Size bool
	// Live says that the filter declares a command for the option. Some have more than they declare.
	Live bool
}

// FindFilter returns the filter of a name, if this libavfilter has it.
func FindFilter(name string) (FilterKind, bool) {
	c := C.avfilter_get_by_name(cString(name))
	return FilterKind{c}, c != nil
}

// Filters lists the filters of this libavfilter.
func Filters() []FilterKind {
	var kinds []FilterKind
	position := newIterator()
	defer C.free(unsafe.Pointer(position))
	for c := C.av_filter_iterate(position); c != nil; c = C.av_filter_iterate(position) {
		kinds = append(kinds, FilterKind{c})
	}
	return kinds
}

// libav keeps a small integer in an iterator, which must not lie where Go expects a pointer.
func newIterator() *unsafe.Pointer {
	return (*unsafe.Pointer)(C.calloc(1, C.size_t(unsafe.Sizeof(uintptr(0)))))
}

// Name returns the name that graph strings use.
func (k FilterKind) Name() string { return C.GoString(k.c.name) }

// Summary returns one line on what the filter does.
func (k FilterKind) Summary() string { return C.GoString(k.c.description) }

// HasEnable reports whether the option "enable" can switch the filter off.
func (k FilterKind) HasEnable() bool { return k.c.flags&C.AVFILTER_FLAG_SUPPORT_TIMELINE != 0 }

// HasDynamicPads reports whether options decide the number of inputs or outputs.
func (k FilterKind) HasDynamicPads() bool {
	return k.c.flags&(C.AVFILTER_FLAG_DYNAMIC_INPUTS|C.AVFILTER_FLAG_DYNAMIC_OUTPUTS) != 0
}

// IsSource reports whether the filter has no inputs.
func (k FilterKind) IsSource() bool {
	return C.avfilter_filter_pad_count(k.c, 0) == 0 && k.c.flags&C.AVFILTER_FLAG_DYNAMIC_INPUTS == 0
}

// Number returns what a numeric option makes of a value, without initialising a filter.
func (k FilterKind) Number(option, value string) (number float64, ok bool) {
	graph := NewFilterGraph(1, "")
	defer graph.Free()
	node := unsafe.Pointer(graph.allocate(k, "").c)
	var result C.double
	Capture(func() {
		ok = C.av_opt_set(node, cString(option), cString(value), C.AV_OPT_SEARCH_CHILDREN) >= 0 &&
			C.av_opt_get_double(node, cString(option), C.AV_OPT_SEARCH_CHILDREN, &result) >= 0
	})
	return float64(result), ok
}

// Options lists the filter's own options in order, then those of its parts and of every filter.
func (k FilterKind) Options() []FilterOption {
	options := classOptions(k.c.priv_class, true)
	if k.c.priv_class != nil {
		position := newIterator()
		defer C.free(unsafe.Pointer(position))
		for {
			child := C.av_opt_child_class_iterate(k.c.priv_class, position)
			if child == nil {
				break
			}
			options = append(options, classOptions(child, false)...)
		}
	}
	options = append(options, classOptions(C.avfilter_get_class(), false)...)
	for i, option := range options {
		switch {
		case option.Name == "enable":
			options[i].Live = k.HasEnable()
		case option.Name == "threads" || option.Name == "thread_type" || option.Name == "extra_hw_frames":
		case k.Name() == "drawtext", k.Name() == "overlay" && (option.Name == "x" || option.Name == "y"):
			options[i].Live = true
		}
	}
	return options
}

func classOptions(class *C.AVClass, positional bool) []FilterOption {
	var declared []*C.AVOption
	choices := map[string][]string{}
	object := unsafe.Pointer(&class)
	for c := C.av_opt_next(object, nil); c != nil; c = C.av_opt_next(object, c) {
		if c._type != C.AV_OPT_TYPE_CONST {
			declared = append(declared, c)
		} else if unit := C.GoString(c.unit); unit != "" {
			choices[unit] = append(choices[unit], C.GoString(c.name))
		}
	}
	options := make([]FilterOption, len(declared))
	for i, c := range declared {
		alias := i > 0 && c.offset == declared[i-1].offset
		options[i] = FilterOption{
			Name: C.GoString(c.name), Help: C.GoString(c.help), Positional: positional && !alias, Choices: choices[C.GoString(c.unit)],
			Live: c.flags&C.AV_OPT_FLAG_RUNTIME_PARAM != 0, Text: bool(C.gf_option_is_text(c)), Size: c._type == C.AV_OPT_TYPE_IMAGE_SIZE,
		}
	}
	return options
}
