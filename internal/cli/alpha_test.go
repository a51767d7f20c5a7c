package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const keyer = "greenscreen"

// makePlate returns three frames of a person before a green screen, without loss in a pixel format.
func makePlate(t *testing.T, pixel string) string {
	t.Helper()
	plate, err := plates.Render(plates.Spec{Seed: 4, Width: 192, Height: 108, Frames: 3})
	require.NoError(t, err)
	raw := t.TempDir() + "/plate.yuv"
	writeFile(t, raw, string(plate.Picture))
	return testmedia.Make(t, "plate.mkv", "-s 192x108 -i %s -colorspace bt709 -color_range tv -pix_fmt %s -c:v ffv1", raw, pixel)
}

// readAlpha returns the alpha of a file as ffmpeg decodes it, in 8 bits.
func readAlpha(t *testing.T, path string) []byte {
	t.Helper()
	decoder := ""
	if strings.HasSuffix(path, ".webm") {
		decoder = "-c:v libvpx-vp9" // FFmpeg's own ignores alpha
	}
	wide := testmedia.FFmpeg(t, decoder+" -i %s -fps_mode passthrough -pix_fmt yuva444p16be -f rawvideo -", path)
	const plane = 192 * 108 * 2
	var alpha []byte
	for i := 0; i < len(wide); i += 2 {
		if i/plane%4 == 3 {
			alpha = append(alpha, wide[i])
		}
	}
	return alpha
}

func TestAlphaSurvivesWithNoPixelFormatGiven(t *testing.T) {
	for _, pixel := range []string{"yuv420p", "yuv420p10le"} {
		plate := makePlate(t, pixel)
		key := "--device cpu -v warning -i %s -vf " + keyer
		keyed := gofilter(t, key+" -c:v ffv1 -pix_fmt yuva444p16le exact.mkv", plate).succeeds()
		want := readAlpha(t, keyed.path("exact.mkv"))
		require.Greater(t, bytes.Count(want, []byte{0}), len(want)/4)
		require.Greater(t, bytes.Count(want, []byte{255}), len(want)/8)

		for _, c := range []struct {
			options, file, codec string
			meanError            float64
		}{
			{"-c:v prores_ks -profile:v 4444", "out.mov", "prores", 0.5},
			{"-c:v prores_ks", "out.mov", "prores", 0.5},
			{"-c:v prores", "out.mov", "prores", 0.5},
			{"-c:v libvpx-vp9", "out.webm", "vp9", 2},
			{"", "out.webm", "vp9", 2},
			{"", "out%03d.png", "png", 0.5},
		} {
			t.Run(pixel+" "+c.options+" "+c.codec, func(t *testing.T) {
				t.Parallel()
				run := gofilter(t, key+" "+c.options+" %s", plate, c.file).succeeds()
				assert.NotContains(t, run.stderr.String(), "discarded")
				assert.Equal(t, []string{c.codec}, run.probe(c.file).Codecs())

				got, total := readAlpha(t, run.path(c.file)), 0
				require.Len(t, got, len(want))
				for i := range want {
					total += int(max(got[i], want[i]) - min(got[i], want[i]))
				}
				assert.Less(t, float64(total)/float64(len(want)), c.meanError)
			})
		}
	}
}
