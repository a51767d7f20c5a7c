// Package screen models a coloured screen and the subject before it, from a thumbnail of each picture.
// The kernels of greenscreen then key every pixel by that model.
//
// A patch is one sample of the thumbnail, and a cell is 2x2 patches. The constants were tuned together, on
// the tuning seeds of internal/bench/keyquality.
//
// A product that is added to is first converted to its own type. That rounds it, where Go would otherwise fuse
// the two on some processors, and so give other pixels there. `make lint` finds any that are missed.
package screen

import (
	"image"
	"image/color"
	"math"

	"github.com/gofilter/gofilter/internal/kernel"
)

// Picture describes the pictures of a stream.
type Picture struct {
	Width, Height int
	Encoding      kernel.Encoding
	Transfer      kernel.Transfer
}

// Controls are the user's.
type Controls struct {
	// Color is near the screen's. If it is transparent, the screen may have any.
	Color color.NRGBA
	// Alpha up to Black becomes 0, and from White up becomes 1.
	Black, White float32
	Despill      float32
	// Keep holds the pixels that may be seen, and in which the screen is sought.
	Keep image.Rectangle
}

// A patch is what is seen at one place of the thumbnail.
type patch struct {
	codes codes
	light rgb
	shade shade
}

// Model follows one stream. It is for one goroutine at a time.
type Model struct {
	camera              camera
	patchGrid, cellGrid kernel.Grid
	controls            Controls
	started             bool
	patches             field[patch]
	finder              finder
	backdrop            backdrop
	subject             subject
	cells               []kernel.ScreenCell
}

// New returns a model that has seen nothing yet.
func New(picture Picture, controls Controls) *Model {
	// A thumbnail has about this many patches, whatever the size of the picture.
	const patchCount = 6400
	size := 2 * max(int(math.Round(math.Sqrt(float64(picture.Width*picture.Height)/patchCount)/2)), 1)
	m := &Model{
		camera:    newCamera(picture),
		patchGrid: kernel.NewGrid(picture.Width, picture.Height, size),
		cellGrid:  kernel.NewGrid(picture.Width, picture.Height, 2*size),
	}
	patches, cells := image.Pt(m.patchGrid.Columns, m.patchGrid.Rows), image.Pt(m.cellGrid.Columns, m.cellGrid.Rows)
	m.patches, m.backdrop, m.subject = newField[patch](patches), newBackdrop(patches, cells), newSubject(patches, cells)
	m.cells = make([]kernel.ScreenCell, m.cellGrid.Count())
	m.Control(controls)
	return m
}

// PatchGrid is that of the thumbnails that Observe takes.
func (m *Model) PatchGrid() kernel.Grid { return m.patchGrid }

// Control takes effect at the next Observe. A new colour starts the search afresh.
func (m *Model) Control(controls Controls) {
	if controls.Color != m.controls.Color {
		m.finder = finder{}
		if given := lightOfColor(controls.Color); controls.Color.A > 0 {
			m.finder = finder{given: given, isGiven: true, screen: surface{light: given}, known: true}
			m.backdrop.assume(given)
		}
	}
	m.controls = controls
}

// Observe moves the model on to the next picture.
func (m *Model) Observe(thumbnail []kernel.Patch) {
	m.smoothOverTime(thumbnail)
	keep, size := m.controls.Keep, m.patchGrid.Size
	area := image.Rectangle{Min: keep.Min.Div(size), Max: keep.Max.Add(image.Pt(size-1, size-1)).Div(size)}
	m.finder.sample(m.patches, area.Intersect(image.Rectangle{Max: m.patches.size}))
	m.finder.look()
	if !m.finder.known {
		for i := range m.cells {
			m.cells[i] = solidCell
		}
		return
	}
	key := newKey(m.finder.screen.light)
	if m.finder.inView() {
		m.backdrop.measure(m.patches, key)
	}
	m.subject.measure(m.patches, m.backdrop.cells, key)
	m.describeCells(key)
}

// smoothOverTime averages each patch over time for as long as it changes no more than noise would, so that the
// model does not flicker, and does not lag behind motion either.
func (m *Model) smoothOverTime(thumbnail []kernel.Patch) {
	// A change of motionCodes is taken whole, and of the least change this share.
	const perCode, motionCodes, leastChange = 1.0 / 256, 8.0, 0.25
	least := float32(1)
	if m.started {
		least = leastChange
	}
	m.started = true
	for i, seen := range thumbnail {
		p := &m.patches.at[i]
		y, u, v := float32(float32(seen.Y)*perCode)-p.codes.y, float32(float32(seen.U)*perCode)-p.codes.u, float32(float32(seen.V)*perCode)-p.codes.v
		share := min(least+float32((float32(y*y)+float32(u*u)+float32(v*v))*(1/(motionCodes*motionCodes))), 1)
		now := codes{p.codes.y + float32(share*y), p.codes.u + float32(share*u), p.codes.v + float32(share*v)}
		light := m.camera.light(now)
		p.codes, p.light, p.shade = now, light, light.shade()
	}
}

// Cells describe the last picture. Their address never changes.
func (m *Model) Cells() []kernel.ScreenCell { return m.cells }

// Settings key the last picture, once they have the address of its cells and the siting of its chroma.
func (m *Model) Settings() kernel.ScreenSettings {
	// Noise alone spans this much of each end of the range.
	const blackClip, whiteClip = 0.012, 0.079
	clip := func(user float32) float32 { return blackClip + float32(user*(1-blackClip-whiteClip)) }
	settings := kernel.ScreenSettings{
		Grid: m.cellGrid, Lighting: m.camera.Lighting, Keep: m.controls.Keep,
		Black: clip(m.controls.Black), White: clip(m.controls.White),
	}
	if m.finder.known {
		tint := newKey(m.finder.screen.light).tint
		settings.Tint = [3]float32{tint.r, tint.g, tint.b}
		settings.Spill = spillOf(m.camera.codes(m.finder.screen.light), m.controls.Despill)
	}
	return settings
}

// Screen returns the colour of the screen, and the number of screens that have been found since the user's
// colour last changed. With none, the colour is the user's, or is transparent and the picture stays opaque.
func (m *Model) Screen() (c color.NRGBA, finds int) {
	if !m.finder.known {
		return color.NRGBA{}, 0
	}
	return colorOf(m.finder.screen.light), m.finder.finds
}

// A key is the screen's overall colour.
type key struct {
	light rgb
	shade shade
	// tint has length 1.
	tint       rgb
	saturation float32
}

func newKey(light rgb) key {
	const leastSaturation = 0.02
	shade := light.shade()
	return key{light, shade, light.tint().unit(), max(shade.saturation(), leastSaturation)}
}
