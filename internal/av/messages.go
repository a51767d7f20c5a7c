package av

// This file holds all matching of libav's English messages, which tell what its error codes do not. A new version
// of libav may reword any of them. demux_transfer.c only picks out, by their first words, the debug lines to pass on.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// libav refuses a size with the code of any other bad argument, so only its message tells.
var sizeRefusal = regexp.MustCompile(`^(?:Picture|Frame) size (\d+)x(\d+) (?:is invalid|exceeds)`)

func (m Message) refusedSize() (size Size, found bool) {
	match := sizeRefusal.FindStringSubmatch(m.Text)
	if match == nil {
		return size, false
	}
	size.Width, _ = strconv.Atoi(match[1])
	size.Height, _ = strconv.Atoi(match[2])
	return size, min(size.Width, size.Height) > 0
}

// IsOfBadUTF8 reports whether a decoder has refused the text of a subtitle.
func (m Message) IsOfBadUTF8() bool {
	return strings.HasPrefix(m.Text, "Invalid UTF-8 in decoded subtitles")
}

// x264Chatter is said when a picture that has Hints falls on a keyframe of x264's own. It makes the keyframe.
var x264Chatter = []string{"forced frame type", "specified frame type"}

// chatter has, by source, how the warnings start that do no harm and that users cannot act on.
var chatter = map[string][]string{
	"swscaler": {
		"deprecated pixel format used", "No accelerated colorspace conversion", "full chroma interpolation for",
		"Warning: data is not aligned", "Warning: dstStride is not aligned",
	},
	"libx264":    x264Chatter,
	"libx264rgb": x264Chatter,
}

// sourceEnded is chatter in the name of any filter that has no input, such as movie, when it ends.
const sourceEnded = "EOF timestamp not reliable"

func (m Message) isChatter() bool {
	begins := func(start string) bool { return strings.HasPrefix(m.Text, start) }
	return begins(sourceEnded) || slices.ContainsFunc(chatter[m.Source], begins)
}

// As in "cu->cuMemAlloc(&data, size) failed -> CUDA_ERROR_OUT_OF_MEMORY: out of memory".
var failedDriverCall = regexp.MustCompile(`^(?:\w+->)*(cu\w+)\(.*\) failed -> (\w+): (.*)$`)

// withoutQuotedCall takes libav's C out of a message about the CUDA driver.
func withoutQuotedCall(text string) string {
	return failedDriverCall.ReplaceAllString(text, "$1 failed: $3 ($2)")
}

// DriverError is a failure of the CUDA driver that libav has logged.
type DriverError struct{ logged string }

func (e *DriverError) Error() string { return withoutQuotedCall(e.logged) }

// IsOfOnePicture reports whether NVDEC has refused a picture, after which it goes on with the next.
func (e *DriverError) IsOfOnePicture() bool {
	return strings.HasPrefix(e.Error(), "cuvidDecodePicture") || strings.HasPrefix(e.Error(), "cuvidMapVideoFrame")
}

// requestLine is how HLS and DASH say that they ask for a segment.
var requestLine = regexp.MustCompile(`(?s)url '(.*)', offset (-?\d+)(?:, playlist (\d+))?`)

// headerIn returns, in lower case, the HTTP header that a line quotes.
func headerIn(line string) string { return strings.TrimPrefix(strings.ToLower(line), "header='") }

// isLastChunk is for the line that gives the size of a chunk of an HTTP body.
func isLastChunk(line string) bool { return strings.HasSuffix(line, ": 0") }

func (m Message) isOfCorruptPacket() bool { return strings.HasPrefix(m.Text, "Packet corrupt") }

// IsNotOnWhitelist reports whether an error is the refusal of a protocol by the option protocol_whitelist.
func IsNotOnWhitelist(err error) bool { return strings.Contains(err.Error(), "not on whitelist") }

// NeedsSeeking reports whether an error is a muxer's refusal of an output that cannot seek.
func NeedsSeeking(err error) bool { return strings.Contains(err.Error(), "non seekable output") }

// NVENCFailure is a reason why NVENC does not open.
type NVENCFailure int

// The reasons that callers tell apart.
const (
	NVENCOtherFailure NVENCFailure = iota
	NVENCNoDriver
	NVENCNoLibrary
	NVENCNoEngine
	NVENCOldDriver
	NVENCNoSession
)

// NVENCFailureOf finds the reason in an error of OpenEncoder.
func NVENCFailureOf(err error) NVENCFailure {
	mentions := func(text string) bool { return strings.Contains(err.Error(), text) }
	switch {
	case mentions("libcuda"):
		return NVENCNoDriver
	case mentions("libnvidia-encode"):
		return NVENCNoLibrary
	case mentions("unsupported device"):
		return NVENCNoEngine
	case mentions("required nvenc API version"):
		return NVENCOldDriver
	case mentions("incompatible client key"), mentions("out of memory"): // drivers give either for their limit
		return NVENCNoSession
	default:
		return NVENCOtherFailure
	}
}
