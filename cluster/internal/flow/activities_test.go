package flow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/cluster/internal/clustertest"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

// plain returns the contents of what a command makes in one go. The command ends in a %s for the output.
func (r *rig) plain(command string, inputs ...string) string {
	out := filepath.Join(r.TempDir(), "out.mkv")
	for i, key := range inputs {
		inputs[i] = r.path(key)
	}
	require.NoError(r, pipeline.Run(r.Context(), requestOf(r, command, append(inputs, out)...).Job))
	return clustertest.Contents(r, out)
}

func (r *rig) pieces() []string {
	paths, err := filepath.Glob(r.path(".gofilter/*/*/piece-*"))
	require.NoError(r, err)
	return paths
}

func TestAJobGivesThePlainResultThoughPiecesAreDamagedOrLost(t *testing.T) {
	const command = "--device cpu --chunk-length 1 -i %s -loop 1 -i %s -filter_complex overlay=x=20*t:shortest=1,fade=in:5:20 -c:v ffv1 -c:a flac %s"
	r := newRig(t)
	testmedia.FFmpeg(t, "-f lavfi -i color=red:16x16 -frames 1 %s", r.path("logo.png"))
	var pieces []string
	r.before = func(activity string, _ int32) {
		if activity == joinActivity && pieces == nil {
			if pieces = r.pieces(); assert.Len(t, pieces, 4) {
				assert.NoError(t, os.Truncate(pieces[1], 200))
				assert.NoError(t, os.Remove(pieces[3]))
			}
		}
	}
	assert.Equal(t, Result{Files: 1}, r.succeed(command, "./in.mkv", "logo.png", "new/out.mkv"))
	assert.Equal(t, map[string]int{cutActivity: 1, piecesActivity: 4 + 2, joinActivity: 1 + 2, cleanActivity: 1}, r.started)
	assert.Equal(t, r.plain(command, "in.mkv", "logo.png"), clustertest.Contents(t, r.path("new/out.mkv")))
	assert.Equal(t, []string{"in.mkv", "logo.png", "new", "new/out.mkv"}, r.tree())
}

func TestOutputsOfManyFilesReachTheStore(t *testing.T) {
	r := newRig(t)
	result := r.succeed("--chunk-length 2 -i in.mkv -c:v mpeg4 -movflags +faststart fast.mp4 " +
		"-an -c:v mpeg2video -g 10 -hls_time 1 -hls_segment_filename hls/part%d.ts hls/list.m3u8 " +
		"-an -c:v mpeg4 -g 30 -seg_duration 10 dash/list.mpd -r 1 -frames 2 stills/%d.png")
	assert.Equal(t, []string{
		"dash", "dash/chunk-stream0-00001.m4s", "dash/init-stream0.m4s", "dash/list.mpd", "fast.mp4",
		"hls", "hls/list.m3u8", "hls/part0.ts", "hls/part1.ts", "hls/part2.ts", "in.mkv", "stills", "stills/1.png", "stills/2.png",
	}, r.tree())
	assert.Equal(t, 10, result.Files)
	assert.Len(t, testmedia.Times(t, r.path("hls/list.m3u8")), 30)
	assert.Less(t, strings.Index(r.read("fast.mp4"), "moov"), strings.Index(r.read("fast.mp4"), "mdat"))
}

func TestAFileIsReplacedOnlyWithPermission(t *testing.T) {
	r := newRig(t)
	r.write("out.wav", "earlier")
	r.write("2.png", "earlier")
	require.NoError(t, os.Chmod(r.path("out.wav"), 0o600))
	r.refuse("cannot write out.wav: the file exists; -y overwrites it", "-i in.mkv out.wav")
	r.refuse("cannot write 2.png: the file exists", "-i in.mkv -frames 3 %d.png")
	assert.Equal(t, "earlier", r.read("out.wav"))
	assert.Equal(t, "earlier", r.read("2.png"))

	r.succeed("-y -i in.mkv out.wav")
	assert.Equal(t, "RIFF", r.read("out.wav")[:4])
	info, err := os.Stat(r.path("out.wav"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestAnInputIsNeverReplaced(t *testing.T) {
	r := newRig(t)
	r.write("1.png", r.read("in.mkv"))
	r.write("out.wav", "earlier")
	r.refuse("cannot write in.mkv: it is also an input", "-y -i in.mkv ./in.mkv")
	r.refuse("cannot write 1.png: it is also an input", "-y -i 1.png out.wav -frames 1 %d.png")
	assert.Equal(t, r.read("in.mkv"), r.read("1.png"))
	assert.Equal(t, "earlier", r.read("out.wav"), "the failed job's other output")
}

func TestAWrongJobFailsAtOnce(t *testing.T) {
	r := newRig(t)
	r.write("text.mp4", "no film")
	r.refuse("absent.mkv: there is no such file in the store", "-i absent.mkv out.mkv")
	r.refuse("cannot read text.mp4", "-i text.mp4 out.mkv")
	r.refuse("hflipp", "-i in.mkv -vf hflipp out.mkv")
}

func TestAnInputThatChangesFailsTheJob(t *testing.T) {
	r := newRig(t)
	r.before = func(activity string, _ int32) {
		if activity == joinActivity {
			r.write("in.mkv", strings.Replace(r.read("in.mkv"), "Lavf", "Lavg", 1))
		}
	}
	r.refuse("in.mkv: it has changed since the job began", "-i in.mkv out.wav")
}

func TestAJoinThatEndedAmongItsMovesIsFinishedByTheNext(t *testing.T) {
	r := newRig(t)
	r.before = func(activity string, _ int32) {
		if activity == joinActivity {
			const job = ".gofilter/default-test-run-id/"
			r.write(job+"delivery.json", `{"Folder": "`+job+`outputs-0", "Keys": ["1.wav", "2.wav"]}`)
			r.write("1.wav", "moved")
			r.write(job+"outputs-0/2.wav", "waiting")
		}
	}
	assert.Equal(t, 2, r.succeed("-i in.mkv 1.wav 2.wav").Files)
	assert.Equal(t, []string{"1.wav", "2.wav", "in.mkv"}, r.tree())
	assert.Equal(t, "moved waiting", r.read("1.wav")+" "+r.read("2.wav"))
}

func TestALargeInputIsReadBlockByBlock(t *testing.T) {
	r := newRig(t)
	testmedia.FFmpeg(t, "-f lavfi -i anoisesrc=d=220 -c:a pcm_s32le %s", r.path("noise.mov")) // 42 MB, with its index at the end
	r.succeed("-i noise.mov -c copy -f md5 sum.txt")
	assert.Equal(t, string(testmedia.FFmpeg(t, "-i %s -c copy -f md5 -", r.path("noise.mov"))), r.read("sum.txt"))
}

func TestAWarningReachesTheResult(t *testing.T) {
	r := newRig(t)
	r.write("short.mkv", r.read("in.mkv")[:len(clip.data)/2])
	assert.Contains(t, strings.Join(r.succeed("-i short.mkv out.wav").Warnings, "\n"), "short.mkv")
}
