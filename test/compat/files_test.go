package compat_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const (
	pattern   = "-f lavfi -i testsrc2=s=320x180:r=10:d=1 "
	withSound = pattern + "-f lavfi -i sine=d=1 "
	h264      = " -c:v libx264 -preset ultrafast"
)

// ordinaryFiles gives, for each name, the options with which ffmpeg makes that file.
var ordinaryFiles = map[string]string{
	"odd.mkv":         pattern + "-vf scale=321:181 -c:v ffv1",
	"anamorphic.mp4":  pattern + "-vf setsar=2" + h264,
	"interlaced.ts":   pattern + "-vf setfield=tff -flags +ildct+ilme" + h264,
	"no_times.h264":   pattern + h264,
	"late_times.ts":   withSound + "-output_ts_offset 1000" + h264,
	"no_duration.mkv": withSound + "-live 1" + h264,
	"variable.mkv":    pattern + "-vf select='lt(mod(n,5),2)+eq(n,8)' -fps_mode vfr" + h264,
	"full_range.avi":  pattern + "-pix_fmt yuvj420p -c:v mjpeg",
	"bt601.mkv":       pattern + tagged("yuv420p", "smpte170m", "smpte170m", "smpte170m"),
	"bt709.mkv":       pattern + tagged("yuv420p", "bt709", "bt709", "bt709"),
	"hdr.mkv":         pattern + tagged("yuv420p10le", "bt2020nc", "bt2020", "smpte2084"),
	"422.mov":         pattern + "-pix_fmt yuv422p10le -c:v prores_ks",
	"444.mp4":         pattern + "-pix_fmt yuv444p" + h264,
	"rgb.mov":         pattern + "-pix_fmt rgb24 -c:v png",
	"paletted.mov":    pattern + "-pix_fmt pal8 -c:v png",
	"animated.gif":    pattern,
	"grey.mkv":        pattern + "-pix_fmt gray -c:v ffv1",
	"one_frame.mp4":   pattern + "-frames:v 1" + h264,
	"two_frames.mp4":  pattern + "-frames:v 2 -c:v libx264",
	"pcm_sound.avi":   withSound + "-c:a pcm_u8 -ar 11025" + h264,
	"data_track.mov":  withSound + "-timecode 01:00:00:00" + h264,
	"cover_art.mp4": pattern + "-f lavfi -i smptebars=s=640x640:r=1:d=1 -map 0 -map 1" + h264 +
		" -c:v:1 mjpeg -disposition:v:1 attached_pic",
	"it's [a], 100%d; é:x.mp4": pattern + h264,
	"-dash.mp4":                pattern + h264,
}

func tagged(pixels, matrix, primaries, transfer string) string {
	return fmt.Sprintf("-vf format=%s,setparams=colorspace=%[2]s:color_primaries=%[3]s:color_trc=%[4]s "+
		"-colorspace %[2]s -color_primaries %[3]s -color_trc %[4]s -c:v ffv1", pixels, matrix, primaries, transfer)
}

func TestOrdinaryFilesComeOutRight(t *testing.T) {
	t.Parallel()
	for name, options := range ordinaryFiles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newFolder(t)
			dir.ffmpeg(t, options, "file:"+name)
			checkDefaultOutput(t, dir, name)
		})
	}
}

func TestRealFilesComeOutRight(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(testenv.Shared(t, "media/formats/*"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			checkDefaultOutput(t, newFolder(t), path)
		})
	}
}

func TestTurnedAndMirroredFilesComeOutUpright(t *testing.T) {
	t.Parallel()
	for name, matrix := range map[string][4]int32{
		"90": {0, 1, -1, 0}, "180": {-1, 0, 0, -1}, "270": {0, -1, 1, 0},
		"mirrored": {-1, 0, 0, 1}, "flipped": {1, 0, 0, -1}, "transposed": {0, 1, 1, 0}, "transverse": {0, -1, -1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newFolder(t)
			dir.ffmpeg(t, pattern+h264+" in.mp4")
			testmedia.SetDisplayMatrix(t, dir.path("in.mp4"), matrix)
			checkDefaultOutput(t, dir, "in.mp4")
		})
	}
}

func TestChangedSizeIsFittedIntoTheFirst(t *testing.T) {
	t.Parallel()
	for _, encoder := range []string{"libx264", "h264_nvenc"} {
		t.Run(encoder, func(t *testing.T) {
			dir := newFolder(t)
			var joined []byte
			for _, size := range []string{"320:180", "240:240", "640:200"} {
				joined = append(joined, dir.ffmpeg(t, pattern+"-vf scale="+size+",setsar=1 -c:v "+encoder+" -f h264 -")...)
			}
			require.NoError(t, os.WriteFile(dir.path("in.h264"), joined, 0o600))
			checkDefaultOutput(t, dir, "in.h264")
		})
	}
}

func TestAlphaIsKeptOrMentioned(t *testing.T) {
	t.Parallel()
	for name, encoder := range map[string]string{"in.webm": "libvpx-vp9", "in.mov": "png"} {
		t.Run(name, func(t *testing.T) {
			dir := newFolder(t)
			dir.ffmpeg(t, pattern+"-vf format=yuva420p,lutyuv=a=100 -frames:v 2 -c:v "+encoder, name)
			for _, device := range devices {
				_, messages := dir.gofilter(t, device, "-i", name, "out.mp4")
				assert.Contains(t, strings.ToLower(messages), "alpha")

				alpha, _ := dir.gofilter(t, device, "-i "+name+" -vf alphaextract -pix_fmt gray -f rawvideo -")
				require.Len(t, alpha, 2*320*180)
				assert.Less(t, meanDifference(alpha, bytes.Repeat([]byte{100}, len(alpha))), 1.0)
			}
		})
	}
}
