package main

import (
	"image"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/kernel"
)

// An example is one block with its truth. lessons.py lists the same fields.
type example struct {
	// place goes from -16 to 16 across the cells, and down them.
	place [2]float32
	// weight is how many blocks it stands for, beside the others of its lesson.
	weight float32
	// settled is 1 if the truth is clear or solid all around it.
	settled float32
	clues   [kernel.Clues - kernel.ContextClues]float32
	details [3][4]float32
	// signs are those of luma, chroma and tint, for 3x3 blocks.
	signs                   [3][9]float32
	alpha                   [4]float32
	seen, truth             blockColor
	screen, subject         color
	rim, left, right, start float32
}

// A color is luma above black, and chroma along the screen's hue and to its left, in units of codesPerUnit.
type color [3]float32

type blockColor struct {
	luma        [4]float32
	along, left float32
}

// codesPerUnit brings codes into the range of a lesson's file.
const codesPerUnit = 16

func newExample(facts *blockFacts, plate *plates.Plate, block image.Point, settings *kernel.ScreenSettings) (e example) {
	turn := func(codes [3]float32) color {
		toward, u, v := settings.Spill.Toward, codes[1]-128, codes[2]-128
		return color{(codes[0] - settings.BlackCode) / codesPerUnit, (u*toward[0] + v*toward[1]) / codesPerUnit, (v*toward[0] - u*toward[1]) / codesPerUnit}
	}
	side, grid, cell := blockSide(plate), settings.Grid, &facts.cell
	place := func(block, cells int) float32 {
		return 32*(float32(block)+0.5)*float32(side)/float32(grid.Size*cells) - 16
	}
	e.place, e.details = [2]float32{place(block.X, grid.Columns), place(block.Y, grid.Rows)}, facts.details
	copy(e.clues[:], facts.clues[:])
	for i, signs := range facts.signs {
		e.signs[0][i], e.signs[1][i], e.signs[2][i] = signs[0], signs[1], signs[2]
	}
	e.screen, e.subject = turn(cell.ScreenCodes), turn(cell.SubjectCodes)
	e.rim, e.left, e.right, e.start = cell.Rim, cell.Cone.Left, cell.Cone.Right, cell.ConeStart/codesPerUnit

	if isSettled(plate, block.Mul(side)) {
		e.settled = 1
	}
	var cover float32 = 1e-6
	for i, at := range pixelsOf(plate, block) {
		size := plate.Width * plate.Height
		seen := turn([3]float32{facts.luma[i], facts.u, facts.v})
		truth := turn([3]float32{float32(plate.Foreground[at]), float32(plate.Foreground[size+at]), float32(plate.Foreground[2*size+at])})
		e.alpha[i], e.seen.luma[i], e.truth.luma[i] = float32(plate.Alpha[at])/255, seen[0], truth[0]
		e.seen.along, e.seen.left = seen[1], seen[2]
		e.truth.along, e.truth.left, cover = e.truth.along+e.alpha[i]*truth[1], e.truth.left+e.alpha[i]*truth[2], cover+e.alpha[i]
	}
	e.truth.along, e.truth.left = e.truth.along/cover, e.truth.left/cover
	return e
}

func isSettled(plate *plates.Plate, at image.Point) bool {
	own, step := plate.Alpha[at.Y*plate.Width+at.X], max(plate.Height/240, 2)
	for i := range 25 {
		x, y := min(max(at.X+(i%5-2)*step, 0), plate.Width-1), min(max(at.Y+(i/5-2)*step, 0), plate.Height-1)
		if plate.Alpha[y*plate.Width+x] != own {
			return false
		}
	}
	return own == 0 || own == 255
}

func blockSide(plate *plates.Plate) int {
	if plate.FullChroma {
		return 1
	}
	return 2
}

// pixelsOf gives the indices of a block's pixels. One that is a single pixel has it four times.
func pixelsOf(plate *plates.Plate, block image.Point) [4]int {
	side := blockSide(plate)
	first, right, down := side*(block.Y*plate.Width+block.X), side-1, (side-1)*plate.Width
	return [4]int{first, first + right, first + down, first + down + right}
}
