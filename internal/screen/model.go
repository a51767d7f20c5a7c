// Package screen models a coloured screen and the subject before it, from a thumbnail of each picture.
// The kernels of greenscreen then key every pixel by that model.
//
// A patch is one sample of the thumbnail, and a cell is 2x2 patches. The networks have learnt what this model gives,
// so after a change here they should be trained again, by scripts/train-greenscreen.sh.
//
// A product that is added to is first converted to its own type. That rounds it, where Go would otherwise fuse
// the two on some processors, and so give other pixels there. `make lint` finds any that are missed.
package screen

import (
	"image"
	imagecolor "image/color"
	"math"
	"time"

	"github.com/gofilter/gofilter/internal/kernel"
)

// Picture describes the pictures of a stream. Their primaries matter only in HDR.
type Picture struct {
	Width, Height int
	kernel.Layout
	kernel.ColorSpace
	// CenteredChroma is false if chroma is sited at the left of its block.
	CenteredChroma bool
}

// Controls are the user's.
type Controls struct {
	// Color is near the screen's. If it is transparent, the screen may have any.
	Color imagecolor.NRGBA
	// Alpha up to Black becomes 0, and from White up becomes 1.
	Black, White     float32
	Despill, Shadows float32
	// Keep holds the pixels that may be seen, and in which the screen is sought.
	Keep image.Rectangle
	// ClearsOutside also clears what lies outside the screen.
	ClearsOutside bool
}

// A patch is what is seen at one place of the thumbnail.
type patch struct {
	color, tone            color
	lumaRange, chromaRange float32
}

// Model follows one stream. It is for one goroutine at a time.
type Model struct {
	picture             Picture
	camera              camera
	patchGrid, cellGrid kernel.Grid
	controls            Controls
	observer
	// The understudy has watched since termStart. earlierFinds makes the count of screens go on when it takes over.
	understudy   *observer
	termStart    time.Duration
	earlierFinds int
	// seen is the memory of watch.
	seen []patch
	// turn leads from colours to tones, and screen is the overall tone of the screen.
	turn     turn
	screen   color
	backdrop backdrop
	lighting lighting
	outline  outline
	subject  subject
	spill    kernel.Spill
	weights  *Weights
	context  context
	tables   tables
	// thumbnail is only for Look.
	thumbnail []kernel.Patch
}

// New returns a model that has seen nothing yet.
func New(picture Picture, controls Controls) *Model { return NewWith(trained(), picture, controls) }

// NewWith takes other weights than the trained ones.
func NewWith(weights *Weights, picture Picture, controls Controls) *Model {
	// A thumbnail has about this many patches, whatever the size of the picture.
	const patchCount = 5200
	size := 2 * max(int(math.Round(math.Sqrt(float64(picture.Width*picture.Height)/patchCount)/2)), 1)
	// From 1080 lines up it has a sixth fewer, since time matters more there.
	size += size / 20 * 2
	m := &Model{
		weights: weights, picture: picture, camera: newCamera(picture.ColorSpace),
		patchGrid: kernel.NewGrid(picture.Width, picture.Height, size),
		cellGrid:  kernel.NewGrid(picture.Width, picture.Height, 2*size),
	}
	patches, cells := image.Pt(m.patchGrid.Columns, m.patchGrid.Rows), image.Pt(m.cellGrid.Columns, m.cellGrid.Rows)
	m.patches, m.backdrop, m.subject = newField[patch](patches), newBackdrop(patches, cells), newSubject(patches, cells)
	m.lighting, m.tables = newLighting(cells), newTables(m.cellGrid.Count(), m.camera.hdr)
	m.context = newContext(weights.Context, cells)
	m.Control(controls)
	return m
}

// PatchGrid is that of the thumbnails that Observe takes.
func (m *Model) PatchGrid() kernel.Grid { return m.patchGrid }

// Control takes effect at the next Observe. A new colour starts the search afresh.
func (m *Model) Control(controls Controls) {
	if controls.Color != m.controls.Color {
		if m.finder, m.earlierFinds = newFinder(controls.Color), 0; m.understudy != nil {
			m.understudy.finder = newFinder(controls.Color)
		}
		m.assumeEvenScreen()
	}
	if !controls.ClearsOutside {
		m.outline = outline{}
	}
	m.controls = controls
}

