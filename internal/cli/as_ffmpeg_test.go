package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asFFmpeg prepares a command that runs through a link of that name.
func asFFmpeg(t *testing.T, command string, values ...string) *invocation {
	t.Helper()
	run := gofilter(t, command, values...)
	link := filepath.Join(t.TempDir(), "ffmpeg")
	require.NoError(t, os.Symlink(run.Path, link))
	run.Path, run.Args[0] = link, link
	return run
}

func TestThroughTheLinkItSpeaksAsFFmpegAndNamesItself(t *testing.T) {
	t.Parallel()
	clip := makeClip(t)
	const job = "-re -i %s -stats_period 0.2 -vf scale=96:54 -af volumedetect out.mp4"
	said := asFFmpeg(t, job, clip).succeeds().stderr.String()
	assert.Regexp(t, `(?s)^ffmpeg version \S+ [^\n]*gofilter.*\n  libavformat +\d+\..*`+
		`\nInput #0, mov,mp4\S+ from '.*clip.mp4':.*\n  Duration: 00:00:01\.0\d, .*Stream #0:0\S*: Video: h264 [^\n]*192x108[^\n]* 30 fps.*`+
		`\nStream mapping:\n  Stream #0:0 -> #0:0 \(h264 -> \w+\)\n.*`+
		`\nOutput #0, mp4, to 'out.mp4':.*Stream #0:0\S*: Video: h264 [^\n]*96x54`, said)
	assert.Regexp(t, `frame= +\d+ fps= *\d+ q=\S+ size= +\d+(kB|KiB) time=00:00:00\.\d\d bitrate= *\S+ speed= *\S+x +\r`, said)
	assert.Regexp(t, `frame= +30 fps=.* Lsize= +[1-9]\d*(kB|KiB) time=00:00:01\.\d\d bitrate= *[\d.]+kbits/s .*\n$`, said)
	assert.Regexp(t, `\[\S*volumedetect\S* @ 0x\w+\] max_volume: -\d`, said)

	assert.NotRegexp(t, `ffmpeg version|Input #|frame=`, gofilter(t, job, clip).succeeds().stderr.String())
	assert.Empty(t, asFFmpeg(t, "-v error -i %s -f null -", clip).succeeds().stderr.String())
	assert.Regexp(t, `^frame= +30 .*\n$`, asFFmpeg(t, "-v error -stats -stats_period 100 -i %s -f null -", clip).succeeds().stderr.String())
	assert.Regexp(t, `^Input #0`, asFFmpeg(t, "-hide_banner -i %s -f null -", clip).succeeds().stderr.String())
	assert.Regexp(t, `^ffmpeg version \S+ .*gofilter`, asFFmpeg(t, "-version").succeeds().stdout.String())
}

func TestAnInputAloneIsDescribed(t *testing.T) {
	t.Parallel()
	clip := makeClip(t)
	linked, own := asFFmpeg(t, "-i %s", clip), gofilter(t, "-i %s", clip)
	assert.Equal(t, exitFailure, linked.status())
	assert.Equal(t, exitWrongCommand, own.status())
	assert.Regexp(t, `(?s)Duration: .*Audio: aac .*\nAt least one output file must be specified\n$`, linked.stderr.String())
	assert.Regexp(t, `(?s)^Input #0.*Audio: aac .*\ngofilter: no output is named`, own.stderr.String())
}

func TestListingsAndTopicsAreAnswered(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"-encoders": " mpeg4 ", "-hide_banner -filters": " scale_npp ", "-hwaccels": "\ncuda\n", "-decoders": " vc1_cuvid ",
		"-h muxer=hls": "-hls_time", "-h filter=overlay_cuda": "eof_action", "-h long": "-force_key_frames[:S] WHEN",
	} {
		assert.Contains(t, gofilter(t, command).succeeds().stdout.String(), want)
		assert.Contains(t, asFFmpeg(t, command).succeeds().stdout.String(), want)
	}
	assert.Equal(t, exitWrongCommand, gofilter(t, "-h muxer=nope").status())
}
