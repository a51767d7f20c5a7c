package main

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

func TestAFullQueueIsFollowedByAKeyframe(t *testing.T) {
	video := &pipeline.Stream{Format: frame.Format{Media: frame.Video}}
	audio := &pipeline.Stream{Format: frame.Format{Media: frame.Audio}}
	link := &uplink{log: slog.New(slog.DiscardHandler)}
	offer := func(number time.Duration, stream *pipeline.Stream, key bool) {
		require.NoError(t, link.offer(t.Context(), pipeline.Packet{Stream: stream, PTS: number, Key: key}))
	}
	take := func() (numbers []time.Duration) {
		for len(link.queue) > 0 {
			numbers = append(numbers, (<-link.queue).PTS)
		}
		return numbers
	}

	offer(0, video, true) // with no connection
	link.setQueue(make(chan pipeline.Packet, 2))
	offer(1, video, true)
	offer(2, video, false)
	offer(3, video, false)
	assert.EqualValues(t, 1, (<-link.queue).PTS)
	offer(4, video, true) // the network is still behind
	assert.Equal(t, []time.Duration{2}, take())

	offer(5, video, false)
	offer(6, audio, true)
	offer(7, video, true)
	offer(8, audio, true)
	assert.Equal(t, []time.Duration{7, 8}, take())
}
