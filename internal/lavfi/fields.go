package lavfi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
)

// FieldUse says what a filter does with the two fields of an interlaced picture.
type FieldUse int

// The uses of fields. A native filter has that of libavfilter's of its name.
const (
	PassesFields     FieldUse = iota
	ScalesFields              // it blends them if it changes the height
	TurnsFields               // it leaves no row a row
	Deinterlaces              // it needs them intact, and gives whole pictures
	KeepsFields               // it needs them intact, and gives interlaced pictures
	Interlaces                // it makes fields of the pictures that it takes
	FlagsFields               // it flags pictures as interlaced
	FlagsProgressive          // it flags pictures as whole, or has been told to take them for that
	DetectsFields             // it flags each picture as what it finds it to be
)

var fieldUses = map[FieldUse][]string{
	ScalesFields: {"epx", "hqx", "libplacebo", "scale", "scale2ref", "super2xsai", "xbr", "zscale"},
	TurnsFields:  {"lenscorrection", "perspective", "rotate", "shear", "transpose", "v360", "zoompan"},
	Deinterlaces: {
		"bwdif", "detelecine", "estdif", "field", "fieldhint", "fieldmatch", "il", "kerndeint", "mcdeint", "nnedi", "phase",
		"pp", "pullup", "separatefields", "w3fdif", "yadif",
	},
	KeepsFields:   {"fieldorder", "repeatfields"},
	Interlaces:    {"doubleweave", "interlace", "telecine", "tinterlace", "weave"},
	DetectsFields: {"idet"},
}

// flaggingOptions name the option by which a filter flags pictures.
var flaggingOptions = map[string]string{"setfield": "mode", "setparams": "field_mode"}

// FieldUse goes by the filter's name and options.
func (f Filter) FieldUse() FieldUse {
	if option, flags := flaggingOptions[f.Name]; flags {
		switch f.Option(option) {
		case "bff", "tff", "0", "1":
			return FlagsFields
		case "prog", "2":
			return FlagsProgressive
		}
	}
	if f.Name == "libplacebo" && f.Option("deinterlace") != "" {
		return Deinterlaces
	}
	switch interl := f.Option("interl"); {
	case slices.Contains(falseValues, interl):
		return FlagsProgressive
	case interl != "":
		return KeepsFields
	}
	for use, names := range fieldUses {
		if slices.Contains(names, f.Name) {
			return use
		}
	}
	return PassesFields
}

// ResamplesRows reports whether a conversion resamples chroma vertically.
func ResamplesRows(from, to frame.PixelFormat) bool {
	_, a := from.ChromaShift()
	_, b := to.ChromaShift()
	hasColor := func(pixel frame.PixelFormat) bool { return IsYUV(pixel) || pixel.IsRGB() }
	return a != b && hasColor(from) && hasColor(to)
}

// ConvertsByField reports whether libswscale can do that for each field of a flagged picture. It would run over the
// end of a field that is not made of whole chroma rows.
func ConvertsByField(from, to frame.PixelFormat, height int) bool {
	_, a := from.ChromaShift()
	_, b := to.ChromaShift()
	return ResamplesRows(from, to) && height%(2<<max(a, b)) == 0
}

// OnFieldGrid returns a filter that MovesRows with its row rounded down, so that each field keeps its own chroma.
func (f Filter) OnFieldGrid() Filter {
	if f.IsOn("exact") {
		return f
	}
	y := cmp.Or(f.Option("y"), map[string]string{"crop": "(ih-oh)/2", "pad": "0"}[f.Name])
	row := fmt.Sprintf("clip(round(%s),0,ih-oh)", y)
	if f.Name == "pad" { // which centres a picture that would not fit
		row = fmt.Sprintf("if(between(trunc(%[1]s),0,oh-ih),trunc(%[1]s),(oh-ih)/2)", y)
	}
	rounded := fmt.Sprintf("if(gt(vsub,1),floor(%s/(2*vsub))*2*vsub,%s)", row, y)
	f.Arguments = Latest(append(slices.Clip(f.Arguments), Argument{"y", rounded}))
	return f
}
