package av

// #include "media.h"
import "C"

import (
	"strconv"
	"unsafe"
)

// probe reads and decodes enough to describe the streams.
func (d *Demuxer) probe(config DemuxerConfig) error {
	options := make([]*C.AVDictionary, d.c.nb_streams)
	defer func() {
		for i := range options {
			C.av_dict_free(&options[i])
		}
	}()
	for i, stream := range streamsOf(d.c) {
		if err := checkDeclaredSize(stream, config.CheckSize); err != nil {
			return err
		}
		Options{"max_pixels": strconv.Itoa(paddedPixels(config.MaxPixels))}.store(&options[i])
		if d.Format.CapturesVideo() && stream.r_frame_rate.num == 0 {
			stream.r_frame_rate = stream.avg_frame_rate // or libav would take seconds to measure it
		}
	}
	var err error
	messages := Capture(func() {
		err = d.call(func() error { return check(C.avformat_find_stream_info(d.c, unsafe.SliceData(options))) })
	})
	// A decoder will meet its damage again, but the format does not read the same bytes twice.
	for _, message := range messages {
		if d.isComplaint(message) && d.cancelled() == nil {
			message.log()
			d.damage = 1
		}
	}
	if d.c.nb_streams == 0 {
		return err
	}
	return nil
}

func checkDeclaredSize(stream *C.AVStream, checkSize func(width, height int) error) error {
	codec := stream.codecpar
	if checkSize == nil || codec.codec_type != C.AVMEDIA_TYPE_VIDEO || stream.disposition&C.AV_DISPOSITION_ATTACHED_PIC != 0 {
		return nil
	}
	return checkSize(int(codec.width), int(codec.height))
}
