package screen

import "github.com/gofilter/gofilter/internal/kernel"

// solidCell leaves the picture as it is.
func solidCell() kernel.ScreenCell {
	cell := kernel.ScreenCell{ScreenLuma: 1, ScreenSaturation: 1, LitLuma: 1, Inside: 1}
	cell.SetTriage(kernel.Triage{Solidity: 1})
	return cell
}

// usualTriage is for the context network to raise or lower. At a difference of one tolerance from the screen, a
// block is no longer clear.
func usualTriage(screen color, t texture) kernel.Triage {
	// A tolerance is a number of codes, a share of the screen's, and a share of how much the screen varies.
	const (
		lumaCodes, lumaShare, lumaTexture       = 3, 0.01, 1.2
		chromaCodes, chromaShare, chromaTexture = 0.8, 0.02, 0.7
	)
	return kernel.Triage{
		LumaSensitivity:   kernel.ClearVerdict / (lumaCodes + float32(lumaShare*screen.y) + float32(lumaTexture*t.unevenness)),
		ChromaSensitivity: kernel.ClearVerdict / (chromaCodes + float32(chromaShare*screen.u) + float32(chromaTexture*t.chroma)),
		Solidity:          1,
	}
}

func (m *Model) describeCells() {
	usual := usualTriage(m.screen, m.backdrop.texture)
	tones := m.subject.tones.base()
	for y := range tones.size.Y {
		for x := range tones.size.X {
			i := y*tones.size.X + x
			cell, screen, subject := &m.tables.cells[i], m.backdrop.cells.at[i].tone, tones.at[i].sum
			cell.ScreenLuma, cell.ScreenSaturation, cell.ScreenSkew = screen.y, screen.u/screen.y, m.backdrop.cells.at[i].skew
			cell.LitLuma = screen.y
			if m.controls.Shadows > 0 {
				cell.LitLuma = max(m.lighting.at(x, y), screen.y)
			}
			cell.Inside, cell.Rim = m.outline.inside(x, y), m.subject.rim.at[i]
			triage := m.context.judge(&cell.Context, usual, x, y)
			triage.LumaSensitivity = max(triage.LumaSensitivity, m.leastSensitivity(usual.LumaSensitivity, x, y))
			triage.Solidity = max(triage.Solidity, leastSolidity(m.backdrop.distance.at[i]))
			cell.SetTriage(triage)
			cell.Subject = kernel.Tone{Luma: subject.y, Along: subject.u, Across: subject.v}
			cell.SubjectCodes, cell.ScreenCodes = m.camera.codes(m.turn.undo(subject)), m.camera.codes(m.turn.undo(screen))
			cell.Cone, cell.ConeStart = coneBeside(cell.SubjectCodes, &m.spill)
		}
	}
}

// leastSensitivity keeps a wire that the thumbnail has missed from being cleared. The network may ignore much luma only
// where the screen is seen to vary as much.
func (m *Model) leastSensitivity(usual float32, x, y int) float32 {
	// The leeway is for the sum over a cell's four patches.
	const usualShare, leeway = 0.8, 1.75
	screen, variation := m.backdrop.cells.row(y)[x].tone.y, float32(tiny)
	for _, row := range [...][]patch{m.patches.row(2 * y), m.patches.row(2*y + 1)} {
		for i := 2 * x; i < min(2*x+2, len(row)); i++ {
			variation += magnitude(row[i].tone.y-screen) + float32(row[i].lumaRange/2)
		}
	}
	return min(usualShare*usual, kernel.ClearVerdict/(leeway*variation))
}

// Few lessons have places this many cells from the screen, so the network is not trusted there.
const farCells = 13

// leastSolidity keeps a room solid where no screen is near, however much its colours look like a veil to the network.
func leastSolidity(cellsFromScreen float32) float32 {
	const free, solid, span = -10, 1.5, 3
	return mix(free, solid, ramp(cellsFromScreen, farCells-span, farCells))
}
