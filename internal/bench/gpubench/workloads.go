package gpubench

import (
	"github.com/gofilter/gofilter/internal/kernel"
)

// A workload builds one frame of work. It takes from the arena just the planes that its kernels read
// and write, since those are the bytes that it is credited with.
type workload struct {
	name       string
	ours       func(*arena) []kernel.Launch
	reference  func(*reference, *arena) []kernel.Launch
	fixedShape bool
}

var (
	yuv420p   = kernel.Layout{Depth: 8, ChromaShiftX: 1, ChromaShiftY: 1}
	yuva420p  = kernel.Layout{Depth: 8, ChromaShiftX: 1, ChromaShiftY: 1, Alpha: true}
	nv12      = kernel.Layout{Depth: 8, ChromaShiftX: 1, ChromaShiftY: 1, Interleaved: true}
	p010      = kernel.Layout{Depth: 10, ChromaShiftX: 1, ChromaShiftY: 1, Interleaved: true, TopAligned: true}
	yuv420p10 = kernel.Layout{Depth: 10, ChromaShiftX: 1, ChromaShiftY: 1}
	yuv444p10 = kernel.Layout{Depth: 10, TopAligned: true}

	keySettings = kernel.KeySettings{U: 44, V: 21, Similarity: 0.3, Blend: 0.2}
)

const bandRows = 32

var workloads = []workload{
	{name: "BGRA to NV12", ours: converting(nv12), reference: referenceConverting("argb_to_nv12", nv12)},
	{name: "BGRA to P010", ours: converting(p010), reference: referenceConverting("argb_to_p010", p010)},
	{name: "BGRA to YUV444P10", ours: converting(yuv444p10), reference: referenceConverting("argb_to_yuv444p10", yuv444p10)},
	{name: "BGRA texture to NV12", ours: convertingTexture},
	{name: "band_hash", ours: hashing, reference: (*reference).hashing, fixedShape: true},
	{name: "fused band_hash and NV12", ours: hashingAndConverting, fixedShape: true},
	{name: "chromakey, yuv420p", ours: keying(yuv420p), reference: referenceKeying("Process_uchar", yuv420p)},
	{name: "chromakey, NV12", ours: keying(nv12), reference: referenceKeying("Process_uchar2", nv12)},
	{name: "chromakey, yuv420p10", ours: keying(yuv420p10)},
	{name: "overlay", ours: overlaying(0)},
	{name: "overlay at x=2", ours: overlaying(2), fixedShape: true},
	{name: "overlay's opacity", ours: fadingAlpha},
	{name: "fused key and overlay", ours: keyingAndOverlaying},
	{name: "fused greenscreen and overlay", ours: screening, fixedShape: true},
	{name: "NV12 to yuv420p", ours: repacking},
	{name: "P010 to NV12", ours: recoloring},
	{name: "eq, hue, negate or fade", ours: grading(nv12, turningHue)},
	{name: "curves", ours: grading(nv12, followingCurves)},
	{name: "colorbalance", ours: grading(nv12, balancing)},
	{name: "colorchannelmixer", ours: grading(nv12, mixingChannels)},
	{name: "lut3d, 33 points", ours: grading(nv12, lookingUp)},
	{name: "vignette", ours: grading(nv12, vignetting)},
	{name: "colorkey", ours: grading(yuva420p, keyingInRGB)},
	{name: "despill", ours: grading(nv12, removingSpill)},
	{name: "fused hue, curves and lut3d", ours: grading(nv12, turningHue, followingCurves, lookingUp)},
	{name: "PQ to SDR", ours: toneMapping(kernel.PQVideo)},
	{name: "HLG to SDR", ours: toneMapping(kernel.HLGVideo)},
	{name: "scale NV12 to two thirds", ours: scaling, fixedShape: true},
	{name: "boxblur=20:2, NV12", ours: blurring(boxOf20), fixedShape: true},
	{name: "gblur=20, NV12", ours: blurring(sigmaOf20), fixedShape: true},
	{name: "unsharp, luma", ours: sharpening, fixedShape: true},
	{name: "xfade, NV12", ours: crossfading},
	{name: "xfade=slideleft, NV12", ours: sliding},
	{name: "subtitles, NV12", ours: subtitling},
	{name: "hflip, NV12", ours: mirroring},
	{name: "transpose, NV12", ours: transposing},
	{name: "hstack at an odd place, NV12", ours: stacking},
	{name: "rotate by 15 degrees, NV12", ours: rotating, fixedShape: true},
	{name: "rotate luma by its alpha", ours: rotatingWeighed, fixedShape: true},
	{name: "drawbox, NV12", ours: boxing},
	{name: "alphamerge", ours: mergingAlpha},
	{name: "yadif, NV12", ours: deinterlacing(kernel.Directional)},
	{name: "bwdif, NV12", ours: deinterlacing(kernel.ThreeFields)},
}

