package kernel

// #include "jobs.h"
import "C"

// Convert turns packed RGB into YUV. Dst is 4:2:0, planar or interleaved, or planar 4:4:4, with 8 or
// 10 bits. Src has Dst's size, and Weights were made for Dst's depth.
type Convert struct {
	Src     Plane
	Dst     Image
	Weights Weights
}

// Units counts rows of chroma.
func (j Convert) Units() int { return j.Dst.ChromaHeight() }

// Run implements Job.
func (j Convert) Run(tier Tier, from, to int) {
	C.gf_convert(C.int(tier), j.args(), C.int(from), C.int(to))
}

func (j Convert) args() C.ConvertArgs {
	return C.ConvertArgs{src: j.Src.args(), dst: j.Dst.args(), weights: j.Weights.c}
}
