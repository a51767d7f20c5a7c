package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestASmallGridIsMeasured(t *testing.T) {
	testenv.Long(t)
	var out strings.Builder
	require.NoError(t, settings{ffmpeg: "ffmpeg", width: 192, height: 108, frames: 30, rounds: 1}.compare(t.Context(), &out))
	assert.Regexp(t, `(?s)compose \d.*FFmpeg.*From a push to its output, ms +median \d`, out.String())
}
