package lavfi

import (
	"slices"
	"strings"
)

// Traits is a set of facts about one of libavfilter's filters. A filter that is not in the table has none,
// so each is worded such that its absence is safe.
type Traits uint64

// The traits. The first two mean what they do in filter.Traits.
const (
	TimeInvariant Traits = 1 << iota
	MakesAlpha
	ReadsAlpha    // though it is time-invariant, it may turn alpha into colour
	ConsumesAlpha // the user expects the alpha of its input to be gone
	// IgnoresPixels filters do their work without a look at the pictures, which may therefore be on the GPU.
	// libavfilter's own flag for this is no guide: psnr and cropdetect have it, while concat and loop lack it.
	IgnoresPixels
	PassesThrough   // it gives each output the very frames that it takes
	OnlyCopies      // null gives the same frames, though the filter itself may copy their pixels
	ChoosesFormat   // libavfilter puts a scaler before it, where one is needed
	FormatNeutral   // whether a scale before it is native depends on what comes after it
	TakesBGRA       // and no other pictures
	Resizes         // the size of its output may change from frame to frame
	ParallelStreams // each output continues the input of the same number
	DropsFrames     // it ignores pixels, and may give fewer frames than it takes
	ReadsDurations  // it goes by the durations of frames, which are put right between runs
	SendsCommands   // it may change the options of others in its run
	MayEndStream    // it may end a stream that would go on for ever
	Loops           // it repeats its input as often as its option "loop" says
	PadsForever     // unless it is given a length
	PlaysFile       // it is a source that ends with its file, unless that loops
	Endless         // it may give frames for ever
	OnlyEightBits   // so a native filter of its name does not leave deep pictures to it
	MovesPixels     // it mixes no colour but with its neighbours, and draws none, so any colour space suits it
	NamesColorSpace // it has been told which primaries or transfer function to give
	MapsTones       // it may turn HDR into SDR, and does not say so in the tags
	Restarts        // opened again in mid-stream, it goes on as if it had not been
	Remembers       // but for what it knew of the last few frames
	ChannelNeutral  // it does the same to each channel of its one stream of sound, whatever the others hold
	SetsFormat      // it may give the same size or format, whatever it takes
	MovesMatteAlike // it moves pixels or frames, and does about the same to a matte as to its picture
	MovesRows       // by an option y, which it rounds to whole chroma rows of a frame and not of a field
	Switches        // each output shows the input that its option "map" names
	MixesSound      // it takes the samples of all inputs side by side, whatever their timestamps
	pairsByTime     // though it has no option "shortest"
	DrawsSubtitles  // in colours that no option names
	keepsPlaces     // see KeepsPlaces
	lowDelay        // though it is not time-invariant, it gives a frame for each that it takes
	buffersFrames   // it may hold many frames, or one for long
	changesSpacing  // the frame rate behind it may not tell how far apart frames are
	setsPace        // its frames do not last as long as those that they come of
	needsEveryFrame // it goes by the frames that it gets, and not by when its input ends
	setsColorTags   // in ways that only a frame shows
	mixesInputs     // it shows the pixels of several inputs in one stream
)

type traitsRow struct {
	traits Traits
	names  string
}

