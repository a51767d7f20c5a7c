package othergpus

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// Nothing else holds a decoded frame, so its memory is used again as soon as the upload lets it go.
func TestAFrameIsWholeWhenVulkanReadsIt(t *testing.T) {
	testenv.Long(t)
	if !av.Vulkan.IsBuiltIn() {
		t.Skip("this FFmpeg has no Vulkan")
	}
	const frames, frameSize = 200, 64 * 48 * 3 / 2
	got, err := os.ReadFile(run(t, nil, "out.yuv", "-f lavfi -i smptebars=s=64x48:r=100:d=2 -vf libplacebo=dithering=none -f rawvideo").path)
	require.NoError(t, err)
	require.Len(t, got, frames*frameSize)
	assert.True(t, bytes.Equal(bytes.Repeat(got[:frameSize], frames), got), "a still picture changed")
}
