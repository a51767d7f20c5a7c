package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// lostToAKill has the formats whose files are whole only with their trailers, each with a kind of file that
// survives. libav has no flag for this, so TestEveryFormatSurvivesAKillOrIsRefused tries all of its muxers.
var lostToAKill = map[string]string{
	"tta": ".flac", "argo_asf": ".wav", "argo_cvg": ".wav",
	"avif": ".mkv", "webp": ".mkv", "ico": ".mkv", "filmstrip": ".mkv", "film_cpk": ".mkv", "pdv": ".mkv",
	"wtv": ".ts", "mxf_opatom": ".mov",
	// MPEG-PS holds back whatever its model of the player's buffers has no room for, which can be nearly all.
	"mpeg": ".ts", "vob": ".ts", "dvd": ".ts", "svcd": ".ts", "vcd": ".ts",
}

// digests are the formats that write one sum of all that they were given. There is nothing in them to save.
var digests = []string{"chromaprint", "crc", "hash", "md5", "streamhash"}

// fileFormat returns the name of the format in which a URL would be written, or "" if it is not a regular file.
func fileFormat(format, url string) string {
	found, ok := av.FindOutputFormat(format, url)
	place := locate(url)
	if !ok || url == "" || url == "-" || place.path == "" || place.info != nil && !place.info.Mode().IsRegular() {
		return ""
	}
	return found.Name()
}

// saferThan returns a kind of file to use in place of a format that a kill would leave unplayable, or else "".
func saferThan(format string, soundCodecs ...string) string {
	varies := func(codec string) bool {
		return codec != "" && !strings.HasPrefix(codec, "pcm_") && !strings.HasPrefix(codec, "adpcm_")
	}
	if format == "caf" && slices.ContainsFunc(soundCodecs, varies) {
		return ".mka" // the sizes of the packets are in the trailer
	}
	return lostToAKill[format]
}

func refuseAsRecording(format, safer string) error {
	return invalid("the format %s is whole only once it is finished, so a crash would lose the recording; "+
		"record to a %s file, and convert that", format, safer)
}

// writesLive reports whether an output is written as it is made. A format that would not survive a kill is
// refused for real-time input. A pipe may be sending a file, so that is written like the output of one.
func (p *Pipeline) writesLive(out Output) (bool, error) {
	if !p.isLive() {
		return false, nil
	}
	format := fileFormat(out.Format, out.URL)
	switch safer := saferThan(format, p.soundCodecs(out)...); {
	case safer == "":
		return !slices.Contains(digests, format), nil
	case out.Video.Frames == 1:
		return false, nil // a snapshot
	case slices.ContainsFunc(p.inputs, (*input).isRealTime):
		return false, writeFailure(out.URL, refuseAsRecording(format, safer))
	default:
		p.job.Logger.Warn(fmt.Sprintf("a crash would lose all of %s, because the format %s is whole only once it is finished; "+
			"if the input cannot be sent again, write a %s file", outputName(out.URL), format, safer))
		return false, nil
	}
}

// soundCodecs names the codecs that an output may be given, with "" for the format's own.
func (p *Pipeline) soundCodecs(out Output) (codecs []string) {
	if out.Audio.Codec != Copy {
		return []string{out.Audio.Codec}
	}
	for _, s := range p.streamsOfKind(av.AudioStream) {
		codecs = append(codecs, s.stream.Codec.String())
	}
	return codecs
}

// checkSurvivesKill refuses a Live container that would not, as far as its streams are known.
func (c *container) checkSurvivesKill() error {
	var codecs []string
	for _, s := range c.streams {
		codecs = append(codecs, s.Codec().String())
	}
	if safer := saferThan(c.format.Name(), codecs...); safer != "" && c.isRecording() {
		return refuseAsRecording(c.format.Name(), safer)
	}
	return nil
}
