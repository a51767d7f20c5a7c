package listing

import (
	"slices"
	"strings"
)

// accelerator is the only kind of device that gofilter opens.
const accelerator = "cuda"

func writeAccelerators(p *page) { p.lines("", "Hardware acceleration methods:", accelerator, "") }

// needsOtherAccelerator reports whether the codec or filter of a name works only with another kind of device.
func needsOtherAccelerator(name string) bool {
	suffix := name[strings.LastIndexByte(name, '_')+1:]
	return slices.Contains([]string{"amf", "opencl", "qsv", "vaapi", "vdpau", "vulkan"}, suffix) ||
		slices.Contains([]string{"libplacebo", "openclsrc"}, name)
}
