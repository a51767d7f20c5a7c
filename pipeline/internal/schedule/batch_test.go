package schedule

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
)

func TestAPacketWaitsForItsBatchOnlyInAFileAndOnlyForAMoment(t *testing.T) {
	for kind, wait := range map[endpoint.Kind]time.Duration{endpoint.File: maxNap, endpoint.Broadcast: 0} {
		synctest.Test(t, func(t *testing.T) {
			in := newScheduler(t, readAheadBytes).AddInput(&endpoint.Input{Kind: kind}, nil)
			queue, start := Stream{in, &av.Stream{}}.newQueue(), time.Now()
			sent := packetOf(t, 1)
			go func() {
				synctest.Wait()
				in.Send(sent)
			}()
			packet, err := queue.pop(t.Context(), true)
			require.NoError(t, err)
			packet.Free()
			assert.Equal(t, wait, time.Since(start))
		})
	}
}

func TestOneRawPictureIsReadAheadOfALocalFile(t *testing.T) {
	in := newScheduler(t, readAheadBytes).AddInput(&endpoint.Input{}, nil)
	queue := Stream{in, &av.Stream{Codec: rawVideo}}.newQueue()
	defer queue.close()
	sendBytes(t, in, packetBatchBytes)
	packet, err := queue.pop(t.Context(), true)
	require.NoError(t, err)
	packet.Free()
	assert.False(t, in.buffer.wantsMore(), "the decoder still has it")

	read, next := make(chan error), packetOf(t, 1)
	go func() {
		err := in.AwaitRoom(t.Context())
		in.Send(next)
		read <- err
	}()
	packet, err = queue.pop(t.Context(), true)
	require.NoError(t, err)
	packet.Free()
	assert.NoError(t, <-read)
}

func TestPicturesThatGrowDoNotFillTheRoomForSmallOnes(t *testing.T) {
	for side, room := range map[int]int{16: maxBatchFrames, 1024: 1} {
		synctest.Test(t, func(t *testing.T) {
			picture, err := frame.New(frame.Format{Width: side, Height: side, Pixel: "yuv420p"})
			require.NoError(t, err)
			defer picture.Release()
			var c frameChannel
			c.open(av.VideoStream, 16, 16, 0, maxBatchBytes)
			defer c.release()
			ctx, cancel := context.WithCancel(t.Context())
			var sender sync.WaitGroup
			sender.Go(func() {
				for ctx.Err() == nil {
					_ = c.send(ctx, picture.Ref())
				}
			})
			synctest.Wait()
			assert.Len(t, c.frames, room)
			cancel()
			sender.Wait()
		})
	}
}
