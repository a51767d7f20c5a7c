package av

// #include "media.h"
import "C"

import "slices"

// OutputFormat is a muxer or an output device.
type OutputFormat struct{ c *C.AVOutputFormat }

// FindOutputFormat returns the format of a name such as "mp4" or, with no name, of url's extension.
func FindOutputFormat(name, url string) (format OutputFormat, found bool) {
	registerDevices()
	if name == "" {
		format.c = C.av_guess_format(nil, cString(url), nil)
	} else {
		format.c = C.av_guess_format(cString(name), nil, nil)
	}
	return format, format.c != nil
}

// Name returns the name that FindOutputFormat takes.
func (f OutputFormat) Name() string { return C.GoString(f.c.name) }

// OpensFiles reports whether the format opens whatever it writes to itself, as sequences and segments do.
func (f OutputFormat) OpensFiles() bool { return f.c.flags&C.AVFMT_NOFILE != 0 }

// HasTimestamps reports whether the format stores times, which a bare stream such as H.264's does not.
func (f OutputFormat) HasTimestamps() bool { return f.c.flags&C.AVFMT_NOTIMESTAMPS == 0 }

// WantsGlobalHeader reports whether the format stores a codec's parameter sets apart from its packets.
func (f OutputFormat) WantsGlobalHeader() bool { return f.c.flags&C.AVFMT_GLOBALHEADER != 0 }

// DefaultCodec returns the codec that the format gives a kind of stream in a file of this name, or NoCodec.
func (f OutputFormat) DefaultCodec(kind StreamKind, url string) CodecID {
	return CodecID(C.av_guess_codec(f.c, nil, cString(url), nil, int32(kind)))
}

func (f OutputFormat) query(codec CodecID) C.int {
	return C.avformat_query_codec(f.c, uint32(codec), C.FF_COMPLIANCE_NORMAL)
}

// Holds reports whether the format is known to hold a codec.
func (f OutputFormat) Holds(codec CodecID) bool { return f.query(codec) > 0 }

// Refuses reports whether the format is known not to hold a codec. Many formats do not say.
func (f OutputFormat) Refuses(codec CodecID) bool {
	if f.Name() == "mpegts" && C.avcodec_get_type(uint32(codec)) == C.AVMEDIA_TYPE_SUBTITLE {
		// It would write any other as data that nothing can read.
		return !slices.Contains([]string{"dvb_subtitle", "dvb_teletext", "arib_caption", "hdmv_pgs_subtitle", "hdmv_text_subtitle"}, codec.String())
	}
	return f.query(codec) == 0
}

// HoldsOnlyCovers reports whether the format's only video is cover art, as MP3's is.
func (f OutputFormat) HoldsOnlyCovers() bool {
	const attachedPicture = 'A' | 'P'<<8 | 'I'<<16 | 'C'<<24
	return f.Name() == "flac" || f.query(CodecID(f.c.video_codec)) == attachedPicture
}

// Takes reports whether the format has an option of this name.
func (f OutputFormat) Takes(option string) bool {
	return hasOption(C.avformat_get_class(), option, C.AV_OPT_FLAG_ENCODING_PARAM, 0) ||
		hasOption(f.c.priv_class, option, 0, 0)
}
