package listing

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

const cuda = "cuda"

// accelerators returns the types of device that a command may name with this libav. Quick Sync and DRM stand for VAAPI.
func accelerators() []string {
	names := []string{cuda}
	if av.VAAPI.IsBuiltIn() {
		names = append(names, "vaapi", "qsv", "drm")
	}
	if names = append(names, "opencl"); av.Vulkan.IsBuiltIn() {
		names = append(names, "vulkan")
	}
	return names
}

func writeAccelerators(p *page) {
	p.lines("", slices.Concat([]string{"Hardware acceleration methods:"}, accelerators(), []string{""})...)
}

// decodesAndEncodes reports whether gofilter uses a type of device for codecs.
func decodesAndEncodes(device string) bool {
	return slices.Contains([]string{cuda, "vaapi", "qsv"}, device)
}

// needsOtherAccelerator reports whether the codec of a name works only with another type of device.
func needsOtherAccelerator(name string) bool {
	return slices.Contains([]string{"amf", "vdpau", "vulkan"}, name[strings.LastIndexByte(name, '_')+1:])
}
