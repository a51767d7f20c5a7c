package av

// #include "filter_input.h"
import "C"

import (
	"context"
	"errors"
	"sync"
	"time"
)

// FilterInputs says how a job's filters read the media that they open by themselves.
type FilterInputs struct {
	// Context ends such an input where it has come to.
	Context context.Context
	// Timeout is DemuxerConfig's for a URL.
	Timeout func(url string) time.Duration
	// Ended hears of an input that has failed, or else has had damage. It may be called on any goroutine.
	Ended func(url string, damage int, failure error)
}

type filterInput struct {
	*Demuxer
	rules *FilterInputs
	url   string
	// ended is set while the last read has met the end, and wasRead by the first.
	ended, wasRead bool
}

var filterInputs sync.Map // from a filter's *C.AVFormatContext to its *filterInput

func filterInputOf(c *C.AVFormatContext) *filterInput {
	in, _ := filterInputs.Load(c)
	return in.(*filterInput)
}

// resultOf is the inverse of check.
func resultOf(err error) C.int {
	if code, is := errors.AsType[Error](err); is {
		return C.int(code)
	}
	if err != nil {
		return -C.EIO
	}
	return 0
}

//export gfTakesFilterInputs
func gfTakesFilterInputs(owner C.uintptr_t) C.bool { return claimOf(owner).filterInputs != nil }

//export gfIsFilterInput
func gfIsFilterInput(c *C.AVFormatContext) C.bool {
	_, found := filterInputs.Load(c)
	return C.bool(found)
}

//export gfOpenFilterInput
func gfOpenFilterInput(owner C.uintptr_t, c **C.AVFormatContext, cURL *C.char, format *C.AVInputFormat, options *C.AVDictionary) C.int {
	rules, url := claimOf(owner).filterInputs, C.GoString(cURL)
	d, err := OpenDemuxer(rules.Context, DemuxerConfig{URL: url, Format: InputFormat{format}, Options: optionsOf(options), Timeout: rules.Timeout(url)})
	if err != nil {
		C.gf_filter_input_complain(cString(err.Error()))
		return resultOf(err)
	}
	for _, stream := range d.Streams {
		d.Keep(stream)
	}
	*c = d.c
	filterInputs.Store(d.c, &filterInput{Demuxer: d, rules: rules, url: url})
	return 0
}

//export gfReadFilterInput
func gfReadFilterInput(c *C.AVFormatContext, into *C.AVPacket) C.int {
	in := filterInputOf(c)
	packet, err := in.Read()
	switch in.ended, in.wasRead = errors.Is(err, ErrEOF), true; {
	case err == nil:
		C.av_packet_move_ref(into, packet.c)
		packet.Free()
	case in.rules.Context.Err() != nil:
		return C.int(ErrEOF)
	case !in.ended && !errors.Is(err, ErrAgain):
		in.rules.Ended(in.url, 0, err)
	}
	return resultOf(err)
}

//export gfSeekFilterInput
func gfSeekFilterInput(c *C.AVFormatContext, stream C.int, time C.int64_t, flags C.int) C.int {
	return resultOf(filterInputOf(c).seek(func() C.int { return C.av_seek_frame(c, stream, time, flags) }))
}

//export gfCloseFilterInput
func gfCloseFilterInput(c *C.AVFormatContext) {
	in := filterInputOf(c)
	filterInputs.Delete(c)
	var err error
	if in.ended {
		err = in.Finish()
	}
	// The trial of a graph reads nothing.
	if in.wasRead && (err != nil || in.Damage() > 0) {
		in.rules.Ended(in.url, in.Damage(), err)
	}
	in.Close()
}
