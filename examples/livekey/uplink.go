package main

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

const (
	// backlog is how many packets may wait for the network: three seconds of 30 fps video with sound.
	backlog = 230
	// The pause between attempts to connect doubles from the one to the other.
	minPause, maxPause = 250 * time.Millisecond, 4 * time.Second
)

// containers has the format that each protocol carries.
var containers = map[string]string{"rtmp": "flv", "rtmps": "flv", "srt": "mpegts"}

// uplink carries packets to a server that may be slow or away, and never makes the pipeline wait.
type uplink struct {
	config pipeline.MuxerConfig
	log    *slog.Logger

	mutex sync.Mutex
	// queue is nil while there is no connection.
	queue chan pipeline.Packet
	// skipping lasts from when the queue is full until it is empty and a keyframe comes.
	skipping bool
}

func newUplink(destination string, log *slog.Logger) (*uplink, error) {
	scheme, _, _ := strings.Cut(destination, "://")
	format, known := containers[scheme]
	if !known {
		return nil, errors.New("the destination must start with rtmp://, rtmps:// or srt://")
	}
	return &uplink{config: pipeline.MuxerConfig{URL: destination, Format: format, Live: true, Logger: log}, log: log}, nil
}

// offer is the pipeline's output.
func (u *uplink) offer(_ context.Context, packet pipeline.Packet) error {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.skipping && len(u.queue) == 0 && packet.Key && packet.Stream.Format.Media == frame.Video {
		u.skipping = false
	}
	if u.queue == nil || u.skipping {
		return nil
	}
	select {
	case u.queue <- packet:
	default:
		u.skipping = true
		u.log.Warn("the connection is too slow, and part of the stream is skipped; a lower --bitrate may help")
	}
	return nil
}

func (u *uplink) setQueue(queue chan pipeline.Packet) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.queue, u.skipping = queue, false
}

// maintain connects again and again, until ctx ends or it meets a fault that waiting cannot cure.
func (u *uplink) maintain(ctx context.Context, forceKeyframe func()) error {
	pause, reported := minPause, ""
	for {
		lasted, err := u.stream(ctx, forceKeyframe)
		if ctx.Err() != nil || errors.Is(err, pipeline.ErrInvalidJob) {
			return err
		}
		if lasted > 0 || err.Error() != reported { // an outage gets one line, not one for each attempt
			reported = err.Error()
			u.log.Warn("off the air, and trying again", "error", err)
		}
		if lasted > maxPause {
			pause = minPause
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, maxPause)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// stream makes one connection, and returns how long it lasted and why it ended. The muxer begins at the
// first keyframe and counts time from there, so the server sees a whole stream each time.
func (u *uplink) stream(ctx context.Context, forceKeyframe func()) (time.Duration, error) {
	muxer, err := pipeline.OpenMuxer(ctx, u.config)
	if err != nil {
		return 0, err
	}
	defer muxer.Close()
	u.log.Info("on the air")
	began, queue := time.Now(), make(chan pipeline.Packet, backlog)
	u.setQueue(queue)
	defer u.setQueue(nil)
	forceKeyframe()
	for err == nil {
		select {
		case packet := <-queue:
			err = muxer.Write(packet)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return time.Since(began), err
}
