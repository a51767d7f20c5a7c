// Package kernel is gofilter's pixel arithmetic. Each kernel is written once, over the lanes of folder lanes, and
// walks its pictures by a shape of folder shape. Portable C, NEON, AVX2, AVX-512, CUDA and OpenCL give the same bytes.
// docs/architecture.md describes the folders.
//
// A job is a plain value that describes one kernel's work on one frame. It owns nothing and checks
// nothing: the caller supplies planes of the sizes and layouts that the job documents, keeps them
// alive and in place while it runs, and lets no output overlap an input. Any size from 1x1, any
// alignment and, on the CPU, negative strides are allowed. No byte outside a row is read or written.
package kernel

// -g1 keeps lines for profiles. Tracking the variables of inlined kernels too would take 40% longer to compile.

/*
#cgo CFLAGS: -std=c11 -O3 -g1 -Wall -Wextra -Wno-unused-parameter
#cgo LDFLAGS: -lm
#cgo noescape gf_run
#cgo nocallback gf_run
#include "jobs.h"
*/
import "C"

import (
	"embed"
	"unsafe"
)

// Go's build cache sees no header outside a package's own folder, unless it is embedded. The linker drops these.
//
//go:embed */*.h shape/*/*.h
var _ embed.FS

// Job is work that can be split among threads.
type Job interface {
	// Units is the number of independent strips of rows.
	Units() int
	// Run does the units from from up to, but not including, to, on host memory. Ranges that do not
	// overlap may run in any order or at once.
	Run(tier Tier, from, to int)
}

func run[Args any](tier Tier, job C.int, args Args, from, to int) {
	C.gf_run(C.int(tier.Available()), job, unsafe.Pointer(&args), C.int(from), C.int(to))
}

// Tier is an instruction set.
type Tier int

// The tiers, from the narrowest.
const (
	Portable Tier = C.TIER_PORTABLE
	NEON     Tier = C.TIER_NEON
	AVX2     Tier = C.TIER_AVX2
	AVX512   Tier = C.TIER_AVX512
)

var best = Tier(C.gf_init())

// Best returns the widest tier that this CPU runs.
func Best() Tier { return best }

// Available returns the widest tier that this CPU runs and that is no wider than t.
func (t Tier) Available() Tier {
	if t == NEON && best != NEON {
		return Portable
	}
	return min(t, best)
}

// Tiers lists those that this CPU runs, from the narrowest.
func Tiers() []Tier {
	var tiers []Tier
	for tier := Portable; tier <= best; tier++ {
		if tier.Available() == tier {
			tiers = append(tiers, tier)
		}
	}
	return tiers
}

func (t Tier) String() string {
	return [...]string{Portable: "portable", NEON: "neon", AVX2: "avx2", AVX512: "avx512"}[t]
}
