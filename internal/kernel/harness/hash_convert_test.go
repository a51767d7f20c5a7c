package harness_test

import (
	"testing"

	"github.com/gofilter/gofilter/internal/kernel"
)

// apart is a HashConvert done as its two jobs, on the CPU.
type apart kernel.HashConvert

func (apart) Units() int { return 1 }

func (a apart) Run(tier kernel.Tier, _, _ int) {
	a.Hash.Run(tier, 0, a.Hash.Units())
	a.Convert.Run(tier, 0, a.Convert.Units())
}

// hashConverting runs the two jobs apart on the portable tier, which the others are compared with.
func hashConverting(hash kernel.Hash, out kernel.Layout) scene {
	return func(s *stage, z size) {
		src, dst := s.random(s.plane(z.width, z.height, 4)).view(), s.outputPicture(z, out)
		hash.Src, hash.RowBytes, hash.Height = src, 4*z.width, z.height
		hash.Sums = s.planeIn(aligned, hash.Units(), 1, 8).asOutput().fill(func(int, int) int { return sumBefore }).view().Address
		weights := kernel.NewWeights(kernel.XRGB, kernel.BT709, false, out.Depth)
		job := kernel.HashConvert{Hash: hash, Convert: kernel.Convert{Src: src, Dst: dst.Image, Weights: weights}}
		if s.variant == (cpu{kernel.Portable}) {
			s.run(apart(job))
		} else {
			s.run(job)
		}
	}
}

func TestHashConvertVariantsAgreeWithTheJobsApart(t *testing.T) {
	variants := allVariants(t)
	hashes := map[string]kernel.Hash{
		"colour": {Mode: kernel.HashColor, BandRows: 32, ColorOffset: 1},
		"words":  {Mode: kernel.HashWords, BandRows: 2, Mask: 0xFFFFFF00},
	}
	for name, hash := range hashes {
		for _, out := range []kernel.Layout{nv12, yuv420p, p010, deep(yuv420p, 10)} {
			t.Run(name+"/"+layoutName(out), func(t *testing.T) { compare(t, variants, hashConverting(hash, out)) })
		}
	}
	compareUHD(t, variants, hashConverting(hashes["colour"], nv12))
}
