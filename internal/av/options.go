package av

// #include "media.h"
// #include <libavutil/avstring.h>
import "C"

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/gofilter/gofilter/internal/secret"
)

// Options are libav's options, or metadata, by name.
type Options map[string]string

// Names returns the names in order.
func (o Options) Names() []string { return slices.Sorted(maps.Keys(o)) }

// String returns the options as the value of an option that takes a dictionary.
func (o Options) String() string {
	var dictionary *C.AVDictionary
	defer C.av_dict_free(&dictionary)
	o.store(&dictionary)
	var text *C.char
	C.av_dict_get_string(dictionary, &text, '=', ':')
	defer C.av_free(unsafe.Pointer(text))
	return C.GoString(text)
}

// Token reads a text up to the first of the delimiters that is neither quoted nor escaped.
func Token(text, delimiters string) (token, rest string) {
	start := C.CString(text) // libav is given the address of a pointer into it
	defer C.free(unsafe.Pointer(start))
	position := start
	read := C.av_get_token(&position, cString(delimiters))
	defer C.av_free(unsafe.Pointer(read))
	return C.GoString(read), C.GoString(position)
}

// store adds the options to a dictionary. An empty value removes an entry.
func (o Options) store(dictionary **C.AVDictionary) {
	for _, name := range o.Names() {
		var value *C.char
		if o[name] != "" {
			value = cString(o[name])
		}
		C.av_dict_set(dictionary, cString(name), value, 0)
	}
}

func optionsOf(dictionary *C.AVDictionary) Options {
	options := Options{}
	var everyName C.char
	var entry *C.AVDictionaryEntry
	for {
		if entry = C.av_dict_get(dictionary, &everyName, entry, C.AV_DICT_IGNORE_SUFFIX); entry == nil {
			return options
		}
		options[C.GoString(entry.key)] = C.GoString(entry.value)
	}
}

// OptionError says that the value of an option was refused.
type OptionError struct {
	Name, Value string
	Err         error
}

func (e *OptionError) Error() string { return fmt.Sprintf("-%s %s: %v", e.Name, e.Value, e.Err) }

func shown(option, value string) string {
	if secret.IsOption(option) {
		return secret.Mask
	}
	return secret.Text(value)
}

func (e *OptionError) Unwrap() error { return e.Err }

// set applies the options to a libav object one at a time, so that a failure names its option.
func (o Options) set(object unsafe.Pointer) error {
	for _, name := range o.Names() {
		err := Explain(func() error {
			return check(C.av_opt_set(object, cString(name), cString(o[name]), C.AV_OPT_SEARCH_CHILDREN))
		})
		if err != nil {
			return &OptionError{name, shown(name, o[name]), err}
		}
	}
	return nil
}

func hasOption(class *C.AVClass, name string, flags, search C.int) bool {
	return class != nil && C.av_opt_find(unsafe.Pointer(&class), cString(name), nil, flags, search|C.AV_OPT_SEARCH_FAKE_OBJ) != nil
}

// IsOption reports whether any codec, format or protocol has an option of this name.
func IsOption(name string) bool {
	registerDevices()
	return hasOption(C.avcodec_get_class(), name, 0, C.AV_OPT_SEARCH_CHILDREN) ||
		hasOption(C.avformat_get_class(), name, 0, C.AV_OPT_SEARCH_CHILDREN)
}

// IsCommonCodecOption reports whether all codecs share an option of this name.
func IsCommonCodecOption(name string) bool {
	return hasOption(C.avcodec_get_class(), name, C.AV_OPT_FLAG_ENCODING_PARAM, 0) || hasOption(C.avcodec_get_class(), name, C.AV_OPT_FLAG_DECODING_PARAM, 0)
}

// IsDecodingOption reports whether any decoder has an option of this name.
func IsDecodingOption(name string) bool {
	return hasOption(C.avcodec_get_class(), name, C.AV_OPT_FLAG_DECODING_PARAM, C.AV_OPT_SEARCH_CHILDREN)
}

// IsScalerOption reports whether libswscale has an option of this name.
func IsScalerOption(name string) bool { return libraryTakes("scale", name) }

// IsResamplerOption reports whether libswresample has an option of this name.
func IsResamplerOption(name string) bool { return libraryTakes("aresample", name) }

// libraryTakes asks the library that a filter stands in front of.
func libraryTakes(filter, name string) bool {
	kind, found := FindFilter(filter)
	return found && !hasOption(kind.c.priv_class, name, 0, 0) && hasOption(kind.c.priv_class, name, 0, C.AV_OPT_SEARCH_CHILDREN)
}

// ProtocolTakes reports whether the protocol that opens url has an option of this name.
func ProtocolTakes(url, name string) bool {
	return name == "rw_timeout" || hasOption(C.avio_protocol_get_class(cString(Protocol(url))), name, 0, 0)
}
