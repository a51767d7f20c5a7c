package plates

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const width, height = 256, 144

func small(screen Screen, seed int) Spec {
	return Spec{Screen: screen, Seed: seed, Width: width, Height: height, Frames: 2}
}

func render(t *testing.T, spec Spec) *Plate {
	t.Helper()
	plate, err := Render(spec)
	require.NoError(t, err)
	return plate
}

func TestASpecAlwaysGivesTheSameClip(t *testing.T) {
	first, err := Generate(small(Blue, 1))
	require.NoError(t, err)
	second, err := Generate(small(Blue, 1))
	require.NoError(t, err)
	uncompressed := render(t, small(Blue, 1)).Picture

	assert.Equal(t, first, second)
	assert.Len(t, first.Picture, len(uncompressed))
	assert.NotEqual(t, first.Picture, uncompressed)
	assert.NotEqual(t, first.Alpha, render(t, small(Blue, 2)).Alpha)
}

func TestOnlyNoiseChangesInAStillClip(t *testing.T) {
	spec := small(DullGreen, 0)
	moving := render(t, spec)
	spec.Still = true
	still := render(t, spec)

	const size = width * height
	assert.NotEqual(t, moving.Alpha[:size], moving.Alpha[size:])
	assert.Equal(t, still.Alpha[:size], still.Alpha[size:])
	assert.NotEqual(t, still.Picture[:size], still.Picture[size*3/2:][:size])
}

func TestSolidPixelsAreTheForegroundWithSpill(t *testing.T) {
	const size = width * height
	for _, screen := range Screens {
		plate := render(t, small(screen, 1))
		var solid, soft, lumaError, spill float64
		_, screenU, screenV := coded(shades[screen][1]).signal().yuv()
		toScreen := point{screenU - 128, screenV - 128}
		for i, alpha := range plate.Alpha[:size] {
			if alpha > 0 && alpha < 255 {
				soft++
			}
			if alpha < 255 {
				continue
			}
			at := size + i/width/2*(width/2) + i%width/2
			seen := point{float64(plate.Picture[at]), float64(plate.Picture[at+size/4])}
			truth := point{float64(plate.Foreground[size+i]), float64(plate.Foreground[2*size+i])}
			solid++
			lumaError += math.Abs(float64(plate.Picture[i]) - float64(plate.Foreground[i]))
			spill += seen.minus(truth).dot(toScreen) / toScreen.length()
		}
		assert.Greater(t, solid/size, 0.05, screen)
		assert.Greater(t, soft/size, 0.01, screen)
		assert.Less(t, lumaError/solid, 8.0, screen)
		assert.Greater(t, spill/solid, 0.5, screen)
	}
}

func TestLightFallsToHalf(t *testing.T) {
	for seed := range uint64(8) {
		darkest, brightest := math.Inf(1), 0.0
		for _, p := range newBackdrop(image.Rect(0, 0, 96, 54), white, dice{rand.New(rand.NewPCG(seed, 0))}).pixels {
			darkest, brightest = min(darkest, p.light.g), max(brightest, p.light.g)
		}
		assert.Less(t, darkest/brightest, 0.53)
	}
}

func TestAThinHairCoversItsShareOfAPixel(t *testing.T) {
	l := newLayer(image.Rect(0, 0, 8, 8))
	l.paint(capsule{point{3.4, -5}, point{3.4, 15}, 0.15}, plain(white))
	assert.InDelta(t, 0.25, l.at(3, 4).alpha, 1e-9)
	assert.InDelta(t, 0.05, l.at(4, 4).alpha, 1e-9)
}

func TestAnImpossibleSpecIsRefused(t *testing.T) {
	_, err := Generate(Spec{Width: 101, Height: 64, Frames: 1})
	assert.ErrorContains(t, err, "even sides")
}

func TestEachFamilyChangesTheStudiosPlateInItsOwnWay(t *testing.T) {
	studio := render(t, small(BrightGreen, 1))
	for _, family := range Families[1:] {
		spec := studio.Spec
		spec.Family = family
		plate := render(t, spec)
		assert.NotEqual(t, studio.Picture, plate.Picture, family)
		assert.Equal(t, family < PopUp, bytes.Equal(studio.Alpha, plate.Alpha), "%v has the same people and nothing else", family)
	}
}

func TestACacheGivesThePlateThatItKept(t *testing.T) {
	cache, spec := Cache(t.TempDir()), small(Blue, 1)
	spec.FullChroma = true
	made, err := cache.Generate(spec)
	require.NoError(t, err)
	t.Setenv("PATH", "")
	kept, err := cache.Generate(spec)
	require.NoError(t, err)
	assert.Len(t, kept.Picture, 2*3*width*height)
	assert.Equal(t, made.Picture, kept.Picture)
}

func TestACollageTakesItsSurfacesFromAPhotoButNotTheScreensHue(t *testing.T) {
	spec := small(BrightGreen, 3)
	spec.Family, spec.Photo = Collage, filepath.Join(t.TempDir(), "photo.png")
	_, err := Render(spec)
	require.ErrorContains(t, err, "photo.png")
	_, err = ffmpeg(nil, "-f", "lavfi", "-i", "testsrc2", "-frames:v", "1", spec.Photo)
	require.NoError(t, err)
	withPhoto := render(t, spec)
	spec.Photo = ""
	assert.NotEqual(t, render(t, spec).Foreground, withPhoto.Foreground)

	screen := coded(0x34B43C)
	wearable := collage{screen: screen, random: dice{rand.New(rand.NewPCG(1, 1))}}.wearable
	assert.False(t, clashes(wearable(plain(coded(0x40A030)))(point{}), screen, math.Pi/6))
	assert.InDelta(t, coded(skins[0]).g, wearable(plain(coded(skins[0])))(point{}).g, 0.001)
}

func TestRetouchingLeavesThePlateAsItWasAndOnlyOpensItsMatte(t *testing.T) {
	changed := 0
	for seed := range 6 {
		plate := render(t, small(Blue, seed))
		before := *plate
		before.Picture, before.Alpha, before.Foreground = bytes.Clone(plate.Picture), bytes.Clone(plate.Alpha), bytes.Clone(plate.Foreground)
		retouched := plate.Retouched()
		require.Equal(t, &before, plate)
		for i, alpha := range retouched.Alpha {
			require.True(t, alpha == plate.Alpha[i] || plate.Alpha[i] == 255)
		}
		if !bytes.HasPrefix(plate.Picture, retouched.Picture) {
			changed++
		}
	}
	assert.GreaterOrEqual(t, changed, 4)
}