func (a *arena) bgra() kernel.Plane { return a.take(&a.sources, 4*a.size.X, a.size.Y) }

func (a *arena) pixelPlane(from *region, layout kernel.Layout) kernel.Plane {
	return a.take(from, a.size.X*layout.SampleBytes(), a.size.Y)
}

// chroma returns an image that has only its chroma planes.
func (a *arena) chroma(from *region, layout kernel.Layout) kernel.Image {
	image := kernel.Image{Width: a.size.X, Height: a.size.Y, Layout: layout}
	rowBytes := image.ChromaWidth() * layout.SampleBytes()
	if layout.Interleaved {
		image.U = a.take(from, 2*rowBytes, image.ChromaHeight())
	} else {
		image.U, image.V = a.take(from, rowBytes, image.ChromaHeight()), a.take(from, rowBytes, image.ChromaHeight())
	}
	return image
}

func (a *arena) image(from *region, layout kernel.Layout) kernel.Image {
	luma := a.pixelPlane(from, layout)
	image := a.chroma(from, layout)
	image.Y = luma
	if layout.Alpha {
		image.A = a.pixelPlane(from, layout)
	}
	return image
}

func conversion(a *arena, layout kernel.Layout) kernel.Convert {
	weights := kernel.NewWeights(kernel.BGRX, kernel.BT709, false, layout.Depth)
	return kernel.Convert{Src: a.bgra(), Dst: a.image(&a.results, layout), Weights: weights}
}

func converting(layout kernel.Layout) func(*arena) []kernel.Launch {
	return func(a *arena) []kernel.Launch { return conversion(a, layout).Launches() }
}

func convertingTexture(a *arena) []kernel.Launch {
	job := conversion(a, nv12)
	job.Src = kernel.Plane{Address: a.texture(job.Src, a.size, 4, false)}
	return job.TextureLaunches()
}

func hashJob(a *arena, source kernel.Plane, sumsPerBand int) kernel.Hash {
	job := kernel.Hash{Src: source, RowBytes: 4 * a.size.X, Height: a.size.Y, BandRows: bandRows, Mode: kernel.HashColor}
	job.Sums = a.take(&a.results, 8*sumsPerBand*job.Units(), 1).Address
	return job
}

func hashing(a *arena) []kernel.Launch { return hashJob(a, a.bgra(), 1).Launches() }

func hashingAndConverting(a *arena) []kernel.Launch {
	convert := conversion(a, nv12)
	return kernel.HashConvert{Hash: hashJob(a, convert.Src, 1), Convert: convert}.Launches()
}

// Luma, and planar chroma, pass through the key by reference.
func keying(layout kernel.Layout) func(*arena) []kernel.Launch {
	return func(a *arena) []kernel.Launch {
		keyed := layout
		keyed.Interleaved, keyed.Alpha = false, true
		dst := kernel.Image{Width: a.size.X, Height: a.size.Y, Layout: keyed}
		if layout.Interleaved {
			dst = a.chroma(&a.results, keyed)
		}
		dst.A = a.pixelPlane(&a.results, keyed)
		return kernel.Key{Src: a.chroma(&a.sources, layout), Dst: dst, Settings: keySettings}.Launches()
	}
}

func overlaying(x int) func(*arena) []kernel.Launch {
	return func(a *arena) []kernel.Launch {
		return kernel.Overlay{
			Main: a.image(&a.sources, yuv420p), Top: a.image(&a.sources, yuva420p), Dst: a.image(&a.results, yuv420p), X: x,
		}.Launches()
	}
}

func keyingAndOverlaying(a *arena) []kernel.Launch {
	return kernel.KeyOverlay{
		Main: a.image(&a.sources, yuv420p), Top: a.image(&a.sources, nv12), Dst: a.image(&a.results, yuv420p),
		Settings: keySettings,
	}.Launches()
}

func repacking(a *arena) []kernel.Launch {
	return kernel.Repack{Src: a.image(&a.sources, nv12), Dst: a.image(&a.results, yuv420p)}.Launches()
}
