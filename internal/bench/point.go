package bench

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/kernel"
)

func recolorWork() work {
	bt709 := kernel.Encoding{Matrix: kernel.BT709}
	return work{
		name:    "p010le to nv12",
		formats: []frame.PixelFormat{"p010le", "nv12"},
		job: func(frames frameSet) kernel.Job {
			src, dst := imageOf(frames[0]), imageOf(frames[1])
			return kernel.Point{Src: src, Dst: dst, Stages: []kernel.Stage{kernel.Recolor(bt709, bt709, src.Layout, dst.Layout)}}
		},
		bytesPerPixel: 4.5,
		peers:         []peer{filterPeer("swscale", 1, filter{"scale", ""}, filter{"format", "nv12"})},
	}
}
