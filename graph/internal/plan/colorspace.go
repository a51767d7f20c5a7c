package plan

import (
	"cmp"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/ops"
)

// colorSpace says what light the RGB of a stream stands for. What is untagged counts as BT.709.
type colorSpace struct {
	primaries frame.Primaries
	transfer  frame.Transfer
}

// hdrDepth is the least that shows no banding in HDR.
const hdrDepth = 10

var bt709 = colorSpace{frame.PrimariesBT709, frame.TransferBT709}

func spaceOf(format frame.Format) colorSpace {
	if format.Transfer.IsHDR() {
		format.Primaries = ops.PrimariesOf(format)
	}
	return colorSpace{format.Primaries, format.Transfer}
}

// isStandard reports whether a screen that knows only BT.709 or sRGB shows it about right.
func (c colorSpace) isStandard() bool { return !c.transfer.IsHDR() && !c.primaries.IsWide() }

// standard returns what the colour space becomes in SDR. Photographs keep the curve that they are shown with.
func (c colorSpace) standard() colorSpace {
	switch {
	case c.isStandard():
		return c
	case c.transfer == frame.TransferSRGB, c.primaries.IsCustom():
		return colorSpace{frame.PrimariesBT709, frame.TransferSRGB}
	default:
		return bt709
	}
}

// matching returns what the colour space becomes beside another. As everywhere in video, the small differences
// between BT.601, BT.709 and sRGB are left alone, so that a logo keeps its code values.
func (c colorSpace) matching(other colorSpace) colorSpace {
	if other.isStandard() {
		return c.standard()
	}
	if c.primaries.IsCustom() || other.primaries.IsCustom() { // whose curves may be far from any other
		return colorSpace{other.primaries, cmp.Or(other.transfer, frame.TransferBT709)}
	}
	c.primaries = other.primaries
	if c.transfer.IsHDR() || other.transfer.IsHDR() {
		c.transfer = cmp.Or(other.transfer, frame.TransferBT709)
	}
	return c
}

func (c colorSpace) String() string {
	switch {
	case c.transfer == frame.TransferPQ:
		return "HDR (PQ)"
	case c.transfer == frame.TransferHLG:
		return "HDR (HLG)"
	case c.primaries == frame.PrimariesBT2020:
		return "BT.2020"
	case c.primaries.IsCustom():
		return "the colour space of an ICC profile"
	case c.primaries.IsWide():
		return "P3"
	case c == bt709 || c == colorSpace{}:
		return "BT.709"
	default:
		return fmt.Sprintf("%s/%s", cmp.Or(c.primaries, bt709.primaries), cmp.Or(c.transfer, bt709.transfer))
	}
}

// planar returns the planar format of a depth that has the channels and the subsampling of another. Grey becomes 4:2:0.
func planar(like frame.PixelFormat, depth int, alpha bool) frame.PixelFormat {
	if isGray(like) {
		like = frame.YUV420P
	}
	return ops.Planar{RGB: like.IsRGB(), Alpha: alpha, Depth: depth, Like: like}.Pixel()
}
