package pipeline

// A stream passes from NVDEC to software when NVDEC fails or may give other pixels, and back at the next
// keyframe. The new decoder starts from the history, so the frames are those that software alone would give.

import (
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/internal/av"
)

const (
	// mostHistoryBytes holds 25 s at 20 Mbit/s.
	mostHistoryBytes = 64 << 20
	// mostRefusals is how many pictures in a row may be taken for damage where software cannot take over.
	mostRefusals = 300
)

// startNVDEC leaves the decoder in software for good if NVDEC cannot be opened.
func (d *decoder) startNVDEC() {
	stream := d.queue.stream
	// Only libav's own decoder, which has the codec's name, can drive NVDEC.
	codec, found := av.FindDecoder(stream.Codec.String())
	if !found {
		d.fallback, d.device = fmt.Errorf("NVDEC is not used for %v", stream.Codec), nil
		return
	}
	hardware, err := av.OpenDecoder(av.DecoderConfig{
		Codec: codec, Stream: stream, Device: av.BufferAt(d.device.AVDevice()), Scope: d.input.scope, MostPixels: d.limits.FramePixels,
	})
	if err != nil {
		d.fallback, d.device = err, nil
		return
	}
	d.pastComplaints += d.codec.Complaints()
	d.replace(hardware, &nvdec{device: d.device})
}

// objectionToNVDEC says why a stream is to be decoded in software from its start.
func (d *decoder) objectionToNVDEC() error {
	switch stream := d.queue.stream; {
	case hasWebMAlpha(stream):
		return errors.New("NVDEC would leave its alpha out")
	case d.input.isRealTime() && resizesFreely(stream.Codec):
		return fmt.Errorf("live %v can change its size with no keyframe, which NVDEC cannot follow", stream.Codec)
	default:
		return nvdecObjection(stream.Codec, av.Size{Width: stream.Width, Height: stream.Height}, stream.Pixel)
	}
}

// retreat hands the stream to software. NVDEC is tried again only if it has given a frame.
func (d *decoder) retreat(reason error) error {
	d.scratch.Unref()
	software, err := d.openSoftware(d.queue.stream)
	if err != nil {
		return err
	}
	if !d.nvdec.worked {
		d.device = nil
	}
	if d.damage.decoded && d.fallback == nil {
		d.input.job.Logger.Info(fmt.Sprintf("decoding part of %s with %s, because %v", d.input, d.software.Name(), reason))
	}
	d.fallback = reason
	d.replace(software, nil)
	return nil
}

func (d *decoder) replace(codec *av.Decoder, hardware *nvdec) {
	d.codec.Close()
	d.nvdec.close()
	d.codec, d.nvdec = codec, hardware
	d.history.rewind()
}

// admit reports whether the frame in d.scratch is to be passed on.
func (d *decoder) admit() (bool, error) {
	codec, isOld := d.queue.stream.Codec, d.history.isOld(d.scratch)
	isStart := !isOld && d.history.reach(d.scratch)
	if d.nvdec != nil {
		if reason := d.nvdec.check(codec, d.codec, d.scratch); reason != nil && !d.history.broken {
			return false, d.retreat(reason)
		}
	} else if isStart && d.device != nil {
		width, height := d.scratch.Size()
		d.nvdecDue = nvdecObjection(codec, av.Size{Width: width, Height: height}, d.scratch.PixelFormat()) == nil
	}
	if isOld {
		d.scratch.Unref()
	} else {
		d.history.give()
	}
	return !isOld, nil
}

// boundHistory is called before each new packet. A live stream has no time to catch up, so it keeps its
// packets only until their first frame.
func (d *decoder) boundHistory() error {
	stream, tooLong := d.queue.stream, d.history.bytes > mostHistoryBytes
	switch {
	case tooLong && d.nvdec != nil && resizesFreely(stream.Codec):
		d.device = nil
		return d.retreat(fmt.Errorf("its keyframes are far apart, and NVDEC cannot follow %v that changes its size between them", stream.Codec))
	case tooLong, d.device == nil, d.history.broken, d.input.isRealTime() && d.history.given > 0:
		d.history.forget()
	}
	return nil
}

// nvdecFailed returns an error only if the job cannot go on.
func (d *decoder) nvdecFailed(err error) error {
	driver, fromDriver := errors.AsType[*av.DriverError](err)
	if fromDriver {
		err = driver
	}
	if stream := d.queue.stream; !d.history.broken && !d.damage.decoded {
		return d.retreat(fmt.Errorf("NVDEC cannot decode this %v %dx%d %v (%w)", stream.Codec, stream.Width, stream.Height, stream.Pixel, err))
	} else if !d.history.broken {
		return d.retreat(fmt.Errorf("NVDEC cannot decode a picture (%w)", err))
	}
	d.nvdec.refused++
	if errors.Is(err, av.ErrInvalidData) || fromDriver && driver.IsOfOnePicture() && d.nvdec.refused <= mostRefusals {
		return d.damage.note(err)
	}
	return fmt.Errorf("NVDEC failed: %w; -hwaccel none before -i decodes in software", err)
}
