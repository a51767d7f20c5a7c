package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestTheScreenGivesWayToTheBackground(t *testing.T) {
	const width = 192
	clip := testmedia.Make(t, "talk.mp4", "-f lavfi -i color=0x30A038:size=192x108:duration=0.2,drawbox=64:0:64:108:red:fill")
	background := testmedia.Make(t, "studio.png", "-f lavfi -i color=blue:size=192x108 -frames:v 1")
	output := filepath.Join(t.TempDir(), "out.mp4")

	require.NoError(t, key(clip, background, output))

	pixels := testmedia.Pixels(t, output, "rgb24")
	assert.InDeltaSlice(t, []byte{0, 0, 255}, pixels[3*10:][:3], 6, "the screen")
	assert.InDeltaSlice(t, []byte{255, 0, 0}, pixels[3*width/2:][:3], 6, "the subject")
}
