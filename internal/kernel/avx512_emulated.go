//go:build simde

package kernel

// The simde tag builds the AVX-512 tier on SIMDe's emulation, so that a CPU without it can test it.

// #cgo CFLAGS: -DEMULATE_AVX512 -Wno-psabi
import "C"
