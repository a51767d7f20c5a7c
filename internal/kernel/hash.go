package kernel

// #include "jobs.h"
import "C"
import (
	"image"

	"github.com/gofilter/gofilter/internal/ptx"
)

// HashMode chooses what a Hash sums. Every mode depends on position, and is certain to change when any
// one word does. Below, i is Base + (row within the band) * (words in a row) + column.
type HashMode int

const (
	// HashColor sums mix(i<<24 | colour) over 32-bit pixels.
	HashColor HashMode = C.HASH_COLOR
	// HashWords sums mix(i<<32 | word&Mask) over each row's little-endian 32-bit words, the last padded
	// with zeros.
	HashWords HashMode = C.HASH_WORDS
	// HashDigest covers the same bits as HashWords at the speed of memory. It runs only on the CPU, and
	// its values are only for comparing with each other.
	HashDigest HashMode = C.HASH_DIGEST
)

// Hash adds the hash of each band of one plane to that band's sum.
type Hash struct {
	Src      Plane
	RowBytes int
	// Height and BandRows count the frame's rows, and ShiftY is the plane's vertical subsampling. A band
	// takes every row of the plane that it touches.
	Height, BandRows, ShiftY int

	Mode HashMode
	// ColorOffset is where HashColor finds a pixel's three colour bytes: 0 or 1.
	ColorOffset int
	// Mask is the bits of each word that the other modes cover.
	Mask uint32
	// Base keeps apart the planes that share sums: see NextBase.
	Base uint32

	// Sums is the address of one aligned uint64 for each band. A goroutine's stack moves, so they must
	// not be on one.
	Sums uintptr
}

// Units counts bands.
func (j Hash) Units() int { return (j.Height + j.bandRows() - 1) / j.bandRows() }

// NextBase returns the Base for the frame's next plane: this one's, plus the words of as many rows as a
// band has luma rows.
func (j Hash) NextBase() uint32 { return j.Base + uint32(j.bandRows()*shiftRoundingUp(j.RowBytes, 2)) }

// Run implements Job.
func (j Hash) Run(tier Tier, from, to int) { run(tier, C.JOB_hash, j.args(), from, to) }

func (j Hash) bandRows() int { return min(j.BandRows, j.Height) }

func (j Hash) args() C.HashArgs {
	return C.HashArgs{
		bands: C.Bands{
			src: j.Src.args(), sums: C.uint64_t(j.Sums), row_bytes: C.int32_t(j.RowBytes),
			height: C.int32_t(j.Height), band_rows: C.int32_t(j.bandRows()), shift_y: C.int32_t(j.ShiftY),
		},
		mode:        C.int32_t(j.Mode),
		color_shift: C.int32_t(8 * j.ColorOffset),
		mask:        C.uint32_t(j.Mask),
		base:        C.uint32_t(j.Base),
	}
}

// Launches implements DeviceJob. The GPU has no HashDigest and computes HashWords in its place.
func (j Hash) Launches() []Launch {
	const warp = 32
	entry := "hash_words"
	if j.Mode == HashColor {
		entry = "hash_colors"
	}
	rows := shiftRoundingUp(j.bandRows(), j.ShiftY)
	if j.bandRows()%(1<<j.ShiftY) != 0 {
		rows++ // a band that starts within a row of chroma may touch one more
	}
	parts := countOf(image.Pt(j.RowBytes, rows), image.Pt(warp*C.REDUCE_VECTORS*vectorBytes, C.REDUCE_WARPS))
	return []Launch{{
		PTX: HashPTX, Entry: entry,
		Grid: image.Pt(parts.X*parts.Y, j.Units()), Block: image.Pt(warp, C.REDUCE_WARPS),
		Arguments: []ptx.Argument{ptx.Arg(j.args()), ptx.Arg(int32(parts.X))},
	}}
}

// HashConvert is a Hash and a Convert of the same source, which it reads from memory once. Bands must
// hold whole rows of chroma.
type HashConvert struct {
	Hash    Hash
	Convert Convert
	// Needed, if set, is asked on the CPU once a band has been hashed, and spares its conversion by
	// returning false. The GPU converts every band.
	Needed func(band int) bool
}

// Units counts bands.
func (j HashConvert) Units() int { return j.Hash.Units() }

// Run implements Job. A band is still in the cache when it is converted.
func (j HashConvert) Run(tier Tier, from, to int) {
	chromaRows := shiftRoundingUp(j.Hash.bandRows(), j.Convert.Dst.ChromaShiftY)
	for band := from; band < to; band++ {
		j.Hash.Run(tier, band, band+1)
		if j.Needed == nil || j.Needed(band) {
			j.Convert.Run(tier, band*chromaRows, min((band+1)*chromaRows, j.Convert.Units()))
		}
	}
}

// Launches implements DeviceJob. One kernel does both for 32-bit pixels to 4:2:0 in whole, aligned
// tiles, which the usual sizes are.
func (j HashConvert) Launches() []Launch {
	dst, args := j.Convert.Dst, j.Convert.args()
	tile := image.Pt(C.CONVERT_TILE_PIXELS, C.CONVERT_TILE_ROWS)
	if args.weights.pixel_bytes != 4 || dst.ChromaShiftY != 1 ||
		dst.Width%tile.X != 0 || dst.Height%tile.Y != 0 || j.Hash.bandRows()%tile.Y != 0 ||
		!j.Convert.Src.alignedTo(vectorBytes) || !dst.alignedTo(vectorBytes) {
		return append(j.Hash.Launches(), j.Convert.Launches()...)
	}
	list := newLaunchList(HashConvertPTX, args)
	list.add("hash_convert"+dst.sampleSuffix(), dst.blocks(), tile.Div(2), ptx.Arg(j.Hash.args()))
	return list.launches
}
