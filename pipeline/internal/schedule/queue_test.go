package schedule

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

func newScheduler(t *testing.T, bufferedBytes int64) *Scheduler {
	life, fail := context.WithCancelCause(t.Context())
	t.Cleanup(func() { fail(nil) })
	return New(life, fail, stage.Env{Logger: slog.New(slog.DiscardHandler), Limits: graph.Limits{BufferedBytes: bufferedBytes}})
}

func sendBytes(t *testing.T, in *Input, size int) {
	in.Send(packetOf(t, size))
}

func packetOf(t *testing.T, size int) av.Packet {
	packet, err := av.NewPacket(make([]byte, size), true, av.SideData{})
	require.NoError(t, err)
	return packet
}

func TestAnUnderrunOverfillsTheBufferUpToItsLimit(t *testing.T) {
	in := newScheduler(t, 2*readAheadBytes).AddInput(&endpoint.Input{Name: "clip"}, nil)
	full, empty := Stream{in, &av.Stream{Index: 0}}.newQueue(), Stream{in, &av.Stream{Index: 1}}.newQueue()
	defer full.close()
	assert.True(t, empty.is(dry))

	sendBytes(t, in, readAheadBytes)
	_, err := empty.pop(t.Context(), false)
	require.ErrorIs(t, err, errUnderrun)
	require.NoError(t, in.overfill())
	require.NoError(t, in.AwaitRoom(t.Context()))

	sendBytes(t, in, readAheadBytes)
	assert.True(t, empty.is(underrun), "the room was for one packet")
	assert.ErrorAs(t, in.overfill(), new(*graph.LimitError))
}

func TestAnInputThatNobodyWantsIsNotRead(t *testing.T) {
	in := newScheduler(t, readAheadBytes).AddInput(&endpoint.Input{}, nil)
	Stream{in, &av.Stream{}}.newQueue().close()
	assert.ErrorIs(t, in.AwaitRoom(t.Context()), io.EOF)
}

func TestALiveInputFailsOnlyThoseWhoWantedMore(t *testing.T) {
	lost := errors.New("the connection is lost")
	assert.Same(t, lost, newScheduler(t, 0).AddInput(&endpoint.Input{Kind: endpoint.File}, nil).End(t.Context(), lost))
	for _, wantsMore := range []bool{false, true} {
		s := newScheduler(t, readAheadBytes)
		in := s.AddInput(&endpoint.Input{Kind: endpoint.Broadcast}, nil)
		queue := Stream{in, &av.Stream{}}.newQueue()
		sendBytes(t, in, 1)
		ended := make(chan error)
		go func() { ended <- in.End(t.Context(), lost) }()

		packet, err := queue.pop(t.Context(), true)
		require.NoError(t, err, "what came before the failure is used")
		if packet.Free(); wantsMore {
			_, err = queue.pop(t.Context(), true)
			require.ErrorIs(t, err, io.EOF)
		}
		queue.close()
		require.NoError(t, <-ended)
		assert.Equal(t, wantsMore, errors.Is(s.LostInput(), lost))
		assert.Equal(t, wantsMore, s.Reading.Err() != nil)
	}
}
