package graphtest

import "github.com/gofilter/gofilter/frame"

// NativePixels has a format of each kind that the everyday filters take.
var NativePixels = []frame.PixelFormat{
	"yuv420p", "yuva420p", "nv12", "yuv420p10le", "yuv444p", "yuv422p", "p010le", "yuvj420p", "yuva444p10le", "yuv422p10le", "yuva422p", "yuva420p10le",
}
