package catalog

import "slices"

// CUDAFilter is a filter of FFmpeg's CUDA path that a graph may name, whether or not libavfilter has it.
type CUDAFilter struct {
	Name string
	// RunsAs names the filter that does its work, on any device.
	RunsAs  string
	Summary string
	// Options are in FFmpeg's positional order. Without any, they are those of RunsAs.
	Options []string
}

var (
	fitOptions       = []string{"force_original_aspect_ratio", "force_divisible_by", "reset_sar"}
	nppScaleOptions  = slices.Concat([]string{"w", "h", "format", "s", "interp_algo"}, fitOptions, []string{"eval"})
	cudaScaleOptions = slices.Concat([]string{"w", "h", "interp_algo", "format", "passthrough", "param"}, fitOptions)

	cudaFilters = []CUDAFilter{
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
	}
)

// CUDAFilters lists them by name. The caller must not change the result.
func CUDAFilters() []CUDAFilter { return cudaFilters }

// FindCUDAFilter returns the one of a name.
func FindCUDAFilter(name string) (CUDAFilter, bool) {
	if i := slices.IndexFunc(cudaFilters, func(f CUDAFilter) bool { return f.Name == name }); i >= 0 {
		return cudaFilters[i], true
	}
	return CUDAFilter{}, false
}
