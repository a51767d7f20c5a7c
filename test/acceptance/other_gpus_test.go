package acceptance

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

// The tests of this file need no NVIDIA card.

const softwareH264 = " -pix_fmt yuv420p -c:v libx264 -preset veryfast -qp 16"

func TestTheREADMEsJobsOnOpenCL(t *testing.T) {
	testpicture.FirstOpenCL(t)
	talk := testmedia.Make(t, "talk.mp4", "-f lavfi -i %s -frames:v 9"+softwareH264,
		"color=0x30A038:size=640x360[wall];testsrc2=size=160x120[subject];[wall][subject]overlay=x=40+8*n:y=100")
	studio := testmedia.Make(t, "studio.png", "-f lavfi -i smptehdbars=size=800x600 -frames:v 1")
	screen := testmedia.Make(t, "screen.raw", "-f lavfi -i testsrc2=size=640x360:rate=20,fps=60 -frames:v 12 -pix_fmt bgra -f rawvideo")
	for job, inputs := range map[string][]string{
		"-i %s -i %s -filter_complex [0:v]greenscreen[fg];[1:v][fg]overlay=fit=1":                               {talk, studio},
		"-f rawvideo -pix_fmt bgra -s 640x360 -r 60 -i %s -vf band_hash=drop=1,colorconv=format=nv12 -c:v h264": {screen},
	} {
		onOpenCL := run(t, "out.mp4", "--device opencl "+job+" -crf 0 -preset ultrafast", inputs...)
		assert.Contains(t, onOpenCL.messages, "device: OpenCL (")
		assertSame(t, onCPU(t, job, inputs...), onOpenCL.pixels(t))
		assert.Regexp(t, `opencl +(greenscreen|colorconv)`, run(t, "out.mp4", "--device opencl --explain "+job, inputs...).messages)
	}
}

// test/othergpus has the tests on a stand-in.
func TestDecodingAndEncodingOnVAAPI(t *testing.T) {
	report, err := exec.CommandContext(t.Context(), testenv.Command(t), "doctor").Output()
	require.NoError(t, err)
	_, node, found := strings.Cut(string(report), "--device vaapi:")
	if !found {
		t.Skip("needs a GPU with VAAPI")
	}
	node, _, _ = strings.Cut(node, "\n")
	const frames, frameBytes = 31, 640 * 360 * 3 / 2
	in := testmedia.Make(t, "in.mp4", "-f lavfi -i testsrc2=size=640x360:rate="+ntsc+" -frames:v 31"+softwareH264)

	decoded := run(t, "out.nut", "--device vaapi:"+node+" -i %s"+rawOutput, in)
	assert.Contains(t, decoded.messages, " with VAAPI\n")
	assert.NotContains(t, decoded.messages, "decoding part of")
	assertSame(t, testmedia.Pixels(t, in, "yuv420p"), testmedia.Pixels(t, decoded.path, "yuv420p"))

	for _, filters := range []string{"null", "hflip"} {
		job := run(t, "out.mp4", "--device vaapi:"+node+" -i %s -c:v h264_vaapi -crf 18 -vf "+filters, in)
		assertAlike(t, onCPU(t, "-i %s -vf "+filters, in), job.pixels(t), frameBytes)
		assert.Equal(t, frames, testmedia.Probe(t, job.path).First("video").Frames)
	}
}
