package harness_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// hashing is a Hash job without its plane, which has elements of the given size.
type hashing struct {
	name         string
	elementBytes int
	job          kernel.Hash
}

var (
	exactHashings = []hashing{
		{"colour", 4, kernel.Hash{Mode: kernel.HashColor, BandRows: 32}},
		{"colour-offset", 4, kernel.Hash{Mode: kernel.HashColor, BandRows: 3, ColorOffset: 1}},
		{"colour-large-index", 4, kernel.Hash{Mode: kernel.HashColor, BandRows: math.MaxInt, Base: 1<<30 - 700}},
		{"words", 1, kernel.Hash{Mode: kernel.HashWords, BandRows: 32, Mask: math.MaxUint32}},
		{"words-masked", 4, kernel.Hash{Mode: kernel.HashWords, BandRows: 1, Mask: 0x3FFFFFFF}},
		{"words-chroma", 2, kernel.Hash{Mode: kernel.HashWords, BandRows: 3, ShiftY: 1, Mask: math.MaxUint32, Base: 12345}},
	}
	digests = []hashing{
		{"digest", 1, kernel.Hash{Mode: kernel.HashDigest, BandRows: 3, ShiftY: 1, Mask: math.MaxUint32, Base: 9}},
		{"digest-masked", 4, kernel.Hash{Mode: kernel.HashDigest, BandRows: 32, Mask: 0x00FFFFFF}},
	}
)

const sumBefore = 0x0123456789ABCDEF

func (h hashing) source(s *stage, z size) *plane {
	return s.plane(z.width, (z.height+h.job.ShiftY)>>h.job.ShiftY, h.elementBytes)
}

// apply returns what the job adds to each band's sum.
func (h hashing) apply(s *stage, src *plane, height int) []uint64 {
	job := h.job
	job.Src, job.RowBytes, job.Height = src.view(), src.width*src.sampleBytes, height
	sums := s.planeIn(aligned, job.Units(), 1, 8).asOutput().fill(func(int, int) int { return sumBefore })
	job.Sums = sums.view().Address
	s.run(job)
	return tabulate(sums.width, 1, func(x, _ int) uint64 { return uint64(sums.at(x, 0)) - sumBefore })
}

func (h hashing) scene(s *stage, z size) { h.apply(s, s.random(h.source(s, z)), z.height) }

func compareHashings(t *testing.T, variants []variant, all []hashing) {
	for _, h := range all {
		t.Run(h.name, func(t *testing.T) { compare(t, variants, h.scene) })
	}
	compareUHD(t, variants, all[0].scene)
}

func TestHashVariantsAgree(t *testing.T) { compareHashings(t, allVariants(t), exactHashings) }

func TestDigestVariantsAgree(t *testing.T) { compareHashings(t, cpuVariants(), digests) }

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// bandRows lists, for each band, the rows of the plane that hold a sample of one of its pixels.
func (h hashing) bandRows(height int) [][]int {
	bands := make([][]int, (height-1)/h.job.BandRows+1)
	for y := range height {
		band := y / h.job.BandRows
		bands[band] = slices.Compact(append(bands[band], y>>h.job.ShiftY))
	}
	return bands
}

func (h hashing) formula(src *plane, rows []int) (sum uint64) {
	index := uint64(h.job.Base)
	for _, y := range rows {
		for bytes := range slices.Chunk(src.row(y), 4) {
			word := binary.LittleEndian.Uint32(append(bytes, 0, 0, 0))
			if h.job.Mode == kernel.HashColor {
				sum += mix(index<<24 | uint64(word>>(8*h.job.ColorOffset)&0xFFFFFF))
			} else {
				sum += mix(index<<32 | uint64(word&h.job.Mask))
			}
			index++
		}
	}
	return sum
}

func TestHashFollowsTheFormula(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, h := range exactHashings {
			for _, z := range []size{{1, 1}, {301, 71}, {256, 8}} {
				src := s.random(h.source(s, z))
				var want []uint64
				for _, rows := range h.bandRows(z.height) {
					want = append(want, h.formula(src, rows))
				}
				require.Equal(t, want, h.apply(s, src, z.height), "%s, %v", h.name, z)
			}
		}
	})
}

func TestHashMatchesTheVectors(t *testing.T) {
	type vector struct {
		Width, Height, Rows int
		Pixels              string
		Hashes              []string
	}
	vectors := readVectors[vector](t, "band_hash")
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, v := range vectors {
			pixels, err := hex.DecodeString(v.Pixels)
			require.NoError(t, err)
			h := hashing{elementBytes: 4, job: kernel.Hash{Mode: kernel.HashColor, BandRows: v.Rows}}
			var got []string
			for _, sum := range h.apply(s, s.plane(v.Width, v.Height, 4).load(pixels), v.Height) {
				got = append(got, fmt.Sprintf("%016x", sum))
			}
			require.Equal(t, v.Hashes, got)
		}
	})
}

func TestNextBaseIsBeyondEveryWordOfABand(t *testing.T) {
	job := kernel.Hash{RowBytes: 10, Height: 100, BandRows: 32, Base: 7}
	require.EqualValues(t, 7+32*3, job.NextBase())
}

func (h hashing) sums(s *stage, src *plane, height int) (sums []uint64) {
	s.afresh(func(s *stage) { sums = h.apply(s, src, height) })
	return sums
}

func TestDigestSeesExactlyTheBitsUnderItsMask(t *testing.T) {
	onEach(t, cpuVariants(), func(t *testing.T, s *stage) {
		z := size{75, 7}
		for _, h := range digests {
			src := h.source(s, z).fill(func(int, int) int { return 0 })
			before := h.sums(s, src, z.height)
			for y := range src.height {
				for x := range src.row(y) {
					src.row(y)[x] = 1 << (x % 7)
					after := h.sums(s, src, z.height)
					src.row(y)[x] = 0
					covered := h.job.Mask>>(x%4*8)&0xFF != 0
					for band, rows := range h.bandRows(z.height) {
						require.Equal(t, covered && slices.Contains(rows, y), after[band] != before[band],
							"%s: byte %d of row %d, band %d", h.name, x, y, band)
					}
				}
			}
		}
	})
}

func TestDigestTellsApartEveryPlaceOfADot(t *testing.T) {
	onEach(t, cpuVariants(), func(t *testing.T, s *stage) {
		h, z := digests[1], size{1100, 2}
		src := h.source(s, z).fill(func(int, int) int { return 0 })
		seen := map[uint64]bool{}
		for place := range z.width * z.height {
			src.set(place%z.width, place/z.width, 0xFFFFFF)
			seen[h.sums(s, src, z.height)[0]] = true
			src.set(place%z.width, place/z.width, 0)
		}
		require.Len(t, seen, z.width*z.height)
	})
}
