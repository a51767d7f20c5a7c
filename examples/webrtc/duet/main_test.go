package main

import (
	"bytes"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// asProgram in the environment makes the test binary run main, which saves linking another.
const asProgram = "DUET_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	loopback.Main(m)
}

func TestItHasAtMost60Lines(t *testing.T) {
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	require.Equal(t, []string{"main.go", "main_test.go"}, files)
	source, err := os.ReadFile("main.go")
	require.NoError(t, err)
	assert.LessOrEqual(t, bytes.Count(source, []byte("\n")), 60)
}

func TestItComposesTwoTracksAndACaption(t *testing.T) {
	loopback.Require(t) // where these ports are ours
	const left, right, sound = "127.0.0.1:5004", "127.0.0.1:5006", "127.0.0.1:5008"
	background := func(program *exec.Cmd) {
		program.Stderr = t.Output()
		require.NoError(t, program.Start())
		t.Cleanup(func() { _ = program.Wait() })
	}
	stream := filepath.Join(t.TempDir(), "duet.mkv")
	binary, err := os.Executable()
	require.NoError(t, err)
	duet := exec.CommandContext(t.Context(), binary, left, right, sound, "Ada & Grace: 100%", stream)
	duet.Env = append(os.Environ(), asProgram+"=1")
	background(duet)
	const track = " -c:v libx264 -preset ultrafast -tune zerolatency -x264-params keyint=5:repeat-headers=1 -f rtp %s"
	background(exec.CommandContext(t.Context(), "ffmpeg", testmedia.Words(
		"-v error -re -f lavfi -i color=red:160x90:15 -re -f lavfi -i color=blue:160x90:15 -re -f lavfi -i sine -map 0"+track+" -map 1"+track+
			" -map 2 -c:a libopus -f rtp %s", "rtp://"+left, "rtp://"+right, "rtp://"+sound)...))

	// The file plays while it grows, so its last picture is read until that shows everything.
	const width, height = 320, 180
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		pictures, _ := exec.Command("ffmpeg", testmedia.Words("-i %s -an -vf fps=4 -s 320x180 -f rawvideo -pix_fmt rgba -", stream)...).Output()
		require.GreaterOrEqual(c, len(pictures), 4*width*height)
		last := image.RGBA{Pix: pictures[len(pictures)-4*width*height:], Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}
		red, blue := last.RGBAAt(width/4, height/4), last.RGBAAt(width*3/4, height/4)
		assert.True(c, red.R > 200 && red.G < 50 && red.B < 50, "left: %v", red)
		assert.True(c, blue.B > 200 && blue.R < 50 && blue.G < 50, "right: %v", blue)
		var ink image.Rectangle
		for y := range height {
			for x := range width {
				if last.RGBAAt(x, y).G > 150 {
					ink = ink.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		assert.True(c, ink.Min.Y > height/2 && ink.Dx() > width/3 && ink.Dy() < height/8, "one line of text lies below them, not %v", ink)
		samples, _ := exec.Command("ffmpeg", testmedia.Words("-i %s -ac 1 -f u8 -", stream)...).Output()
		assert.True(c, slices.ContainsFunc(samples, func(sample byte) bool { return sample > 128+10 }), "the tone is heard")
	}, 90*time.Second, 500*time.Millisecond)

	require.NoError(t, duet.Process.Kill())
	file := testmedia.Probe(t, stream)
	assert.Equal(t, []string{"h264", "opus"}, file.Codecs())
	assert.Positive(t, file.First("audio").Frames)
}
