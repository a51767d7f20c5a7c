package point

import "github.com/gofilter/gofilter/frame"

// Pixels lists the formats of YUV that a stage can work on.
func Pixels() []frame.PixelFormat {
	return []frame.PixelFormat{
		frame.YUV420P, frame.NV12, "yuv422p", frame.YUV444P, "yuva420p", "yuva422p", "yuva444p",
		frame.YUV420P10, frame.P010, "yuv422p10le", frame.YUV444P10, "yuva420p10le", "yuva422p10le", "yuva444p10le",
		"yuv420p12le", "yuv422p12le", "yuv444p12le", "yuva422p12le", "yuva444p12le",
	}
}

// Planar returns the format that FFmpeg's filters would give for one of those.
func Planar(format frame.Format) frame.Format {
	switch format.Pixel {
	case frame.NV12:
		format.Pixel = frame.YUV420P
	case frame.P010:
		format.Pixel = frame.YUV420P10
	}
	return format
}
