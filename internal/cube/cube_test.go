package cube_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gofilter/gofilter/internal/cube"
	"github.com/gofilter/gofilter/internal/kernel"
)

const (
	size   = "LUT_3D_SIZE 2\n"
	colors = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n0.5 1 1.25\n"
)

var clean = kernel.LUT{
	Points: 2, High: [3]float64{1, 1, 1}, Values: []float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1, 0.5, 1, 1.25},
}

func TestFilesAsProgramsSaveThemGiveTheSameTable(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(size + colors)
	require.NoError(t, err)
	for _, text := range []string{
		size + colors, "\ufeff" + size + colors, wide, strings.TrimSpace(size + colors), size + colors + "\x1a", size + colors + "\x00\x00",
		strings.ReplaceAll(size+colors, "\n", "\r\n"), strings.ReplaceAll(size+colors, "\n", "\r"), strings.ReplaceAll(size+colors, " ", "\t"),
		"TITLE \"Caf\xe9 #2\"\nLUT_IN_VIDEO_RANGE_OFF\n  lut_3d_size   2 # points\n\n" + strings.ReplaceAll(colors, "0.5", "5E-1") + "\n# end\n",
	} {
		got, err := cube.Read(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, clean, got, text)
	}
}

func TestTheDomainCountsWhereverItStands(t *testing.T) {
	const domain = "DOMAIN_MIN -1 -1 -1\nDOMAIN_MAX 2 2 2\n"
	for _, head := range []string{domain + size, size + domain, size + "LUT_3D_INPUT_RANGE -1 2\n"} {
		got, err := cube.Read(strings.NewReader(head + colors))
		require.NoError(t, err)
		assert.Equal(t, [][3]float64{{-1, -1, -1}, {2, 2, 2}}, [][3]float64{got.Low, got.High})
	}
}

var refused = map[string]string{
	"":                            "no line with LUT_3D_SIZE",
	colors:                        "line 1: a colour comes before LUT_3D_SIZE",
	"LUT_3D_SIZE 1\n":             "from 2 to 256",
	"LUT_1D_SIZE 2\n0 0 0\n1 1 1": "lut1d",
	size + colors[6:]:             "ends after 7 of the 8",
	size + colors + "1 1 1":       "line 10: there is more than",
	size + "0,5 0,5 0,5":          `line 2: "0,5" is not a number`,
	size + "0 nan 0":              `"nan" is not a number`,
	size + "nan 0 0":              `line 2: "nan" is not a number`,
	size + "0;0;0":                "not 3 numbers",

	size + "DOMAIN_MAX 1 0 1\n" + colors: "from 0 to 0",
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, cause := range refused {
		_, err := cube.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, cause)
	}
}

// FuzzRead wants a table that is accepted to be whole, since the kernel trusts its size.
func FuzzRead(f *testing.F) {
	f.Add(size + colors)
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if lut, err := cube.Read(strings.NewReader(text)); err == nil {
			require.Len(t, lut.Stage(kernel.RgbTrip{}, kernel.Tetrahedral).Table, 2*lut.Points*lut.Points*lut.Points)
		}
	})
}