// traitsTable names each filter once.
var traitsTable = []traitsRow{
	// Routing
	{IgnoresPixels | PassesThrough | FormatNeutral | TimeInvariant, "null split"},
	{IgnoresPixels | OnlyCopies, "copy perms"},
	{IgnoresPixels | mixesInputs, "concat interleave streamselect"},
	{IgnoresPixels, "nullsink segment"},
	{IgnoresPixels | SendsCommands, "sendcmd zmq"},
	// Time. tpad may draw new frames, but never on those that it takes.
	{IgnoresPixels | FormatNeutral | DropsFrames, "fps framestep"},
	{IgnoresPixels | FormatNeutral | DropsFrames | MayEndStream, "trim"},
	{IgnoresPixels | FormatNeutral | lowDelay | changesSpacing, "setpts"},
	{IgnoresPixels | FormatNeutral | lowDelay, "settb"},
	{IgnoresPixels | DropsFrames, "fsync"},
	{IgnoresPixels | DropsFrames | MayEndStream, "select"},
	{IgnoresPixels | DropsFrames | buffersFrames, "shuffleframes"},
	{IgnoresPixels | buffersFrames, "cue random reverse"},
	{IgnoresPixels | buffersFrames | mixesInputs, "freezeframes"},
	{IgnoresPixels | buffersFrames | Endless | Loops | ReadsDurations, "loop"},
	{IgnoresPixels | Endless, "tpad"},
	{IgnoresPixels, "dejudder fifo realtime"},
	// Tags and side data
	{IgnoresPixels | FormatNeutral | TimeInvariant, "setdar setsar"},
	{IgnoresPixels | FormatNeutral, "setfield"},
	{IgnoresPixels | setsColorTags | lowDelay, "setparams"},
	{IgnoresPixels | setsColorTags, "setrange"},
	{IgnoresPixels | DropsFrames, "metadata sidedata"},
	{IgnoresPixels, "addroi bench ccrepack iccdetect iccgen latency qp showinfo vfrdet"},
	// Formats and colours
	{IgnoresPixels | ChoosesFormat | TimeInvariant, "format"},
	{IgnoresPixels | ChoosesFormat, "noformat"},
	{setsColorTags, "colormatrix smptebars smptehdbars"},
	{setsColorTags | NamesColorSpace, "colorspace"},
	{setsColorTags | MovesPixels, "libplacebo zscale"},
	{MapsTones, "haldclut lut1d lut3d tonemap"},
	{setsColorTags | PlaysFile, "movie"},
	{TakesBGRA, "palettegen paletteuse"},
	// Pixels
	{TimeInvariant | Resizes | MovesPixels, "scale"},
	{ParallelStreams | Resizes | MovesPixels, "scale2ref"},
	{TimeInvariant | MovesPixels, "hflip transpose vflip"},
	{TimeInvariant, "boxblur gblur lut"},
	{TimeInvariant | MovesRows, "pad"},
	{MovesPixels, "bwdif yadif"},
	{TimeInvariant | ReadsAlpha, "colorchannelmixer unpremultiply"},
	{TimeInvariant | ReadsAlpha | ConsumesAlpha, "premultiply"},
	{ReadsAlpha, "geq mergeplanes shuffleplanes"},
	{MovesMatteAlike, "framerate nnedi repeatfields xbr"},
	{keepsPlaces, "blackframe cover_rect find_rect mestimate photosensitivity signalstats siti"},
	{DrawsSubtitles, "ass subtitles"},
	{OnlyEightBits, "eq"},
	{lowDelay | MovesPixels | MovesRows, "crop"},
	{Endless, "cellauto life mandelbrot sierpinski zoompan"},
	{buffersFrames, "amplify atadenoise deflicker thumbnail tmedian tmix"},
	{buffersFrames | MovesMatteAlike, "tiltandshift"},
	{mixesInputs, "blend framepack hstack mix overlay vstack xfade xmedian xstack"},
	{mixesInputs, "limitdiff lut2 maskedclamp maskedmax maskedmerge maskedmin maskedthreshold midequalizer"},
	{MakesAlpha, "alphamerge backgroundkey chromakey colorkey hsvkey lumakey"},
	{ConsumesAlpha, "alphaextract extractplanes"},
	// Audio
	{PassesThrough | lowDelay, "anull"},
	{PassesThrough, "asplit"},
	{lowDelay, "aformat asetpts asettb volume"},
	{Endless, "adelay"},
	{Endless | Loops, "aloop"},
	{Endless | PadsForever, "apad"},
	{MayEndStream, "aselect atrim"},
	{PlaysFile, "amovie"},
	{SendsCommands, "asendcmd azmq"},
}

var traitsByName = func() map[string]Traits {
	byName := map[string]Traits{}
	for _, row := range slices.Concat(traitsTable, restartTable, paceTable, joinTable) {
		for name := range strings.FieldsSeq(row.names) {
			byName[name] |= row.traits
		}
	}
	return byName
}()

// Has reports whether the filter has all of some traits, with the options that it has been given.
func (f Filter) Has(wanted Traits) bool {
	traits := traitsByName[f.Name]
	if !f.evaluatesEachFrame() {
		traits &^= Resizes
	}
	if traits&Resizes != 0 || f.Option("enable") != "" || len(f.Inputs) > 1 {
		traits &^= TimeInvariant
	}
	if wanted&IgnoresPixels != 0 && f.mayMeasurePixels() {
		traits &^= IgnoresPixels
	}
	if wanted&NamesColorSpace != 0 && !slices.Contains(keepingValues, f.Option(colorSpaceOptions[f.Name]...)) {
		traits |= NamesColorSpace
	}
	if wanted&traits&Restarts != 0 && f.counts() {
		traits &^= Restarts
	}
	return traits&wanted == wanted
}

// colorSpaceOptions name the primaries or the transfer function that a filter gives, unless they have one of keepingValues.
var (
	colorSpaceOptions = map[string][]string{
		"zscale": {"t", "transfer", "p", "primaries"}, "scale": {"out_transfer", "out_primaries"},
		"setparams": {"color_trc", "color_primaries"}, "libplacebo": {"color_trc", "color_primaries"},
	}
	keepingValues = []string{"", "auto", "input", "-1"}
)

// mayMeasurePixels is for the filters that read pixels only with some options, which a command may set too.
func (f Filter) mayMeasurePixels() bool {
	return f.Name == "select" && (f.DetectsScenes() || f.declared("expr").Live) ||
		f.Name == "showinfo" && (!slices.Contains(falseValues, f.Option("checksum")) || f.declared("checksum").Live)
}
