package wiring

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/catalog"
	"github.com/gofilter/gofilter/internal/syntax"
)

// A rewrite returns the chain that stands for a filter, which already has its plain name and a name for each argument.
type rewrite func(syntax.Filter) ([]syntax.Filter, error)

// rewrites has those of catalog.HardwareFilters whose options differ from the plain filter's.
var rewrites = map[string]rewrite{
	"hwupload": noTransfer, "hwupload_cuda": noTransfer, "hwupload_vaapi": noTransfer, "hwdownload": noTransfer, "hwmap": noTransfer, "alphasrc": plainCanvas,
	"scale_cuda": cudaMethods.plainScale, "scale_npp": nppMethods.plainScale, "scale2ref_npp": nppMethods.plainScale,
	"colorspace_cuda": plainRange, "pad_cuda": plainPad, "transpose_cuda": plainTranspose,
	"scale_vaapi": vaapiMethods.plainColorScale, "scale_qsv": quickSyncMethods.plainColorScale, "scale_vulkan": vulkanMethods.plainColorScale,
	"vpp_qsv": plainQuickSyncVPP, "procamp_vaapi": plainProcAmp, "deinterlace_vaapi": plainVAAPIDeinterlace, "deinterlace_qsv": plainQuickSyncDeinterlace,
	"tonemap_vaapi": plainTonemap, "tonemap_opencl": plainTonemap, "overlay_vaapi": plainOverlay(1), "overlay_qsv": plainOverlay(255),
	"transpose_vaapi": plainTranspose, "transpose_opencl": plainTranspose, "transpose_vulkan": plainTranspose, "flip_vulkan": plainBothFlips,
	"scale_opencl": plainOpenCLScale, "xfade_opencl": plainCrossfade, "gblur_vulkan": plainGaussian,
}

// withoutHardwareSpellings rewrites a chain that was written for one of FFmpeg's paths on a GPU, so that it runs on any device.
func withoutHardwareSpellings(chain []syntax.Filter) ([]syntax.Filter, error) {
	var plain []syntax.Filter
	for _, written := range chain {
		take(&written, "extra_hw_frames") // since pools grow as needed
		filters, err := plainFilters(written)
		if err != nil {
			return nil, err
		}
		filters[0].Outputs = nil
		filters[len(filters)-1].Outputs = written.Outputs
		plain = append(plain, filters...)
	}
	return plain, nil
}

func plainFilters(f syntax.Filter) ([]syntax.Filter, error) {
	if f.Name.Text == "format" {
		return []syntax.Filter{plainFormat(f)}, nil
	}
	spelling, found := catalog.FindHardwareFilter(f.Name.Text)
	if !found {
		return []syntax.Filter{f}, nil
	}
	f.Arguments = slices.Clone(f.Arguments)
	for position, argument := range f.Arguments {
		if argument.Key.Text == "" && spelling.Options != nil {
			key, err := keyOf(f, position, spelling.Options, nil)
			if err != nil {
				return nil, err
			}
			f.Arguments[position].Key = syntax.Word{Text: key, At: argument.Value.At}
		}
	}
	f.Name.Text = spelling.RunsAs
	if rewrite := rewrites[spelling.Name]; rewrite != nil {
		return rewrite(f)
	}
	return []syntax.Filter{f}, nil
}

// take removes an option from a filter, and returns its last value.
func take(f *syntax.Filter, key string) (value syntax.Word, found bool) {
	var others []syntax.Argument
	for _, argument := range f.Arguments {
		if argument.Key.Text == key {
			value, found = argument.Value, true
		} else {
			others = append(others, argument)
		}
	}
	f.Arguments = others
	return value, found
}

// give adds an option to a filter. An error in it points to the place of the word that it stands for.
func give(f *syntax.Filter, key, value string, at syntax.Place) {
	f.Arguments = append(f.Arguments, syntax.Argument{Key: syntax.Word{Text: key, At: at}, Value: syntax.Word{Text: value, At: at}})
}

// noTransfer leaves null, since the planner places transfers.
func noTransfer(f syntax.Filter) ([]syntax.Filter, error) {
	f.Arguments = nil
	return []syntax.Filter{f}, nil
}

// plainFormat takes names such as cuda out of the list of pixel formats, since they are memories. With no other format
// there and no other option, nothing is left to do.
func plainFormat(f syntax.Filter) syntax.Filter {
	var arguments []syntax.Argument
	for position, argument := range f.Arguments {
		if key := argument.Key.Text; key == "pix_fmts" || key == "" && position == 0 {
			pixels := slices.DeleteFunc(strings.Split(argument.Value.Text, "|"), catalog.NamesMemory)
			if argument.Value.Text = strings.Join(pixels, "|"); len(pixels) == 0 && (key != "" || !hasUnnamed(f.Arguments[1:])) {
				continue
			}
		}
		arguments = append(arguments, argument)
	}
	if arguments == nil && f.Arguments != nil {
		f.Name.Text = "null"
	}
	f.Arguments = arguments
	return f
}

func hasUnnamed(arguments []syntax.Argument) bool {
	return slices.ContainsFunc(arguments, func(a syntax.Argument) bool { return a.Key.Text == "" })
}
