package pipeline

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// nvencPixels returns the formats that NVENC takes in every version of libav. It keeps 10 bits of yuv444p16.
// libav lists 4:4:4 for AV1 too, which no card encodes.
func nvencPixels(codec av.Codec) []frame.PixelFormat {
	pixels := []frame.PixelFormat{frame.NV12, frame.YUV420P, frame.P010}
	if codec.ID().String() == "av1" {
		return pixels
	}
	return append(pixels, frame.YUV444P, frame.YUV444P16)
}

// nvencFailure says why NVENC did not open. libav's own error code blames the wrong thing.
func nvencFailure(codec av.Codec, device *hwctx.Device, err error) error {
	mentions := func(text string) bool { return strings.Contains(err.Error(), text) }
	switch {
	case mentions("libcuda"):
		return errors.New("the NVIDIA driver (libcuda.so.1) is not installed")
	case mentions("libnvidia-encode"):
		return errors.New("the NVIDIA driver's encoding library (libnvidia-encode.so.1) is not installed; " +
			"in a container, add video to NVIDIA_DRIVER_CAPABILITIES")
	case mentions("unsupported device") && device.HasCUDA():
		return fmt.Errorf("%s has no NVENC engine", device.Name())
	case mentions("unsupported device"):
		return errors.New("the GPU has no NVENC engine")
	case mentions("required nvenc API version"):
		return fmt.Errorf("the NVIDIA driver is too old for this FFmpeg's NVENC (%w)", err)
	case mentions("incompatible client key"), mentions("out of memory"): // drivers give either for their limit
		return fmt.Errorf("the GPU has no room for another NVENC session: its limit is reached, or its memory is full (%w)", err)
	default:
		return fmt.Errorf("%s does not open (%w)", codec.Name(), err)
	}
}
