package encode

import "slices"

// codecTraits is what is known of the pictures of a codec and of its players, whichever encoder makes them.
type codecTraits struct {
	// tagsColors says that its bitstream tells players the matrix and the colour space.
	tagsColors bool
	// isBT601 says that decoders take it for that, whatever the container says.
	isBT601 bool
	// showsSDR says that it may hold more than 8 bits, but that little which shows them would do so in HDR.
	showsSDR bool
	// eightBitProfiles has "" where no profile at all means 8 bits.
	eightBitProfiles []string
	evenSize, isRaw  bool
	// isProgressive says that decoders take it for that, whatever the container says.
	isProgressive bool
}

var codecs = map[string]codecTraits{
	// Few players, and few cards, have more than 8 bits in H.264.
	"h264":            {tagsColors: true, evenSize: true, eightBitProfiles: []string{"", "baseline", "main", "high"}},
	"hevc":            {tagsColors: true, evenSize: true, eightBitProfiles: []string{"main"}},
	"vvc":             {tagsColors: true, isProgressive: true},
	"av1":             {tagsColors: true, isProgressive: true, evenSize: true},
	"vp9":             {tagsColors: true, isProgressive: true, eightBitProfiles: []string{"0"}},
	"vp8":             {isBT601: true, isProgressive: true},
	"theora":          {isBT601: true, isProgressive: true},
	"mpeg1video":      {isProgressive: true},
	"mpeg2video":      {tagsColors: true},
	"dnxhd":           {tagsColors: true, eightBitProfiles: []string{"dnxhr_lb", "dnxhr_sq", "dnxhr_hq"}},
	"prores":          {tagsColors: true},
	"dirac":           {tagsColors: true},
	"apv":             {tagsColors: true},
	"utvideo":         {tagsColors: true},
	"magicyuv":        {tagsColors: true},
	"rawvideo":        {isRaw: true},
	"wrapped_avframe": {isRaw: true},
	"tiff":            {showsSDR: true, isBT601: true},
	"png":             {showsSDR: true},
	"apng":            {showsSDR: true},
	"ppm":             {showsSDR: true},
	"pam":             {showsSDR: true},
	"pgm":             {showsSDR: true},
	"sgi":             {showsSDR: true},
	"jpegls":          {showsSDR: true},
}

// taggedFormats tell players the colours of any codec.
var taggedFormats = []string{"mp4", "mov", "ipod", "ismv", "f4v", "psp", "matroska", "webm", "mxf", "mxf_d10", "mxf_opatom", "avif"}

func (c candidate) traits() codecTraits { return codecs[c.codec.ID().String()] }

func (e *Encoder) tagsColors() bool {
	return e.traits().tagsColors || slices.Contains(taggedFormats, e.Format.Name())
}

// hidesHDR reports whether players will not know that the output is in HDR. Raw video is always described by its user.
func (e *Encoder) hidesHDR() bool {
	isDescribed := e.traits().isRaw && e.Format.Name() != "avi"
	return e.format.Transfer.IsHDR() && !e.tagsColors() && !e.writesGamma && !isDescribed
}