// Observe moves the model on to the next picture.
func (m *Model) Observe(thumbnail []kernel.Patch) {
	keep, size := m.controls.Keep, m.patchGrid.Size
	area := image.Rectangle{Min: keep.Min.Div(size), Max: keep.Max.Add(image.Pt(size-1, size-1)).Div(size)}
	area = area.Intersect(image.Rectangle{Max: m.patches.size})
	if m.watch(thumbnail, area); !m.finder.known {
		solid := solidCell()
		for i := range m.tables.cells {
			m.tables.cells[i] = solid
		}
		m.outline.borders = nil
		return
	}
	m.turn = newTurn(m.finder.screen.color)
	m.screen = newBacking(m.turn.tone(m.finder.screen.color)).tone
	for i := range m.patches.at {
		p := &m.patches.at[i]
		p.tone = m.turn.tone(p.color)
		p.tone.y = max(p.tone.y, 0)
	}
	if m.finder.inView() {
		m.backdrop.measure(m.patches, m.screen)
		if m.controls.ClearsOutside {
			m.outline.measure(m.backdrop.interior, area)
		}
	} else {
		m.backdrop.findBare(m.patches)
	}
	m.backdrop.findDistance()
	if m.controls.Shadows > 0 {
		m.lighting.measure(m.backdrop.cells)
	}
	m.subject.measure(m.patches, &m.backdrop, m.screen, m.turn)
	m.spill = spillOf(m.finder.screen.color, &m.camera)
	conditions := m.Conditions()
	m.describeSurroundings(conditions)
	m.context.run()
	m.describeCells()
	network := m.weights.under(conditions)
	m.tables.network.Set(&network)
}

// Settings key the last picture, given the address of a copy of the Tables.
func (m *Model) Settings(tables uintptr) kernel.ScreenSettings {
	// The network's errors span this much of each end of the range.
	const blackClip, whiteClip, solidWidth = 0.005, 0.005, 0.34
	clip := func(user float32) float32 { return blackClip + float32(user*(1-blackClip-whiteClip)) }
	texture := m.backdrop.texture
	settings := kernel.ScreenSettings{
		ScreenTables: m.tables.at(tables), Grid: m.cellGrid, HDR: m.camera.hdr, ToTone: m.camera.toneForms(m.turn),
		ChromaLeads: m.picture.ChromaShiftX > 0 && !m.picture.CenteredChroma,
		LumaNoise:   2 + float32(0.05*square(texture.grain)),
		Keep:        m.controls.Keep, Black: clip(m.controls.Black), White: clip(m.controls.White),
		WedgeSlope: m.turn.wedgeSlope, Bounded: len(m.outline.borders) > 0, Shadows: m.controls.Shadows, BlackCode: m.camera.codes(color{})[0],
	}
	if m.finder.known {
		settings.SolidGain, settings.Spill = 1/(float32(solidWidth*m.screen.u)+1), m.spill
		settings.Spill.Strength = m.controls.Despill
	}
	return settings
}

// Screen returns the colour of the screen, and the number of screens that have been found since the user's
// colour last changed. With none, the colour is the user's, or is transparent and the picture stays opaque.
func (m *Model) Screen() (c imagecolor.NRGBA, finds int) {
	if !m.finder.known {
		return imagecolor.NRGBA{}, 0
	}
	signal := m.finder.screen.color.rgb()
	code := func(value float32) uint8 { return uint8(float32(unitRange(value)*math.MaxUint8) + 0.5) }
	if finds = m.finder.finds; finds > 0 {
		finds += m.earlierFinds
	}
	return imagecolor.NRGBA{R: code(signal.r), G: code(signal.g), B: code(signal.b), A: math.MaxUint8}, finds
}

func colorOf(c imagecolor.NRGBA) color {
	return rgb{float32(c.R), float32(c.G), float32(c.B)}.color().times(1.0 / math.MaxUint8)
}

// IsGrey reports whether a colour is too grey for any screen, even one that the user names.
func IsGrey(c imagecolor.NRGBA) bool { return colorOf(c).shade().saturation() < leastSaturation/2 }
