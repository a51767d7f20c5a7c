package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const pattern = "-f lavfi -i testsrc=size=320x192:rate="

func TestTenBitHEVCPassesUnchangedThroughBothEngines(t *testing.T) {
	requireNVENC(t, "-pix_fmt p010le -c:v hevc_nvenc -tune lossless")
	job := pattern + ntsc + " -frames:v 12 -vf colorconv=format=p010"
	want := testmedia.Pixels(t, run(t, "cpu.nut", "--device cpu "+job+",format=yuv420p10le"+rawOutput).path, "")
	encoded := run(t, "out.mp4", "--device cuda "+job+" -c:v hevc -crf 0")
	encoded.assertEncodedBy(t, "hevc_nvenc")
	assertSame(t, want, encoded.pixels(t))
	assert.Equal(t, "center", testmedia.Probe(t, encoded.path).First("video").Siting)

	requireNVDEC(t, encoded.path)
	decoded := run(t, "out.nut", "--device cuda -i %s"+rawOutput, encoded.path)
	decoded.assertDecodedByNVDEC(t)
	assertSame(t, want, decoded.pixels(t))
}

func TestTimesAreExactAtFractionalRates(t *testing.T) {
	testenv.LongOnSimulator(t)
	requireNVENC(t, h264NVENC)
	for rate, options := range map[string]string{"24000/1001": "-bf 2", "60000/1001": "-preset p7 -bf 3", "25/2": "-bf 1 -q:v 2"} {
		job := run(t, "out.mp4", pattern+rate+" -frames:v 70 "+options)
		job.assertEncodedBy(t, "h264_nvenc")
		testmedia.AssertReordered(t, job.path, rate, everyNth(1, 70))
		assert.Equal(t, "center", testmedia.Probe(t, job.path).First("video").Siting)
	}
}

func TestKeyframesFallWhereTheyShould(t *testing.T) {
	testenv.LongOnSimulator(t)
	requireNVENC(t, h264NVENC)
	for options, want := range map[string][]int{
		"-frames:v 260 --low-latency": {0, 250}, "-frames:v 260 --low-latency -preset p7": {0, 250},
		"-frames:v 3 -g 1": {0, 1, 2}, "-frames:v 7 -g 3": {0, 3, 6},
	} {
		job := run(t, "out.mp4", "-f lavfi -i color=size=160x64:rate=30 "+options)
		job.assertEncodedBy(t, "h264_nvenc")
		assert.Equal(t, want, testmedia.Keyframes(t, job.path), options)
	}
}

func TestAStreamThatKeepsChangingSize(t *testing.T) {
	testenv.LongOnSimulator(t)
	requireNVENC(t, h264NVENC+" -tune lossless")
	var stream []byte
	encoder := h264(t)
	for i := range 8 {
		stream = append(stream, testmedia.FFmpeg(t, fmt.Sprintf("-f lavfi -i testsrc2=size=%dx192 -frames:v 20 %s -f h264 -", 320-32*(i%3), encoder))...)
	}
	clip := filepath.Join(t.TempDir(), "clip.h264")
	require.NoError(t, os.WriteFile(clip, stream, 0o600))
	requireNVDEC(t, clip)

	job := run(t, "out.mp4", "-i %s -crf 0", clip)
	job.assertDecodedByNVDEC(t)
	job.assertEncodedBy(t, "h264_nvenc")
	assertSame(t, onCPU(t, "-i %s", clip), job.pixels(t))
}

func TestFinerQualityStillHelpsAt4K(t *testing.T) {
	if simulatedCard(t) {
		t.Skip("the simulated NVENC has no rate control")
	}
	requireNVENC(t, "-c:v hevc_nvenc")
	const seconds, driversCeiling = 3, 40e6
	bitRate := func(quality string) float64 {
		job := run(t, "out.mp4", fmt.Sprintf("-f lavfi -i testsrc2=size=3840x2160:rate=30:duration=%d,noise=alls=12:allf=t -c:v hevc -crf %s", seconds, quality))
		job.assertEncodedBy(t, "hevc_nvenc")
		file, err := os.Stat(job.path)
		require.NoError(t, err)
		return float64(8*file.Size()) / seconds
	}
	usual, fine := bitRate("28"), bitRate("16")
	t.Logf("%.0f Mbit/s at -crf 28, and %.0f at -crf 16", usual/1e6, fine/1e6)
	assert.Greater(t, fine, max(1.5*usual, driversCeiling))
}
