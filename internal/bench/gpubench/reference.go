package gpubench

import (
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ptx"
)

// reference is third-party PTX that does the same work: pixelflux's conversion and hash, and the
// kernel of FFmpeg's chromakey_cuda. Each is launched as its own project launches it.
type reference struct{ conversion, key string }

func readReference(folder string) (*reference, error) {
	var texts [2]string
	for i, name := range []string{"argb_to_yuv.ptx", "chromakey.ptx"} {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return nil, fmt.Errorf("cannot read the reference kernels: %w", err)
		}
		texts[i] = string(text)
	}
	return &reference{texts[0], texts[1]}, nil
}

func address(plane kernel.Plane) ptx.Argument { return ptx.Arg(plane.Address) }
func integer(value int) ptx.Argument          { return ptx.Arg(int32(value)) }
func float(value float64) ptx.Argument        { return ptx.Arg(float32(value)) }

func referenceConverting(entry string, layout kernel.Layout) func(*reference, *arena) []kernel.Launch {
	return func(r *reference, a *arena) []kernel.Launch {
		// The arena puts the planes one after another, which is where this kernel expects them.
		job, block := conversion(a, layout), image.Pt(16, 16)
		const isRGBA = 0
		return []kernel.Launch{{
			PTX: r.conversion, Entry: entry, Grid: gridFor(a.size, block.Mul(2)), Block: block,
			Arguments: []ptx.Argument{
				address(job.Src), integer(job.Src.Stride), address(job.Dst.Y), integer(job.Dst.Y.Stride),
				integer(a.size.X), integer(a.size.Y), integer(isRGBA),
			},
		}}
	}
}

func (r *reference) hashing(a *arena) []kernel.Launch {
	const partsOfBand = 4
	job := hashJob(a, a.bgra(), partsOfBand)
	return []kernel.Launch{{
		PTX: r.conversion, Entry: "band_hash", Grid: image.Pt(job.Units(), partsOfBand), Block: image.Pt(256, 1),
		Arguments: []ptx.Argument{
			address(job.Src), integer(job.Src.Stride), integer(a.size.X), integer(a.size.Y), integer(bandRows),
			ptx.Arg(job.Sums),
		},
	}}
}

func referenceKeying(entry string, layout kernel.Layout) func(*reference, *arena) []kernel.Launch {
	return func(r *reference, a *arena) []kernel.Launch {
		src, dst := a.image(&a.sources, layout), a.image(&a.results, yuva420p)
		chromaSize, block := image.Pt(src.ChromaWidth(), src.ChromaHeight()), image.Pt(32, 16)
		y := a.texture(src.Y, a.size, 1, true)
		var u, v uintptr
		if layout.Interleaved {
			u = a.texture(src.U, chromaSize, 2, true)
		} else {
			u, v = a.texture(src.U, chromaSize, 1, true), a.texture(src.V, chromaSize, 1, true)
		}
		return []kernel.Launch{{
			PTX: r.key, Entry: entry, Grid: gridFor(a.size, block), Block: block,
			Arguments: []ptx.Argument{
				ptx.Arg(y), ptx.Arg(u), ptx.Arg(v), address(dst.Y), address(dst.U), address(dst.V), address(dst.A),
				integer(a.size.X), integer(a.size.Y), integer(dst.Y.Stride),
				integer(chromaSize.X), integer(chromaSize.Y), integer(dst.U.Stride),
				float(float64(keySettings.U)), float(float64(keySettings.V)),
				float(keySettings.Similarity), float(keySettings.Blend),
			},
		}}
	}
}
