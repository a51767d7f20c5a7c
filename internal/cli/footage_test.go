package cli

import (
	"bytes"
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestKeyingRealFootage(t *testing.T) {
	for _, c := range []struct {
		file, key       string
		size            image.Point
		screen, subject image.Point
	}{
		{"key_mdn_wall.mp4", "0xB5B910:0.11:0.03", image.Pt(320, 192), image.Pt(30, 40), image.Pt(150, 175)},
		{"key_tos_rope.jpg", "0x30A038:0.09:0.04", image.Pt(720, 380), image.Pt(150, 100), image.Pt(500, 160)},
	} {
		t.Run(c.file, func(t *testing.T) {
			footage := testenv.Shared(t, "media/"+c.file)
			studio := testmedia.Make(t, "studio.png", fmt.Sprintf("-f lavfi -i color=blue:size=%dx%d -frames:v 1", c.size.X, c.size.Y))
			job := "-i %s -i %s -filter_complex [0:v]chromakey=" + c.key + "[fg];[1:v][fg]overlay -crf 0 -preset ultrafast"
			cpu := gofilter(t, job+" --device cpu out.mp4", footage, studio).succeeds()
			gpu := gofilter(t, job+" --device cuda out.mp4", footage, studio).succeeds()

			assert.True(t, bytes.Equal(testmedia.Pixels(t, cpu.path("out.mp4"), ""), testmedia.Pixels(t, gpu.path("out.mp4"), "")))
			before, after := testmedia.Probe(t, footage), gpu.probe("out.mp4")
			assert.Equal(t, before.First("video").Rate, after.First("video").Rate)
			assert.Equal(t, before.First("video").Frames, after.First("video").Frames)
			assert.Equal(t, before.First("audio").Channels, after.First("audio").Channels)
			assert.InDelta(t, before.First("audio").Duration, after.First("audio").Duration, 0.05)
			color := func(path string, at image.Point) []byte {
				return testmedia.FFmpeg(t, "-i %s -frames:v 1 -pix_fmt rgb24 -f rawvideo -", path)[3*(at.Y*c.size.X+at.X):][:3]
			}
			assert.InDeltaSlice(t, []byte{0, 0, 255}, color(gpu.path("out.mp4"), c.screen), 4, "the screen")
			assert.InDeltaSlice(t, color(footage, c.subject), color(gpu.path("out.mp4"), c.subject), 8, "the subject")
		})
	}
}
