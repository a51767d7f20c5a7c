package bench

import (
	"unsafe"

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

// curve is any table for eq, whose time does not depend on the values.
var curve [256]int32

func eqWork(name, options string, stage func(kernel.LinesParams, []int32) kernel.Stage) work {
	lines, line := kernel.NewLines(8), kernel.SampleLine{Slope: 5000, Bias: -240}
	lines.Y, lines.U, lines.V = line, line, line
	stages := []kernel.Stage{stage(lines, nil).WithTableAt(uintptr(unsafe.Pointer(&curve)))}
	return work{
		name:    name,
		formats: []frame.PixelFormat{"yuv420p", "yuv420p"},
		job: func(frames frameSet) kernel.Job {
			return kernel.Point{Src: imageOf(frames[0]), Dst: imageOf(frames[1]), Stages: stages}
		},
		bytesPerPixel: 3,
		peers:         []peer{filterPeer("FFmpeg", 1, filter{"eq", options})},
	}
}
