package greenscreen_test

import (
	"image"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

var whole = image.Rect(0, 0, 320, 180)

func TestAnySaturatedScreenIsFoundAndReportedAtTheFirstFrame(t *testing.T) {
	for _, screen := range []string{brightGreen, dullGreen, blue, "0x00FF00", "0x0000FF", "0x185020", "0xA0B020", "0xD020C0", "0x20B0B0", "0xE01818"} {
		result := onCPU(t, "greenscreen", scene(t, 2, screen, "0x909090"))
		first := result.Outputs[0].Frames[0]
		assert.Less(t, alpha(first, bare), 1.0, screen)
		assert.Equal(t, 255.0, alpha(first, inside), screen)

		reports := regexp.MustCompile(`found a screen of colour (0x\w+)`).FindAllStringSubmatch(result.Log, -1)
		require.Len(t, reports, 1, screen)
		for at := 2; at < 8; at += 2 {
			want, _ := strconv.ParseInt(screen[at:at+2], 16, 0)
			got, _ := strconv.ParseInt(reports[0][1][at:at+2], 16, 0)
			assert.InDelta(t, want, got, 4, "%s is reported as %s", screen, reports[0][1])
		}
	}
}

func TestWithNoScreenThePictureIsUntouchedAndTheUserIsToldOnce(t *testing.T) {
	for _, wall := range []string{"gray", "black", "white", skin, "0xE8DCB8", "0x8A5A38"} {
		clip := scene(t, 3, wall, "0x404850", box(image.Rect(150, 100, 170, 140), brightGreen))
		result := onCPU(t, "greenscreen", clip)
		assert.Equal(t, 1, strings.Count(result.Log, "sees no screen"), wall)
		for i, f := range result.Outputs[0].Frames {
			assert.Equal(t, 255.0, alpha(f, whole), wall)
			original := gt.Samples(clip.Frames[i])
			assert.Equal(t, original, gt.Samples(f)[:len(original)], wall)
		}
	}
}

func TestALargeSubjectOfAnotherColorIsNotTakenForTheScreen(t *testing.T) {
	for _, c := range [][2]string{{dullGreen, blue}, {blue, "0xE01818"}, {blue, brightGreen}} {
		f := onCPU(t, "greenscreen", scene(t, 1, c[0], c[1], box(image.Rect(50, 30, 270, 180), c[1]))).Outputs[0].Frames[0]
		assert.Less(t, alpha(f, image.Rect(0, 0, 30, 180)), 1.0, c)
		assert.Equal(t, 255.0, alpha(f, inside), c)
	}
}

func TestTheModelIsHeldWhileTheScreenIsHidden(t *testing.T) {
	corner := image.Rect(0, 0, 16, 16)
	for _, cover := range []string{"gray", skin, "0xE01818"} {
		clip := scene(t, 2, brightGreen, skin).Then(scene(t, 80, cover, cover, box(corner, brightGreen))).Then(scene(t, 1, brightGreen, skin))
		result := onCPU(t, "greenscreen", clip)
		frames := result.Outputs[0].Frames
		assert.Equal(t, 255.0, alpha(frames[81], image.Rect(30, 30, 320, 180)), cover)
		assert.Less(t, alpha(frames[81], corner.Inset(4)), 1.0, cover)
		assert.Less(t, alpha(frames[82], bare), 1.0, cover)
		assert.Equal(t, 1, strings.Count(result.Log, "\n"), result.Log)
	}
}

func TestACutToAnotherScreenIsFollowedAtOnce(t *testing.T) {
	clip := scene(t, 2, "black", "black").Then(scene(t, 2, blue, skin)).Then(scene(t, 1, dullGreen, skin)).Then(scene(t, 1, "0x10E020", skin))
	result := onCPU(t, "greenscreen", clip)
	for i, f := range result.Outputs[0].Frames[2:] {
		assert.Less(t, alpha(f, bare), 1.0, i)
		assert.Equal(t, 255.0, alpha(f, inside), i)
	}
	assert.Equal(t, 2, strings.Count(result.Log, "found a screen"), result.Log)
}

func TestAShirtThatNearsTheLensStaysSolid(t *testing.T) {
	var clip gt.Clip
	for inset := 64; inset >= 0; inset -= 4 {
		next := scene(t, 1, brightGreen, blue, box(image.Rect(inset, inset, 320-inset, 180), blue))
		clip.Input, clip.Frames = next.Input, append(clip.Frames, next.Frames...)
	}
	for i, f := range onCPU(t, "greenscreen", clip.Then(scene(t, 25, blue, blue))).Outputs[0].Frames {
		assert.Equal(t, 255.0, alpha(f, inside), i)
	}
}

func TestDriftingLightIsFollowed(t *testing.T) {
	const dimmerAndWarmer = "geq=r='r(X,Y)*(1-N/200)':g='g(X,Y)*(1-N/120)':b='b(X,Y)*(1-N/90)'"
	result := onCPU(t, "greenscreen", scene(t, 1, dullGreen, skin).Then(scene(t, 50, dullGreen, skin, "scale=32:18:flags=area", dimmerAndWarmer, "scale=320:180")))
	for i, f := range result.Outputs[0].Frames {
		assert.Less(t, alpha(f, bare), 1.0, i)
		assert.Equal(t, 255.0, alpha(f, inside), i)
	}
	assert.Equal(t, 1, strings.Count(result.Log, "\n"), result.Log)
}

func TestAGivenColorPicksTheScreenAndNeedOnlyBeNear(t *testing.T) {
	clip := scene(t, 1, blue, dullGreen)
	f := onCPU(t, "greenscreen=lime", clip).Outputs[0].Frames[0]
	assert.Equal(t, 255.0, alpha(f, bare))
	assert.Less(t, alpha(f, inside), 1.0)

	result := onCPU(t, "greenscreen=magenta", scene(t, 1, dullGreen, skin))
	assert.InDelta(t, 255, alpha(result.Outputs[0].Frames[0], whole), 0.01)
	assert.Contains(t, result.Log, "no screen like 0xFF00FF")

	_, err := gt.Job{Graph: "greenscreen=white", Inputs: []gt.Clip{clip}}.Try(t)
	assert.ErrorContains(t, err, "too near to black, grey or white")
}

func TestTheScreenIsSoughtWithinTheMargins(t *testing.T) {
	clip := scene(t, 1, blue, brightGreen, box(inside, skin))
	f := onCPU(t, "greenscreen=left=110:top=50:right=110", clip).Outputs[0].Frames[0]
	assert.Less(t, alpha(f, image.Rect(0, 0, 130, 180)), 1.0)
	assert.Equal(t, 255.0, alpha(f, inside.Inset(6)))
}
