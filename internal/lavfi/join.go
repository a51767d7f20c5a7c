package lavfi

import (
	"strconv"
	"strings"
)

// joinTable says how filters bring their inputs together, which matters when one is live. A filter may be in traitsTable too.
var joinTable = []traitsRow{
	{Switches | pairsByTime, "streamselect"},
	{Switches, "astreamselect"},
	{MixesSound, "amerge amix amultiply anlmf anlms arls axcorrelate join sidechaincompress sidechaingate"},
	{pairsByTime, "displace limitdiff maskedclamp maskedmax maskedmerge maskedmin maskedthreshold mergeplanes midequalizer mix " +
		"premultiply remap threshold unpremultiply"},
}

// PairsByTime reports whether the filter gives its result once each input has a frame of the same time.
func (f Filter) PairsByTime() bool {
	return len(f.Inputs) < 2 || f.Has(ParallelStreams) || f.Has(pairsByTime) || f.HasOption("shortest")
}

// PassesMain reports whether the filter applies a second input to its first, which it leaves alone while "enable" is 0.
func (f Filter) PassesMain() bool {
	return len(f.Inputs) == 2 && f.HasOption("shortest") && f.declared("enable").Live
}

// ParseMap returns the inputs that the option "map" of a filter that Switches names. libavfilter has checked it.
func ParseMap(text string) (inputs []int) {
	for field := range strings.FieldsSeq(text) {
		input, err := strconv.ParseInt(field, 0, 0)
		if err != nil {
			break
		}
		inputs = append(inputs, int(input))
	}
	return inputs
}
