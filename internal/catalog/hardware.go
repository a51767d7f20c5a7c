package catalog

import "slices"

// HardwareFilter is a filter of one of FFmpeg's paths on a GPU that a graph may name, whether or not libavfilter has it.
type HardwareFilter struct {
	Name string
	// RunsAs names the filter that does its work, on any device.
	RunsAs  string
	Summary string
	// Options are in FFmpeg's positional order. Without any, they are those of RunsAs.
	Options []string
}

var (
	fitOptions        = []string{"force_original_aspect_ratio", "force_divisible_by", "reset_sar"}
	nppScaleOptions   = slices.Concat([]string{"w", "h", "format", "s", "interp_algo"}, fitOptions, []string{"eval"})
	cudaScaleOptions  = slices.Concat([]string{"w", "h", "interp_algo", "format", "passthrough", "param"}, fitOptions)
	vaapiScaleOptions = slices.Concat([]string{
		"w", "h", "format", "mode", "out_color_matrix", "out_range", "out_color_primaries", "out_color_transfer", "out_chroma_location",
	}, fitOptions)
	scaledOverlayOptions = []string{"x", "y", "w", "h", "alpha", "eof_action", "shortest", "repeatlast"}
	quickSyncOptions     = []string{
		"deinterlace", "denoise", "detail", "framerate", "procamp", "hue", "saturation", "contrast", "brightness", "transpose",
		"cw", "ch", "cx", "cy", "w", "h", "format", "async_depth", "scale_mode",
	}

	hardwareFilters = []HardwareFilter{
		{"alphasrc", "color", "Make transparent pictures to draw subtitles on.", []string{"duration", "start", "rate", "size"}},
		{"bwdif_cuda", "bwdif", "Deinterlace.", nil},
		{"chromakey_cuda", "chromakey", "Make one colour transparent.", nil},
		{"colorspace_cuda", "scale", "Convert between limited and full range.", []string{"range"}},
		{"hwdownload", "null", "Do nothing, since transfers are planned.", nil},
		{"hwmap", "null", "Do nothing, since transfers are planned.", []string{"mode", "derive_device", "reverse"}},
		{"hwupload", "null", "Do nothing, since transfers are planned.", []string{"derive_device"}},
		{"hwupload_cuda", "null", "Do nothing, since transfers are planned.", []string{"device"}},
		{"overlay_cuda", "overlay", "Put one video over another.", []string{"x", "y", "eof_action", "eval", "shortest", "repeatlast"}},
		{"pad_cuda", "pad", "Put a border around the picture.", nil},
		{"scale2ref_npp", "scale2ref", "Resize the picture by the size of another.", nppScaleOptions},
		{"scale_cuda", "scale", "Resize the picture, and change its pixel format.", cudaScaleOptions},
		{"scale_npp", "scale", "Resize the picture, and change its pixel format.", nppScaleOptions},
		{"thumbnail_cuda", "thumbnail", "Pick the most typical frame of each batch.", []string{"n"}},
		// Jellyfin uses the filter only if its help has these words.
		{"tonemap_cuda", "tonemapx", "GPU accelerated HDR to SDR tonemapping", nil},
		{"transpose_cuda", "transpose", "Turn or flip the picture.", []string{"dir", "passthrough"}},
		{"transpose_npp", "transpose", "Turn by a quarter, and perhaps flip.", nil},
		{"yadif_cuda", "yadif", "Deinterlace.", nil},

		{"deinterlace_vaapi", "bwdif", "Deinterlace.", []string{"mode", "rate", "auto"}},
		{"drawbox_vaapi", "drawbox", "Draw a box.", nil},
		{"hstack_vaapi", "hstack", "Put videos side by side.", nil},
		{"hwupload_vaapi", "null", "Do nothing, since transfers are planned.", []string{"device"}},
		{"overlay_vaapi", "overlay", "Put one video over another.", scaledOverlayOptions},
		{"pad_vaapi", "pad", "Put a border around the picture.", []string{"w", "h", "x", "y", "color", "aspect"}},
		{"procamp_vaapi", "eq", "Adjust brightness, saturation, contrast and hue.", []string{"brightness", "saturation", "contrast", "hue"}},
		{"scale_vaapi", "scale", "Resize the picture, and change its pixel format.", vaapiScaleOptions},
		{"tonemap_vaapi", "tonemapx", "Tone-map HDR to SDR.", []string{"format", "matrix", "primaries", "transfer"}},
		{"transpose_vaapi", "transpose", "Turn or flip the picture.", []string{"dir", "passthrough"}},
		{"vstack_vaapi", "vstack", "Put videos one above another.", nil},
		{"xstack_vaapi", "xstack", "Lay videos out.", nil},

		{"deinterlace_qsv", "bwdif", "Deinterlace.", []string{"mode"}},
		{"hstack_qsv", "hstack", "Put videos side by side.", nil},
		{"overlay_qsv", "overlay", "Put one video over another.", scaledOverlayOptions},
		{"scale_qsv", "scale", "Resize the picture, and change its pixel format.", []string{"w", "h", "format", "mode"}},
		{"vpp_qsv", "scale", "Deinterlace, crop, adjust, resize and turn the picture.", quickSyncOptions},
		{"vstack_qsv", "vstack", "Put videos one above another.", nil},
		{"xstack_qsv", "xstack", "Lay videos out.", nil},

		{"boxblur_opencl", "boxblur", "Blur with a box.", nil},
		{"bwdif_opencl", "bwdif", "Deinterlace.", nil},
		{"colorkey_opencl", "colorkey", "Make one colour transparent.", nil},
		{"overlay_opencl", "overlay", "Put one video over another.", []string{"x", "y"}},
		{"pad_opencl", "pad", "Put a border around the picture.", []string{"w", "h", "x", "y", "color", "aspect"}},
		{"scale_opencl", "scale", "Resize the picture, and change its pixel format.", slices.Concat([]string{"w", "h", "format", "algo"}, fitOptions)},
		{"tonemap_opencl", "tonemapx", "Tone-map HDR to SDR.", nil},
		{"transpose_opencl", "transpose", "Turn or flip the picture.", []string{"dir", "passthrough"}},
		{"unsharp_opencl", "unsharp", "Sharpen or soften.", nil},
		{"xfade_opencl", "xfade", "Go over from one video to another.", []string{"transition", "source", "kernel", "duration", "offset"}},
		{"yadif_opencl", "yadif", "Deinterlace.", nil},

		{"bwdif_vulkan", "bwdif", "Deinterlace.", nil},
		{"flip_vulkan", "hflip", "Flip the picture both ways.", nil},
		{"gblur_vulkan", "gblur", "Blur with a Gaussian.", []string{"sigma", "sigmaV", "planes", "size", "sizeV"}},
		{"hflip_vulkan", "hflip", "Flip the picture from left to right.", nil},
		{"overlay_vulkan", "overlay", "Put one video over another.", []string{"x", "y"}},
		{"scale_vulkan", "scale", "Resize the picture, and change its pixel format.", []string{"w", "h", "scaler", "format", "out_range"}},
		{"transpose_vulkan", "transpose", "Turn or flip the picture.", []string{"dir", "passthrough"}},
		{"vflip_vulkan", "vflip", "Flip the picture upside down.", nil},
		{"xfade_vulkan", "xfade", "Go over from one video to another.", []string{"transition", "duration", "offset"}},
	}
)

// NamesMemory reports whether FFmpeg has a pixel format of that name which only says where a picture is.
func NamesMemory(name string) bool {
	return slices.Contains([]string{"cuda", "vaapi", "vaapi_vld", "qsv", "opencl", "vulkan", "drm_prime"}, name)
}

// HardwareFilters lists them. The caller must not change the result.
func HardwareFilters() []HardwareFilter { return hardwareFilters }

// FindHardwareFilter returns the one of a name.
func FindHardwareFilter(name string) (HardwareFilter, bool) {
	if i := slices.IndexFunc(hardwareFilters, func(f HardwareFilter) bool { return f.Name == name }); i >= 0 {
		return hardwareFilters[i], true
	}
	return HardwareFilter{}, false
}
