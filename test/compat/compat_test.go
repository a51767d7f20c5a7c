package compat_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	asChecksums = " -c:v rawvideo -c:a pcm_s16le -f framemd5 -"
	asPixels    = " -an -pix_fmt yuv420p -f rawvideo -"
	asSamples   = " -c:a pcm_s16le -f s16le -"
)

func makeEverydayFiles(t *testing.T) folder {
	t.Helper()
	const lossless, tone = " -c:v ffv1 -c:a pcm_s16le ", ":r=8000:samples_per_frame=800"
	dir := newFolder(t)
	for _, command := range []string{
		"testsrc2=s=256x144:r=10:d=2;sine=440:d=2" + tone + lossless + "a.mkv",
		"testsrc=s=256x144:r=10:d=1,format=yuv420p;sine=660:d=1" + tone + lossless + "b.mkv",
		"color=0x30A038:s=256x144:r=10:d=1[g];color=tan:s=64x96:r=10[s];[g][s]overlay=n*8:32:shortest=1" +
			lossless + "green.mkv",
		"smptebars=s=64x32,format=yuva420p,geq=lum='lum(X,Y)':a=X*4,setparams=colorspace=unknown -frames:v 1" +
			lossless + "logo.mkv",
		"smptebars=s=64x32 -frames:v 1 logo.png",
	} {
		dir.ffmpeg(t, "-filter_complex "+command)
	}
	subtitles := "1\n00:00:00,500 --> 00:00:01,500\nHello, there\n"
	require.NoError(t, os.WriteFile(dir.path("words.srt"), []byte(subtitles), 0o600))
	return dir
}

// A result is what a command made, in a form that does not depend on time bases or on how sound
// is cut into packets.
type result struct {
	Size       string
	Times      []string
	Checksums  []string
	SoundBytes int
}

func parseChecksums(t *testing.T, listing []byte) (made result) {
	t.Helper()
	ticks, video := map[int]float64{}, -1
	for line := range strings.Lines(string(listing)) {
		var index, numerator, denominator, dts, pts, duration, size int
		var text string
		scans := func(format string, values ...any) bool {
			_, err := fmt.Sscanf(line, format, values...)
			return err == nil
		}
		switch {
		case scans("#tb %d: %d/%d", &index, &numerator, &denominator):
			ticks[index] = float64(numerator) / float64(denominator)
		case scans("#dimensions %d: %s", &index, &text):
			video, made.Size = index, text
		case !scans("%d, %d, %d, %d, %d, %32s", &index, &dts, &pts, &duration, &size, &text):
		case index == video:
			made.Times = append(made.Times, fmt.Sprintf("%.3f", float64(pts)*ticks[index]))
			made.Checksums = append(made.Checksums, text)
		default:
			made.SoundBytes += size
		}
	}
	require.NotEmpty(t, made.Checksums, "no frames in:\n%s", listing)
	return made
}

func gofilterResult(t *testing.T, dir folder, device, command string) result {
	t.Helper()
	listing, _ := dir.gofilter(t, device, command+asChecksums)
	return parseChecksums(t, listing)
}

func ffmpegResult(t *testing.T, dir folder, command string) result {
	t.Helper()
	return parseChecksums(t, dir.ffmpeg(t, command+asChecksums))
}

func forEachCommand(t *testing.T, commands map[string]string, check func(t *testing.T, dir folder, command string)) {
	t.Helper()
	t.Parallel()
	dir := makeEverydayFiles(t)
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, dir, command)
		})
	}
}

func TestVideoCommandsGiveFFmpegsFrames(t *testing.T) {
	forEachCommand(t, videoCommands, func(t *testing.T, dir folder, command string) {
		want := ffmpegResult(t, dir, command)
		for _, device := range devices {
			assert.Equal(t, want, gofilterResult(t, dir, device, command), device)
		}
	})
}

func TestNativeFiltersComeCloseToFFmpegs(t *testing.T) {
	forEachCommand(t, nativeCommands, func(t *testing.T, dir folder, marked string) {
		command := strings.ReplaceAll(marked, "@", "")
		want := ffmpegResult(t, dir, command)
		assert.Equal(t, want, gofilterResult(t, dir, "cpu", strings.ReplaceAll(marked, "@", "lavfi.")), "lavfi")

		onCPU := gofilterResult(t, dir, "cpu", command)
		assert.Equal(t, onCPU, gofilterResult(t, dir, "cuda", command), "cuda")
		onCPU.Checksums = want.Checksums
		require.Equal(t, want, onCPU)

		theirs := dir.ffmpeg(t, command+asPixels)
		ours, _ := dir.gofilter(t, "cpu", command+asPixels)
		require.Len(t, ours, len(theirs))
		frameSize := len(theirs) / len(want.Times)
		for at := 0; at < len(theirs); at += frameSize {
			// The two keys differ along edges, which is a few percent of these pictures.
			assert.Less(t, meanDifference(theirs[at:at+frameSize], ours[at:]), 1.0, "frame %d", at/frameSize)
		}
	})
}

func TestTheSizeOptionIsTheNativeScale(t *testing.T) {
	t.Parallel()
	dir := makeEverydayFiles(t)
	want := gofilterResult(t, dir, "cpu", "-i a.mkv -vf scale=320:180")
	for _, device := range devices {
		assert.Equal(t, want, gofilterResult(t, dir, device, "-i a.mkv -s 320x180"), device)
	}
}

func TestAudioCommandsGiveFFmpegsSamples(t *testing.T) {
	forEachCommand(t, audioCommands, func(t *testing.T, dir folder, command string) {
		want := dir.ffmpeg(t, command+asSamples)
		got, _ := dir.gofilter(t, "cpu", command+asSamples)
		require.NotEmpty(t, want)
		assert.True(t, bytes.Equal(want, got), "%d bytes differ from FFmpeg's %d", len(got), len(want))
	})
}
