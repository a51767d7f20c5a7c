package wiring

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/syntax"
)

// These rewrite the filters of VAAPI, Quick Sync, OpenCL and Vulkan whose options differ from ours.

var (
	vaapiMethods = scaleMethods{"mode", []scaleMethod{
		{"default", "0", "bicubic"}, {"fast", "256", "bilinear"}, {"hq", "512", "bicubic"}, {"nl_anamorphic", "768", "bicubic"},
	}}
	quickSyncMethods = scaleMethods{"mode", []scaleMethod{
		{"auto", "0", "bicubic"}, {"low_power", "1", "bilinear"}, {"hq", "2", "bicubic"}, {"compute", "3", "bicubic"}, {"vd", "4", "bicubic"}, {"ve", "5", "bicubic"},
	}}
	vulkanMethods = scaleMethods{"scaler", []scaleMethod{{"bilinear", "0", "bilinear"}, {"nearest", "1", "neighbor"}}}
)

// follower returns a filter that is to stand in a chain with another.
func follower(name string, of syntax.Filter) syntax.Filter {
	return syntax.Filter{Name: syntax.Word{Text: name, At: of.Name.At}}
}

// move gives an option of one filter to another, under a new key. change rewrites its value, with %s for the old one.
func move(from *syntax.Filter, keys string, to *syntax.Filter, key, change string) {
	for old := range strings.FieldsSeq(keys) {
		if value, found := take(from, old); found {
			give(to, key, fmt.Sprintf(change, value.Text), value.At)
		}
	}
}

// translate replaces an option's value by what a table has for it, and refuses any other.
func translate(f *syntax.Filter, old, key, usual string, values map[string]string) error {
	value, found := take(f, old)
	if !found {
		value = syntax.Word{Text: usual, At: f.Name.At}
	}
	if _, known := values[value.Text]; !known {
		return value.At.Errorf("%s: %q is not one of its values", old, value.Text)
	}
	give(f, key, values[value.Text], value.At)
	return nil
}

// withOptions returns those of the filters that have any.
func withOptions(filters ...syntax.Filter) []syntax.Filter {
	return slices.DeleteFunc(filters, func(f syntax.Filter) bool { return f.Arguments == nil })
}

// scaleMatrices has libav's names of the matrices that scale calls otherwise.
var scaleMatrices = map[string]string{"bt470bg": "bt601", "bt2020nc": "bt2020"}

// plainColorScale also takes the colours that scale_vaapi and vpp_qsv may be asked for.
func (methods scaleMethods) plainColorScale(f syntax.Filter) ([]syntax.Filter, error) {
	take(&f, "async_depth")
	take(&f, "out_chroma_location") // the tag stays true
	if matrix, found := take(&f, "out_color_matrix"); found {
		give(&f, "out_color_matrix", cmp.Or(scaleMatrices[matrix.Text], matrix.Text), matrix.At)
	}
	if colorRange, found := take(&f, "out_range"); found {
		give(&f, "out_range", cmp.Or(rangesByNumber[colorRange.Text], colorRange.Text), colorRange.At)
	}
	space := follower("colorconv", f)
	move(&f, "out_color_primaries", &space, "primaries", "%s")
	if move(&f, "out_color_transfer", &space, "transfer", "%s"); space.Arguments == nil {
		return methods.plainScale(f)
	}
	move(&f, "out_color_matrix", &space, "matrix", "%s")
	move(&f, "out_range", &space, "range", "%s")
	move(&f, "format", &space, "format", "%s")
	chain, err := methods.plainScale(f)
	return append(chain, space), err
}

// plainOpenCLScale is for Jellyfin's filter, whose algo has the names of scale's flags.
func plainOpenCLScale(f syntax.Filter) ([]syntax.Filter, error) {
	move(&f, "algo", &f, "flags", "%s")
	return cudaMethods.plainScale(f)
}

