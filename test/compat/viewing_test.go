package compat_test

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	thumbnailSide = 16
	thumbnailSize = thumbnailSide * thumbnailSide * 3
	// Lossy encoding stays under this; a wrong matrix or range is well over it.
	sameLook = 4.0
)

// A viewing is a file as a player would show it.
type viewing struct {
	video, sound stream
	thumbnails   []byte
}

// view leaves out the given padding at the right and the bottom.
func view(t *testing.T, dir folder, name string, padding image.Point) (seen viewing) {
	t.Helper()
	seen.video, seen.sound = dir.probe(t, name)
	shrink := fmt.Sprintf("crop=iw-%d:ih-%d:0:0:exact=1,scale=%[3]d:%[3]d:flags=area+accurate_rnd+full_chroma_int,format=gbrp",
		padding.X, padding.Y, thumbnailSide)
	first := seen.video.frames[0]
	if slices.ContainsFunc(seen.video.frames, func(f probedFrame) bool { return f.Width != first.Width || f.Height != first.Height }) {
		shrink = fmt.Sprintf("scale=%[1]d:%[2]d:force_original_aspect_ratio=decrease:force_divisible_by=2,"+
			"pad=%[1]d:%[2]d:-1:-1,%[3]s", first.Width, first.Height, shrink)
	}
	seen.thumbnails = dir.ffmpeg(t, "-i", "file:"+name, "-map", "0:V:0", "-vf", shrink,
		"-fps_mode", "passthrough", "-f", "rawvideo", "-")
	require.Len(t, seen.thumbnails, len(seen.video.frames)*thumbnailSize)
	return seen
}

// checkDefaultOutput converts a file with no options on each device, and checks that it comes out
// whole, upright, in the right shape and colours, and with its timing and sound.
func checkDefaultOutput(t *testing.T, dir folder, name string) {
	t.Helper()
	want := view(t, dir, name, image.Point{})
	for _, device := range devices {
		t.Run(device, func(t *testing.T) {
			dir.gofilter(t, device, "-i", name, "out.mp4")
			if want.video.frames[0].Primaries == "bt2020" { // which only a deep format lets us compare with its source
				mapped, _ := dir.probe(t, "out.mp4")
				assert.Equal(t, "yuv420p", mapped.Pixel)
				checkTagsKept(t, probedFrame{Primaries: "bt709", Transfer: "bt709", Matrix: "bt709"}, mapped.frames[0])
				dir.gofilter(t, device, "-y", "-i", name, "-pix_fmt", "yuv420p10le", "out.mp4")
			}
			got := view(t, dir, "out.mp4", image.Pt(want.video.Width%2, want.video.Height%2))

			assert.Equal(t, "h264", got.video.Codec)
			assert.Regexp(t, "^yuvj?420p", got.video.Pixel)
			assert.InEpsilon(t, want.video.shape(), got.video.shape(), 0.01, "shape")
			assert.InDelta(t, want.sound.soundSeconds(), got.sound.soundSeconds(), 0.15, "sound")
			checkTagsKept(t, want.video.frames[0], got.video.frames[0])
			checkSpacingKept(t, want.video.frames, got.video.frames)
			for at := 0; at < len(want.thumbnails); at += thumbnailSize {
				require.Less(t, meanDifference(want.thumbnails[at:at+thumbnailSize], got.thumbnails[at:]), sameLook,
					"frame %d", at/thumbnailSize)
			}
		})
	}
}

// checkTagsKept looks at frames, since a container's tags may contradict its bitstream's.
func checkTagsKept(t *testing.T, want, got probedFrame) {
	t.Helper()
	if want.Primaries != "" {
		assert.Equal(t, want.Primaries, got.Primaries)
	}
	if want.Transfer != "" {
		assert.Equal(t, want.Transfer, got.Transfer)
	}
	if want.Matrix != "" && want.Matrix != "gbr" {
		assert.Equal(t, want.Matrix, got.Matrix)
	}
}

// checkSpacingKept compares the times of all frames that have one, counted from the first. A time
// that does not advance must move to just after the last.
func checkSpacingKept(t *testing.T, want, got []probedFrame) {
	t.Helper()
	const rounding = 0.0015
	require.Len(t, got, len(want))
	assert.Less(t, got[0].Time, 0.5, "the output starts late")
	for i := 1; i < len(want); i++ {
		require.Greater(t, got[i].Time, got[i-1].Time, "time of frame %d", i)
		if want[i].Time != 0 {
			expected := max(got[0].Time+want[i].Time-want[0].Time, got[i-1].Time)
			require.InDelta(t, expected, got[i].Time, rounding, "time of frame %d", i)
		}
	}
}
