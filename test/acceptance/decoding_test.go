package acceptance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const rawOutput = " -c:v rawvideo"

func TestVP9(t *testing.T) {
	clip := func(name string) string { return filepath.Join(testenv.Root(), "testdata", "vp9", name) }
	requireNVDEC(t, clip("steady.ivf"))
	for name, reason := range map[string]string{
		"steady.ivf": "", "odd.ivf": "NVDEC is not used for the odd size", "resizing.ivf": "its size changes with no keyframe",
	} {
		t.Run(name, func(t *testing.T) {
			job := "-i %s -vf hflip" + rawOutput
			gpu := run(t, "out.nut", "--device cuda "+job, clip(name))
			assertSame(t, run(t, "out.nut", "--device cpu "+job, clip(name)).pixels(t), gpu.pixels(t))
			if assert.Contains(t, gpu.messages, reason); reason == "" {
				gpu.assertDecodedByNVDEC(t)
			}
		})
	}
}

// NVDEC may conceal damage and say nothing, so the frames that it spoils may differ from software's.
func TestDamageSpoilsOnlyItsOwnGOP(t *testing.T) {
	const frames, gop, frameBytes = 60, 20, 320 * 192 * 3 / 2
	clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i testsrc2=size=320x192:rate="+ntsc+" -frames:v 60 -g 20 "+h264(t))
	requireNVDEC(t, clip)
	whole := testmedia.Pixels(t, clip, "")
	packets, _ := testmedia.Packets(t, clip)
	file, err := os.ReadFile(clip)
	require.NoError(t, err)
	for _, hit := range []testmedia.Packet{packets[gop+1], packets[gop+6]} {
		for i := hit.Position + hit.Size/2; i < hit.Position+hit.Size; i++ {
			file[i] = byte(i * 151)
		}
	}
	require.NoError(t, os.WriteFile(clip, file, 0o600))

	job := run(t, "out.nut", "--device cuda -i %s"+rawOutput, clip)
	assert.Contains(t, job.messages, " with NVDEC\n")
	got := job.pixels(t)
	require.GreaterOrEqual(t, len(got), (frames-2)*frameBytes)
	assertSame(t, whole[:gop*frameBytes], got[:gop*frameBytes])
	assertSame(t, whole[len(whole)-gop*frameBytes:], got[len(got)-gop*frameBytes:])
}
