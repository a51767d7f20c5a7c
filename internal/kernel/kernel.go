// Package kernel is gofilter's pixel arithmetic, in portable C, AVX2, AVX-512 and CUDA. Every variant
// of a kernel gives the same bytes.
//
// A job is a plain value that describes one kernel's work on one frame. It owns nothing and checks
// nothing: the caller supplies planes of the sizes and layouts that the job documents, keeps them
// alive and in place while it runs, and lets no output overlap an input. Any size from 1x1, any
// alignment and, on the CPU, negative strides are allowed. No byte outside a row is read or written.
package kernel

/*
#cgo CFLAGS: -std=c11 -O3 -Wall -Wextra -Wno-unused-parameter
#cgo LDFLAGS: -lm
#include "jobs.h"
*/
import "C"

// Job is work that can be split among threads.
type Job interface {
	// Units is the number of independent strips of rows.
	Units() int
	// Run does the units from from up to, but not including, to, on host memory. Ranges that do not
	// overlap may run in any order or at once. A tier above Best runs as Best.
	Run(tier Tier, from, to int)
}

// Tier is an instruction set. A CPU that has one tier has all the lower ones.
type Tier int

// The tiers, from the lowest.
const (
	Portable Tier = C.TIER_PORTABLE
	AVX2     Tier = C.TIER_AVX2
	AVX512   Tier = C.TIER_AVX512
)

var best = Tier(C.gf_init())

// Best returns the highest tier that this CPU runs.
func Best() Tier { return best }

func (t Tier) String() string {
	switch t {
	case AVX2:
		return "avx2"
	case AVX512:
		return avx512Name
	default:
		return "portable"
	}
}
