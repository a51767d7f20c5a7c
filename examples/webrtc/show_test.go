package main

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

func TestTheCameraSetsTheFrameRate(t *testing.T) {
	slides := testmedia.Make(t, "slides.mp4", "-f lavfi -i color=blue:size=64x48:rate=1 -t 2")
	s, _, err := parse([]string{"--height=108", greenScreen(t), slides}, io.Discard)
	require.NoError(t, err)

	enough := errors.New("enough")
	var packets []pipeline.Packet
	p, err := s.open(t.Context(), nil, func(_ context.Context, packet pipeline.Packet) error {
		if packets = append(packets, packet); len(packets) > 15 {
			return enough
		}
		return nil
	})
	require.NoError(t, err)
	defer p.Close()
	require.ErrorIs(t, p.Run(t.Context()), enough)
	assert.InDelta(t, time.Second, packets[15].PTS, float64(100*time.Millisecond))
}