func plainVAAPIDeinterlace(f syntax.Filter) ([]syntax.Filter, error) {
	take(&f, "mode")
	if err := translate(&f, "rate", "mode", "frame", map[string]string{"frame": "send_frame", "1": "send_frame", "field": "send_field", "2": "send_field"}); err != nil {
		return nil, err
	}
	err := translate(&f, "auto", "deint", "0", map[string]string{"0": "all", "1": "interlaced"})
	return []syntax.Filter{f}, err
}

// plainQuickSyncDeinterlace leaves bwdif to give a frame for each field, as Quick Sync does.
func plainQuickSyncDeinterlace(f syntax.Filter) ([]syntax.Filter, error) {
	take(&f, "mode")
	return []syntax.Filter{f}, nil
}

// plainTonemap gives 8 bits unless it is told otherwise, as FFmpeg's filters do.
func plainTonemap(f syntax.Filter) ([]syntax.Filter, error) {
	if !has(f, "format") {
		give(&f, "format", "nv12", f.Name.At)
	}
	return []syntax.Filter{f}, nil
}

var overlaySizes = strings.NewReplacer("main_iw", "main_w", "main_ih", "main_h", "overlay_iw", "iw", "overlay_ih", "ih", "overlay_x", "x", "overlay_y", "y")

// plainOverlay is for the filters whose alpha is a number up to opaque.
func plainOverlay(opaque int) rewrite {
	return func(f syntax.Filter) ([]syntax.Filter, error) {
		move(&f, "alpha", &f, "opacity", "(%s)/"+strconv.Itoa(opaque))
		for i := range f.Arguments {
			f.Arguments[i].Value.Text = overlaySizes.Replace(f.Arguments[i].Value.Text)
		}
		// A width alone keeps the shape.
		if has(f, "w") && !has(f, "h") {
			give(&f, "h", "-1", f.Name.At)
		}
		return []syntax.Filter{f}, nil
	}
}

func has(f syntax.Filter, key string) bool {
	_, found := take(&f, key)
	return found
}

// takeProcAmp returns the filters for the controls of an analogue amplifier, whose brightness counts 8-bit codes.
func takeProcAmp(f *syntax.Filter, brightness, saturation, contrast, hue string) []syntax.Filter {
	levels, turn := follower("eq", *f), follower("hue", *f)
	move(f, brightness, &levels, "brightness", "(%s)/255")
	move(f, saturation, &levels, "saturation", "%s")
	move(f, contrast, &levels, "contrast", "%s")
	move(f, hue, &turn, "h", "%s")
	return withOptions(levels, turn)
}

func plainProcAmp(f syntax.Filter) ([]syntax.Filter, error) {
	controls := takeProcAmp(&f, "b brightness", "s saturatio saturation", "c contrast", "h hue")
	if f.Arguments != nil {
		return nil, f.Arguments[0].Key.At.Errorf("procamp_vaapi has no option %q", f.Arguments[0].Key.Text)
	}
	f.Name.Text = "null"
	return append([]syntax.Filter{f}, controls...), nil
}

// plainCrossfade leaves a transition with a kernel of the user's to libavfilter.
func plainCrossfade(f syntax.Filter) ([]syntax.Filter, error) {
	if has(f, "source") {
		f.Name.Text = "lavfi.xfade_opencl"
	}
	return []syntax.Filter{f}, nil
}

// plainGaussian drops the size at which Vulkan's filter cuts its kernel off.
func plainGaussian(f syntax.Filter) ([]syntax.Filter, error) {
	take(&f, "size")
	take(&f, "sizeV")
	if sigma, found := take(&f, "sigmaV"); found && sigma.Text != "0" {
		give(&f, "sigmaV", sigma.Text, sigma.At)
	}
	return []syntax.Filter{f}, nil
}

func plainBothFlips(f syntax.Filter) ([]syntax.Filter, error) {
	return []syntax.Filter{f, follower("vflip", f)}, nil
}
