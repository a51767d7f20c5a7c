package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// The clip lies on its side, as a phone that is held upright records it.
func makePhoneClip(t *testing.T, encoding string) string {
	t.Helper()
	const scene = "color=0x30A038:size=384x216:rate=30:duration=1[screen];color=red:size=80x80:rate=30[box];" +
		"[screen][box]overlay=shortest=1,noise=alls=4:allf=t"
	clip := testmedia.Make(t, "phone.mp4", "-f lavfi -i %s "+encoding, scene)
	testmedia.SetDisplayMatrix(t, clip, [4]int32{0, 1, -1, 0})
	return clip
}

func TestPhoneJobStaysOnTheGPU(t *testing.T) {
	testenv.RequireSimulator(t)
	const job = "-i %s -i %s -filter_complex " +
		"[0:v]scale=162:-2,setsar=1,chromakey=0x30A038:0.09:0.04[fg];[1:v][fg]overlay"
	const width, height = 162, 288
	studio := testmedia.Make(t, "studio.png", "-f lavfi -i color=blue:size=162x288 -frames:v 1")
	for name, encoding := range map[string]string{
		"8 bits":     "-pix_fmt yuv420p -c:v h264_nvenc",
		"10 bits":    "-pix_fmt p010le -c:v hevc_nvenc",
		"full range": "-vf scale=out_range=pc -color_range pc -pix_fmt yuv420p -c:v h264_nvenc",
	} {
		t.Run(name, func(t *testing.T) {
			clip := makePhoneClip(t, encoding)
			cpu := gofilter(t, job+" --device cpu -crf 0 out.mp4", clip, studio).succeeds()
			gpu := gofilter(t, job+" out.mp4", clip, studio).succeeds()
			short := gofilter(t, job+" -frames:v 1 out.mp4", clip, studio).succeeds()

			assertSamePictures(t, cpu, gpu)
			row := testmedia.Pixels(t, gpu.path("out.mp4"), "rgb24")[20*width*3:]
			assert.InDeltaSlice(t, []byte{0, 0, 255}, row[20*3:][:3], 8, "the screen")
			assert.InDeltaSlice(t, []byte{255, 0, 0}, row[140*3:][:3], 12, "the subject, which has turned to the right")
			counters := gpu.counters()
			assert.EqualValues(t, 30, counters.FramesDecoded)
			assert.EqualValues(t, 30, counters.FramesEncoded)
			assert.Less(t, counters.BytesDownloaded, int64(width*height), "a frame went to the host")
			assert.Equal(t, short.counters().BytesUploaded, counters.BytesUploaded, "more than the background and the filters' tables went up")
			assert.Zero(t, counters.LiveAllocations)
			assert.Zero(t, counters.LiveHandles)
		})
	}
}

func TestGeometryAndConversionsNeedNoTransfer(t *testing.T) {
	testenv.RequireSimulator(t)
	const job = "-i %s -vf fps=10,crop=200:300:6:20,hflip,pad=256:320:-1:-1,vflip,format=yuv444p,scale=out_color_matrix=bt709 -s 160x200"
	clip := makePhoneClip(t, "-pix_fmt p010le -c:v hevc_nvenc")
	cpu := gofilter(t, job+" --device cpu -crf 0 out.mp4", clip).succeeds()
	gpu := gofilter(t, job+" out.mp4", clip).succeeds()
	assertSamePictures(t, cpu, gpu)
	assert.Zero(t, gpu.counters().BytesDownloaded)
}
