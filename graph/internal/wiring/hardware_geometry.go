package wiring

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/syntax"
)

// scaleMethod is a value such as those of interp_algo, by name and by number, with the closest of scale's flags.
type scaleMethod struct{ name, number, flags string }

// scaleMethods are the values of one option.
type scaleMethods struct {
	option string
	values []scaleMethod
}

var (
	cudaMethods = scaleMethods{"interp_algo", []scaleMethod{
		{"bicubic", "0", "bicubic"}, {"nearest", "1", "neighbor"}, {"bilinear", "2", "bilinear"}, {"bicubic", "3", "bicubic"}, {"lanczos", "4", "lanczos"},
	}}
	nppMethods = scaleMethods{"interp_algo", []scaleMethod{
		{"nn", "1", "neighbor"}, {"linear", "2", "bilinear"}, {"cubic", "4", "bicubic"},
		// The B-spline has no negative lobes, and blurs.
		{"cubic2p_bspline", "5", "bilinear"}, {"cubic2p_catmullrom", "6", "bicubic"}, {"cubic2p_b05c03", "7", "bicubic"},
		{"super", "8", "area"}, {"lanczos", "16", "lanczos"},
	}}
)

func (methods scaleMethods) flagsFor(algorithm syntax.Word) (string, error) {
	var names []string
	for _, method := range methods.values {
		if algorithm.Text == method.name || algorithm.Text == method.number {
			return method.flags, nil
		}
		if !slices.Contains(names, method.name) {
			names = append(names, method.name)
		}
	}
	return "", algorithm.At.Errorf("%s: %q is not one of %s", methods.option, algorithm.Text, strings.Join(names, ", "))
}

// plainScale returns scale or scale2ref, with format if it was asked for one.
func (methods scaleMethods) plainScale(f syntax.Filter) ([]syntax.Filter, error) {
	take(&f, "passthrough")
	take(&f, "use_filters")
	if err := methods.setMethod(&f); err != nil {
		return nil, err
	}
	pixel, found := take(&f, "format")
	switch {
	case !found || pixel.Text == "same" || pixel.Text == "none":
		return []syntax.Filter{f}, nil
	case f.Name.Text == "scale2ref":
		return nil, pixel.At.Errorf("scale2ref_npp: format can only be same; put format=%s behind its first output", pixel.Text)
	}
	convert := syntax.Filter{Name: syntax.Word{Text: "format", At: pixel.At}, Arguments: []syntax.Argument{{Value: pixel}}}
	if strings.HasPrefix(pixel.Text, "yuv444") { // the other order would keep its chroma only by leaving the GPU
		convert.Inputs, f.Inputs = f.Inputs, nil
		return []syntax.Filter{convert, f}, nil
	}
	return []syntax.Filter{f, convert}, nil
}

func (methods scaleMethods) setMethod(f *syntax.Filter) (err error) {
	flags := "bicubic"
	algorithm, isNamed := take(f, methods.option)
	if isNamed {
		if flags, err = methods.flagsFor(algorithm); err != nil {
			return err
		}
	}
	staysNative := f.Name.Text == "scale" && !followsFrames(*f)
	if staysNative {
		evalOnce(f)
	}
	if flags == "neighbor" && staysNative {
		give(f, "nearest", "1", algorithm.At)
	} else if isNamed {
		give(f, "flags", flags, algorithm.At)
	}
	// It is the C of a cubic whose B is 0, and means nothing to the other methods.
	if sharpness, found := take(f, "param"); found && flags == "bicubic" {
		give(f, "param0", "0", sharpness.At)
		give(f, "param1", sharpness.Text, sharpness.At)
	}
	return nil
}

var frameVariable = regexp.MustCompile(`\b(n|t|pos)\b`)

// followsFrames reports whether an expression may have another value for each frame of one size.
func followsFrames(f syntax.Filter) bool {
	return slices.ContainsFunc(f.Arguments, func(a syntax.Argument) bool { return frameVariable.MatchString(a.Value.Text) })
}

// evalOnce drops eval=frame, which only libavfilter's filters have. Ours compute again when the input changes.
func evalOnce(f *syntax.Filter) {
	if when, found := take(f, "eval"); found && when.Text != "frame" && when.Text != "1" {
		give(f, "eval", when.Text, when.At)
	}
}

func plainPad(f syntax.Filter) ([]syntax.Filter, error) {
	evalOnce(&f)
	return []syntax.Filter{f}, nil
}

var rangesByNumber = map[string]string{"0": "auto", "1": "tv", "2": "pc"}

func plainRange(f syntax.Filter) ([]syntax.Filter, error) {
	if named, found := take(&f, "range"); found {
		give(&f, "out_range", cmp.Or(rangesByNumber[named.Text], named.Text), named.At)
	}
	return []syntax.Filter{f}, nil
}

var (
	// flipsByDirection has the directions of transpose_cuda that are no quarter turn.
	flipsByDirection = map[string][]string{
		"reversal": {"hflip", "vflip"}, "4": {"hflip", "vflip"}, "hflip": {"hflip"}, "5": {"hflip"}, "vflip": {"vflip"}, "6": {"vflip"},
	}
	// flipConditions has, for each value of passthrough, the pictures that are not left as they are.
	flipConditions = map[string]string{"none": "", "0": "", "landscape": "lt(w,h)", "1": "lt(w,h)", "portrait": "gt(w,h)", "2": "gt(w,h)"}
)

func plainTranspose(f syntax.Filter) ([]syntax.Filter, error) {
	flip := f
	direction, _ := take(&flip, "dir")
	names := flipsByDirection[direction.Text]
	if names == nil {
		return []syntax.Filter{f}, nil
	}
	if kept, found := take(&flip, "passthrough"); found {
		condition, known := flipConditions[kept.Text]
		if !known {
			return nil, kept.At.Errorf("passthrough: %q is not one of none, landscape, portrait", kept.Text)
		}
		if condition != "" {
			give(&flip, "enable", condition, kept.At)
		}
	}
	var chain []syntax.Filter
	for _, name := range names {
		flip.Name.Text = name
		chain = append(chain, flip)
		flip.Inputs = nil
	}
	return chain, nil
}
