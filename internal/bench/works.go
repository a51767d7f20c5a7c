package bench

import (
	"fmt"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/kernel"
)

// work is one thing done to a frame, by our kernel and by its peers.
type work struct {
	name string
	// formats are those of the frames that one run uses: inputs first.
	formats []frame.PixelFormat
	// paint, unless it is nil, replaces some of the noise in the frames.
	paint func(frames frameSet) error
	job   func(frames frameSet) kernel.Job
	// bytesPerPixel is what the job must read and write.
	bytesPerPixel float64
	peers         []peer
}

// peer is someone else's way to do a piece of work.
type peer struct {
	name string
	// open gets frames like those that run will get.
	open func(example frameSet) (run func(frameSet) error, done func(), err error)
}

// plainPeer is a peer that keeps nothing between frames.
func plainPeer(name string, run func(frameSet) error) peer {
	return peer{name, func(frameSet) (func(frameSet) error, func(), error) { return run, func() {}, nil }}
}

const bandRows = 32

// screenKey has the chroma of screenColor, as FFmpeg's keyers convert it.
var screenKey = kernel.KeySettings{U: 99, V: 77, Similarity: 0.08, Blend: 0.1}

const screenColor = "0x34AA48"

var chromakeyFilter = filter{"chromakey", fmt.Sprintf("%s:%g:%g", screenColor, screenKey.Similarity, screenKey.Blend)}

func allWorks() []work {
	return []work{
		keyWork(),
		convertWork("nv12", 5.5, libyuvPeers()...),
		convertWork("p010le", 7),
		convertWork("yuv444p10le", 10),
		overlayWork(),
		keyOverlayWork(),
		screenWork(),
		hashWork("band_hash, exact values", kernel.HashColor),
		hashWork("band_hash, changes only", kernel.HashDigest),
		scaleWork(),
		alphaScaleWork("yuva420p", 2.5),
		alphaScaleWork("rgba", 4),
		transposeWork(),
		deinterlaceWork("yadif", kernel.Directional, "yuv420p"),
		deinterlaceWork("yadif", kernel.Directional, "yuv422p10le"),
		deinterlaceWork("bwdif", kernel.ThreeFields, "yuv420p"),
		deinterlaceWork("bwdif", kernel.ThreeFields, "yuv422p10le"),
		recolorWork(),
		toneMapWork("PQ", kernel.PQVideo, frame.TransferPQ),
		toneMapWork("HLG", kernel.HLGVideo, frame.TransferHLG),
		eqWork("eq, contrast and saturation", "contrast=1.2:saturation=1.3", kernel.LinesStage),
		eqWork("eq, gamma", "gamma=1.3", kernel.LumaCurveStage),
	}
}

func keyWork() work {
	return work{
		name:    "chromakey",
		formats: []frame.PixelFormat{"yuva420p"},
		job: func(frames frameSet) kernel.Job {
			return keyInPlace(frames[0])
		},
		bytesPerPixel: 1.5,
		peers:         []peer{filterPeer("FFmpeg", 1, chromakeyFilter)},
	}
}

// keyInPlace does what FFmpeg's filter does: it replaces the alpha of a frame.
func keyInPlace(f *frame.Frame) kernel.Key {
	return kernel.Key{Src: withoutAlpha(imageOf(f)), Dst: imageOf(f), Settings: screenKey}
}

func withoutAlpha(image kernel.Image) kernel.Image {
	image.Alpha = false
	return image
}

func convertWork(to frame.PixelFormat, bytesPerPixel float64, others ...peer) work {
	weights := kernel.NewWeights(kernel.BGRX, kernel.BT709, false, to.Depth())
	swscale := filterPeer("swscale", 1, filter{"scale", "out_color_matrix=bt709"}, filter{"format", string(to)})
	return work{
		name:    "colorconv, bgra to " + string(to),
		formats: []frame.PixelFormat{"bgra", to},
		job: func(frames frameSet) kernel.Job {
			return kernel.Convert{Src: planeOf(frames[0], 0), Dst: imageOf(frames[1]), Weights: weights}
		},
		bytesPerPixel: bytesPerPixel,
		peers:         append([]peer{swscale}, others...),
	}
}

// layerFormats are a background, a foreground and a result.
var layerFormats = []frame.PixelFormat{"yuv420p", "yuva420p", "yuv420p"}

func overlayOf(frames frameSet) kernel.Overlay {
	return kernel.Overlay{Main: imageOf(frames[0]), Top: imageOf(frames[1]), Dst: imageOf(frames[2])}
}

func overlayWork() work {
	return work{
		name:          "overlay",
		formats:       layerFormats,
		job:           func(frames frameSet) kernel.Job { return overlayOf(frames) },
		bytesPerPixel: 5.5,
		peers:         []peer{filterPeer("FFmpeg", 2, filter{"overlay", ""})},
	}
}

func keyOverlayWork() work {
	unfused := plainPeer("unfused", func(frames frameSet) error {
		runWhole(keyInPlace(frames[1]), kernel.Best())
		runWhole(overlayOf(frames), kernel.Best())
		return nil
	})
	return work{
		name:    "chromakey and overlay, fused",
		formats: layerFormats,
		job: func(frames frameSet) kernel.Job {
			o := overlayOf(frames)
			return kernel.KeyOverlay{Main: o.Main, Top: withoutAlpha(o.Top), Dst: o.Dst, Settings: screenKey}
		},
		bytesPerPixel: 4.5,
		peers:         []peer{unfused},
	}
}

// The second frame lends its memory to the sums.
func hashWork(name string, mode kernel.HashMode) work {
	return work{
		name:    name,
		formats: []frame.PixelFormat{"bgr0", "gray"},
		job: func(frames frameSet) kernel.Job {
			pixels := frames[0].Plane(0)
			return kernel.Hash{
				Src: planeOf(frames[0], 0), RowBytes: pixels.RowBytes, Height: pixels.Rows, BandRows: bandRows,
				Mode: mode, Mask: math.MaxUint32 >> 8, Sums: frames[1].Plane(0).Address,
			}
		},
		bytesPerPixel: 4,
		peers:         append([]peer{readLoop}, xxhashPeers()...),
	}
}

func runWhole(job kernel.Job, tier kernel.Tier) { job.Run(tier, 0, job.Units()) }
