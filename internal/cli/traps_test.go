package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// These are the traps of FFmpeg's that the tests of bad input and of the main job do not cover.

func TestRGBIsConvertedAsItIsTagged(t *testing.T) {
	const green = "-f lavfi -i color=lime:size=192x108,format=rgb24 -frames:v 1 "
	bt709, bt601, fullBT601 := []byte{173, 42, 26}, []byte{145, 54, 34}, []byte{150, 44, 21}
	for _, c := range []struct {
		options, file, matrix string
		want                  []byte
	}{
		{"", "out.mp4", "bt709 tv", bt709},
		{"-pix_fmt yuv444p", "out.mp4", "bt709 tv", bt709},
		{"-vf format=yuv420p", "out.mp4", "bt709 tv", bt709},
		{"-vf colorconv", "out.mp4", "bt709 tv", bt709},
		{"-pix_fmt yuv420p", "out.webm", "bt709 tv", bt709},
		{"-colorspace smpte170m", "out.mp4", "smpte170m tv", bt601},
		{"-colorspace bt470bg -color_range pc", "out.mp4", "bt470bg pc", fullBT601},
		{"", "out.jpg", "bt470bg pc", fullBT601},
		{"", "out.webp", "bt470bg tv", bt601},
	} {
		for _, device := range devices {
			t.Run(c.options+" "+c.file+" "+device, func(t *testing.T) {
				t.Parallel()
				run := gofilter(t, green+c.options+" --device %s %s", device, c.file).succeeds()

				video, planes := run.probe(c.file).First("video"), testmedia.Pixels(t, run.path(c.file), "")
				assert.Equal(t, c.matrix, video.Matrix+" "+video.Range)
				assert.InDeltaSlice(t, c.want, []byte{planes[0], planes[192*108], planes[len(planes)-1]}, 2)
			})
		}
	}
}

func TestSilentLossesAreWarnedOf(t *testing.T) {
	talk, studio := makeTalk(t, ""), makeStudio(t)
	for graph, warning := range map[string]string{
		"[0:v]chromakey=0x00FF00:0.12:0.04[fg];[1:v][fg]overlay": `warning: chromakey removes almost nothing; the screen's colour is about 0x\w{6}`,
		"[0:v]chromakey=0x30A038:0.09:0.04":                      `warning: the alpha of chromakey is discarded.*to keep it`,
		keyingGraph + "[v] -map [v]":                             `warning: the audio of .*talk.mp4 is discarded; add -map 0:a`,
	} {
		assert.Regexp(t, warning, gofilter(t, "-i %s -i %s -filter_complex "+graph+" out.mp4", talk, studio).succeeds().stderr.String())
	}
}

// Matroska stores no decoding times, and libav complains of each packet that has none.
func TestCopyingFromMatroskaIsQuiet(t *testing.T) {
	clip := testmedia.Make(t, "clip.mkv", "-i %s -c copy -an", makeClip(t))
	run := gofilter(t, "-v warning -i %s -c copy out.mp4", clip).succeeds()
	assert.Empty(t, run.stderr.String())
	assert.InDeltaSlice(t, testmedia.Times(t, clip), testmedia.Times(t, run.path("out.mp4")), 1e-6)
}

func TestAnyFileName(t *testing.T) {
	clip, picture := readFile(t, makeClip(t)), readFile(t, makeStudio(t))
	for _, name := range []string{"12:30 talk", "take:1", "100% [final]*?", "it's \"Ünï\";,\n", "50%d"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := gofilter(t, "-i %s.mp4 -i %s.png -filter_complex overlay %s.mov", name, name, name)
			writeFile(t, run.path(name+".mp4"), clip)
			writeFile(t, run.path(name+".png"), picture)
			assert.Equal(t, 30, run.succeeds().probe(name+".mov").First("video").Frames)
		})
	}
	run := gofilter(t, "-f lavfi -i "+testVideo+" -frames:v 1 %s", "take:1 100%.png").succeeds()
	assert.Contains(t, readFolder(t, run.Dir), "take:1 100%.png")
}
