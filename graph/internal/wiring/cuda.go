package wiring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/syntax"
)

// withoutCUDASpellings rewrites a chain that was written for FFmpeg's CUDA path, so that it runs on
// any device. Transfers become null, since the planner places them.
func withoutCUDASpellings(chain []syntax.Filter) []syntax.Filter {
	var plain []syntax.Filter
	for _, f := range chain {
		switch f.Name.Text {
		case "hwupload", "hwupload_cuda", "hwdownload":
			f.Name.Text, f.Arguments = "null", nil
		case "yadif_cuda", "bwdif_cuda", "thumbnail_cuda":
			f.Name.Text = strings.TrimSuffix(f.Name.Text, "_cuda")
		case "format":
			f = plainFormat(f)
		case "scale_cuda":
			plain = append(plain, plainScale(f)...)
			continue
		}
		plain = append(plain, f)
	}
	return plain
}

// plainFormat takes cuda out of the list of pixel formats, since it names a memory. With no other format
// there and no other option, nothing is left to do.
func plainFormat(f syntax.Filter) syntax.Filter {
	var arguments []syntax.Argument
	for position, argument := range f.Arguments {
		if key := argument.Key.Text; key == "pix_fmts" || key == "" && position == 0 {
			pixels := slices.DeleteFunc(strings.Split(argument.Value.Text, "|"), func(name string) bool { return name == "cuda" })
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

// plainScale returns scale, followed by format if scale_cuda was asked for one.
func plainScale(written syntax.Filter) []syntax.Filter {
	positional := []string{"w", "h", "interp_algo", "format"}
	scale := syntax.Filter{Name: syntax.Word{Text: "scale", At: written.Name.At}, ID: written.ID, Inputs: written.Inputs}
	chain := []syntax.Filter{scale}
	for position, argument := range written.Arguments {
		if argument.Key.Text == "" && position < len(positional) {
			argument.Key = syntax.Word{Text: positional[position], At: argument.Value.At}
		}
		switch argument.Key.Text {
		case "passthrough":
			continue
		case "format":
			if argument.Value.Text != "same" {
				name := syntax.Word{Text: "format", At: argument.Key.At}
				chain = append(chain, syntax.Filter{Name: name, Arguments: []syntax.Argument{{Value: argument.Value}}})
			}
			continue
		case "param":
			argument.Key.Text = "param0"
		case "interp_algo":
			flags := map[string]string{"nearest": "neighbor", "0": "bicubic", "1": "neighbor", "2": "bilinear", "3": "bicubic", "4": "lanczos"}
			argument.Key.Text, argument.Value.Text = "flags", cmp.Or(flags[argument.Value.Text], argument.Value.Text)
		}
		chain[0].Arguments = append(chain[0].Arguments, argument)
	}
	chain[len(chain)-1].Outputs = written.Outputs
	return chain
}
