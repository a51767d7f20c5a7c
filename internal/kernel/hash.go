package kernel

// #include "jobs.h"
import "C"

// HashMode chooses what a Hash sums. Every mode depends on position, and is certain to change when any
// one word does. Below, i is Base + (row within the band) * (words in a row) + column.
type HashMode int

const (
	// HashColour sums mix(i<<24 | colour) over 32-bit pixels.
	HashColour HashMode = C.HASH_COLOUR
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
	// ColourOffset is where HashColour finds a pixel's three colour bytes: 0 or 1.
	ColourOffset int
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
func (j Hash) Run(tier Tier, from, to int) {
	C.gf_hash(C.int(tier), j.args(), C.int(from), C.int(to))
}

func (j Hash) bandRows() int { return min(j.BandRows, j.Height) }

func (j Hash) args() C.HashArgs {
	return C.HashArgs{
		src:          j.Src.args(),
		sums:         C.uint64_t(j.Sums),
		row_bytes:    C.int32_t(j.RowBytes),
		height:       C.int32_t(j.Height),
		band_rows:    C.int32_t(j.bandRows()),
		shift_y:      C.int32_t(j.ShiftY),
		mode:         C.int32_t(j.Mode),
		colour_shift: C.int32_t(8 * j.ColourOffset),
		mask:         C.uint32_t(j.Mask),
		base:         C.uint32_t(j.Base),
	}
}
