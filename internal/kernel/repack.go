package kernel

// #include "jobs.h"
import "C"
import "image"

// Repack moves samples into another layout of the same depth and subsampling. Dst may be larger than
// Src, whose right and bottom edges are then repeated. Alpha is moved if Dst has it, so Src must too.
// Luma, chroma or alpha is skipped if Dst.Y, Dst.U or Dst.A has address 0.
type Repack struct {
	Src, Dst Image
}

// Units counts rows of Dst's chroma.
func (j Repack) Units() int { return j.Dst.ChromaHeight() }

// Run implements Job.
func (j Repack) Run(tier Tier, from, to int) { run(tier, C.JOB_repack, j.args(), from, to) }

func (j Repack) args() C.RepackArgs {
	return C.RepackArgs{src: j.Src.args(), dst: j.Dst.args()}
}

// Launches implements DeviceJob.
func (j Repack) Launches() []Launch {
	list := newLaunchList(RepackPTX, j.args())
	var tiled image.Rectangle
	if j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) {
		tiled = wholeTiles(j.Src.wholeBlocks(), rowTile)
		list.add("repack"+j.Src.sampleSuffix(), tiled, rowTile)
	}
	list.addMargins("repack_scalar", j.Dst.blocks(), tiled)
	return list.launches
}
