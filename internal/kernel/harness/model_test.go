package harness_test

import (
	"encoding/binary"
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// thumbnail shows a blotchy subject that walks before a shaded, noisy screen.
func thumbnail(grid kernel.Grid, backdrop [3]int, moment int, random *rand.Rand) []kernel.Patch {
	return tabulate(grid.Columns, grid.Rows, func(x, y int) kernel.Patch {
		across, down := x-grid.Columns/3-2*moment, y-grid.Rows
		share := min(max(40-(4*across*across+down*down)/32, 0), 8)
		code := func(i, shading int) uint16 {
			subject := skinCodes[i] + x/5%3*9 - y/7%4*6
			return uint16((backdrop[i]+shading)*(8-share)*32 + subject*share*32 + random.IntN(600))
		}
		return kernel.Patch{Y: code(0, y/2-x/4), U: code(1, x/20), V: code(2, -y/16), LumaRange: uint8(random.IntN(6 + 4*share)), ChromaRange: uint8(random.IntN(5))}
	})
}

// One last bit of the model can change a pixel, so all its floats are compared.
func TestScreenModelGivesTheRecordedBits(t *testing.T) {
	written, random := newDigest(), rand.New(rand.NewPCG(1, 2))
	for _, given := range []color.NRGBA{{}, {R: 40, G: 170, B: 60, A: 255}} {
		for _, space := range []kernel.ColorSpace{kernel.SDRVideo, {Encoding: full601}, kernel.PQVideo} {
			model := screen.New(screen.Picture{Width: 1280, Height: 720, Layout: yuv420p, ColorSpace: space}, screen.Controls{
				Color: given, Black: 0.03, White: 0.9, Despill: 0.8, Shadows: 1, ClearsOutside: true, Keep: image.Rect(0, 0, 1280, 720),
			})
			for moment := range 9 {
				model.Observe(thumbnail(model.PatchGrid(), [][3]int{greenCodes, {70, 190, 105}, {150, 70, 100}}[moment/3], moment, random))
				s := model.Settings(0)
				for _, part := range []any{model.Tables(), s.ToTone, s.WedgeSlope, s.SolidGain, s.LumaNoise, s.Black, s.White, s.Spill, s.BlackCode} {
					require.NoError(t, binary.Write(written, binary.LittleEndian, part))
				}
			}
			_, finds := model.Screen()
			require.Positive(t, finds)
		}
	}
	written.requireRecorded(t)
}
