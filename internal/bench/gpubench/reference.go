package gpubench

import (
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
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

func address(plane kernel.Plane) []byte { return cuda.Bytes(plane.Address) }
func integer(value int) []byte          { return cuda.Bytes(int32(value)) }
func float(value float64) []byte        { return cuda.Bytes(float32(value)) }

func referenceConverting(entry string, layout kernel.Layout) func(*reference, *arena) []cuda.Launch {
	return func(r *reference, a *arena) []cuda.Launch {
		// The arena puts the planes one after another, which is where this kernel expects them.
		job, block := conversion(a, layout), image.Pt(16, 16)
		const isRGBA = 0
		return []cuda.Launch{{
			PTX: r.conversion, Entry: entry, Grid: gridFor(a.size, block.Mul(2)), Block: block,
			Arguments: [][]byte{
				address(job.Src), integer(job.Src.Stride), address(job.Dst.Y), integer(job.Dst.Y.Stride),
				integer(a.size.X), integer(a.size.Y), integer(isRGBA),
			},
		}}
	}
}

func (r *reference) hashing(a *arena) []cuda.Launch {
	const partsOfBand = 4
	job := hashJob(a, a.bgra(), partsOfBand)
	return []cuda.Launch{{
		PTX: r.conversion, Entry: "band_hash", Grid: image.Pt(job.Units(), partsOfBand), Block: image.Pt(256, 1),
		Arguments: [][]byte{
			address(job.Src), integer(job.Src.Stride), integer(a.size.X), integer(a.size.Y), integer(bandRows),
			cuda.Bytes(job.Sums),
		},
	}}
}

func referenceKeying(entry string, layout kernel.Layout) func(*reference, *arena) []cuda.Launch {
	return func(r *reference, a *arena) []cuda.Launch {
		src, dst := a.image(&a.sources, layout), a.image(&a.results, yuva420p)
		chromaSize, block := image.Pt(src.ChromaWidth(), src.ChromaHeight()), image.Pt(32, 16)
		y := a.texture(src.Y, a.size, 1, true)
		var u, v uintptr
		if layout.Interleaved {
			u = a.texture(src.U, chromaSize, 2, true)
		} else {
			u, v = a.texture(src.U, chromaSize, 1, true), a.texture(src.V, chromaSize, 1, true)
		}
		return []cuda.Launch{{
			PTX: r.key, Entry: entry, Grid: gridFor(a.size, block), Block: block,
			Arguments: [][]byte{
				cuda.Bytes(y), cuda.Bytes(u), cuda.Bytes(v), address(dst.Y), address(dst.U), address(dst.V), address(dst.A),
				integer(a.size.X), integer(a.size.Y), integer(dst.Y.Stride),
				integer(chromaSize.X), integer(chromaSize.Y), integer(dst.U.Stride),
				float(float64(keySettings.U)), float(float64(keySettings.V)),
				float(keySettings.Similarity), float(keySettings.Blend),
			},
		}}
	}
}
