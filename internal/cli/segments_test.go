package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSegmentsNeverLandOnStandardOutput(t *testing.T) {
	const input = "-f lavfi -i color=s=32x32:d=0.2 "
	for _, output := range []string{"-f hls -", "-f dash pipe:1", "-f segment /dev/stdout"} {
		refused := gofilter(t, input+output)
		assert.Equal(t, 2, refused.status(), output)
		assert.Contains(t, refused.stderr.String(), "writes several files, and names them after its output; give it a path, or")
		assert.Zero(t, refused.stdout.Len(), output)
		made, err := os.ReadDir(refused.Dir)
		require.NoError(t, err)
		assert.Empty(t, made, output)
	}
	playlist := gofilter(t, input+"-f hls -hls_segment_filename part.ts -hls_flags single_file -").succeeds()
	assert.Regexp(t, `^#EXTM3U[ -~\n]*part.ts[ -~\n]*$`, playlist.stdout.String())
	assert.Equal(t, 5, playlist.probe("part.ts").First("video").Frames)
}
