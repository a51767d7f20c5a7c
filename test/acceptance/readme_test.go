package acceptance

import (
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// mainJob is one of the README's commands, on inputs at 30000/1001 fps.
type mainJob struct {
	command string
	inputs  []string
	size    image.Point
	// frames has the number in the input of each frame of the result.
	frames []int
	// uploaded counts the pictures that start on the host, each of which may be uploaded once.
	uploaded   int
	compressed bool
}

func (j mainJob) check(t *testing.T) {
	want, frameBytes := onCPU(t, j.command, j.inputs...), j.size.X*j.size.Y*3/2
	if j.compressed {
		requireNVDEC(t, j.inputs[0])
	}
	t.Run("lossless", func(t *testing.T) {
		testenv.LongOnSimulator(t) // whose NVENC is always lossless
		// A card with no NVENC still decodes and filters.
		lossless := run(t, "out.mp4", "--device cuda "+j.command+" -crf 0", j.inputs...)
		assertSame(t, want, lossless.pixels(t))
		if j.compressed {
			lossless.assertDecodedByNVDEC(t)
		}
		if lackOfNVENC(t, h264NVENC+" -tune lossless") == "" {
			lossless.assertEncodedBy(t, "h264_nvenc")
		}
	})
	t.Run("as written", func(t *testing.T) {
		requireNVENC(t, h264NVENC)
		job := run(t, "out.mp4", j.command, j.inputs...)
		if job.assertEncodedBy(t, "h264_nvenc"); j.compressed {
			job.assertDecodedByNVDEC(t)
		}
		testmedia.AssertReordered(t, job.path, ntsc, j.frames)
		assert.Equal(t, "High", testmedia.Probe(t, job.path).First("video").Profile)
		assert.NotContains(t, run(t, "out.mp4", "--explain "+j.command, j.inputs...).messages, "download")
		if !testenv.Simulated() {
			assertAlike(t, want, job.pixels(t), frameBytes)
			return
		}
		assertSame(t, want, job.pixels(t))
		counters := testenv.CountersOf(t, job.Cmd)
		assert.EqualValues(t, len(j.frames), counters.FramesEncoded)
		assert.Equal(t, j.compressed, counters.FramesDecoded >= counters.FramesEncoded)
		assert.GreaterOrEqual(t, counters.Launches, counters.FramesEncoded)
		// Hashes, and greenscreen's thumbnail and model, cross the bus: as many bytes for each frame of the input.
		// Those are a prime number, so that a whole picture would leave a remainder.
		assert.Zero(t, counters.BytesDownloaded%int64(j.frames[len(j.frames)-1]+1), "a frame went to the host")
		few := int64(len(j.frames) * frameBytes / 2)
		assert.Less(t, counters.BytesDownloaded, few, "frames went to the host")
		model := screen.New(screen.Picture{Width: j.size.X, Height: j.size.Y, ColorSpace: kernel.SDRVideo}, screen.Controls{})
		models := int64(len(j.frames) * len(model.Tables()))
		assert.LessOrEqual(t, counters.BytesUploaded, max(few, models)+int64(j.uploaded*4*j.size.X*j.size.Y), "frames came from the host")
	})
}

func keyingJob(t *testing.T, talk string, size image.Point, frames int) mainJob {
	studio := testmedia.Make(t, "studio.png", fmt.Sprintf("-f lavfi -i smptehdbars=size=%dx%d -frames:v 1", size.X, size.Y))
	return mainJob{
		command: "-i %s -i %s -filter_complex [0:v]greenscreen[fg];[1:v][fg]overlay=fit=1",
		inputs:  []string{talk, studio}, size: size, frames: everyNth(1, frames), uploaded: 1, compressed: true,
	}
}

func TestTheKeyingJob(t *testing.T) {
	// The decoder rounds 1080 rows up to 1088.
	for size, frames := range map[image.Point]int{{640, 360}: 11, {1920, 1080}: 7} {
		t.Run(size.String(), func(t *testing.T) {
			if size.Y == 1080 {
				testenv.LongOnSimulator(t)
			}
			scene := fmt.Sprintf("color=0x30A038:size=%dx%d:rate=%s[wall];testsrc2=size=160x120:rate=%[3]s[subject];"+
				"[wall][subject]overlay=x=40+8*n:y=100", size.X, size.Y, ntsc)
			talk := testmedia.Make(t, "talk.mp4", fmt.Sprintf("-f lavfi -i %%s -f lavfi -i sine=duration=0.2 -frames:v %d %s", frames, h264(t)), scene)
			keyingJob(t, talk, size, frames).check(t)
		})
	}
}

func TestTheKeyingJobOnRealFootage(t *testing.T) {
	footage := testenv.Shared(t, "media/key_mdn_wall.mp4")
	talk := testmedia.Make(t, "talk.mp4", "-i %s -vf fps="+ntsc+",scale=640:384 -frames:v 23 "+h264(t), footage)
	keyingJob(t, talk, image.Pt(640, 384), 23).check(t)
}

// checkScreenJob takes a source whose every frame differs, and shows each three times.
func checkScreenJob(t *testing.T, source, value string, size image.Point) {
	const filters, frames = " -vf band_hash=drop=1,colorconv=format=nv12 -c:v h264", 31
	source += fmt.Sprintf(" -an -vf settb=1001/30000,setpts=3*N,fps=%s -frames:v %d ", ntsc, frames)
	job := mainJob{size: size, frames: everyNth(3, frames)}
	t.Run("raw", func(t *testing.T) {
		job := job
		job.command = fmt.Sprintf("-f rawvideo -pix_fmt bgra -s %dx%d -r %s -i %%s", size.X, size.Y, ntsc) + filters
		job.inputs, job.uploaded = []string{testmedia.Make(t, "screen.raw", source+"-pix_fmt bgra -f rawvideo", value)}, len(job.frames)
		job.check(t)
	})
	t.Run("from NVDEC", func(t *testing.T) {
		// Only keyframes at a fixed QP decode alike wherever the source repeats.
		job := job
		job.command, job.compressed = "-i %s"+filters, true
		job.inputs = []string{testmedia.Make(t, "screen.mp4", source+h264(t)+" -g 0 -qp 16", value)}
		job.check(t)
	})
}

func TestTheScreenJob(t *testing.T) {
	checkScreenJob(t, "-f lavfi -i %s", "testsrc2=size=640x360", image.Pt(640, 360))
}

func TestTheScreenJobOnRealFootage(t *testing.T) {
	checkScreenJob(t, "-ss 2 -i %s", testenv.Shared(t, "media/screen_flypie.webm"), image.Pt(480, 300))
}
