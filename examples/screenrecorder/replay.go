package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

// replay keeps the latest packets in memory, and writes them to numbered files on request.
type replay struct {
	name   string
	length time.Duration

	mu      sync.Mutex
	packets []pipeline.Packet
	// keyframes has the times of those among the packets.
	keyframes []time.Duration

	// writing guards number and failures, and lets one file be written at a time.
	writing  sync.Mutex
	writers  sync.WaitGroup
	number   int
	failures error
}

// newReplay tries the name now, and not when there is something to lose.
func newReplay(ctx context.Context, name string, length time.Duration) (*replay, error) {
	r := &replay{name: name, length: length}
	trial, _, err := r.create(ctx)
	if err != nil {
		return nil, err
	}
	r.number = 0
	_ = trial.Close() // with no packet it leaves no file
	return r, nil
}

// keyframeInterval bounds how much more than its length a replay holds.
func (r *replay) keyframeInterval() time.Duration { return min(r.length/2, 2*time.Second) }

func isVideo(p pipeline.Packet) bool { return p.Stream.Format.Media == frame.Video }

func (r *replay) add(_ context.Context, p pipeline.Packet) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.packets = append(r.packets, p)
	if isVideo(p) && p.Key {
		r.keyframes = append(r.keyframes, p.PTS)
		r.forget(p.PTS)
	}
	return nil
}

// forget keeps what a replay that ends at a position needs: all from the last keyframe before its start.
func (r *replay) forget(end time.Duration) {
	for len(r.keyframes) > 1 && r.keyframes[1] <= end-r.length {
		r.keyframes = r.keyframes[1:]
	}
	r.packets = slices.DeleteFunc(r.packets, func(p pipeline.Packet) bool { return p.PTS < r.keyframes[0] })
}

// clip returns the packets of a replay that ends at a position, or none before the first picture.
func (r *replay) clip(end time.Duration) []pipeline.Packet {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.keyframes) == 0 {
		return nil
	}
	r.forget(end)
	// A muxer skips what comes before the first keyframe, and the sound may have been ahead of that.
	packets := slices.Clone(r.packets)
	first := slices.IndexFunc(packets, isVideo)
	packets = slices.Insert(slices.Delete(packets, first, first+1), 0, r.packets[first])
	for i, p := range slices.Backward(packets) {
		if isVideo(p) {
			packets[i].Duration = max(p.Duration, end-p.PTS) // the screen has been still since
			break
		}
	}
	return packets
}

// save writes a replay that ends at a position, while the recording goes on.
func (r *replay) save(end time.Duration) {
	packets := r.clip(end)
	r.writers.Go(func() {
		r.writing.Lock()
		defer r.writing.Unlock()
		if name, err := r.write(packets); err != nil {
			slog.Error("the replay was not saved", "cause", err)
			r.failures = errors.Join(r.failures, err)
		} else {
			slog.Info("saved", "file", name)
		}
	})
}

func (r *replay) write(packets []pipeline.Packet) (name string, err error) {
	if len(packets) == 0 {
		return "", errors.New("nothing has been recorded yet")
	}
	muxer, name, err := r.create(context.Background())
	if err != nil {
		return "", err
	}
	for _, p := range packets {
		if err = muxer.Write(p); err != nil {
			break
		}
	}
	return name, cmp.Or(err, muxer.Close())
}

// create opens the first of NAME-1.EXT, NAME-2.EXT and so on that does not exist.
func (r *replay) create(ctx context.Context) (*pipeline.Muxer, string, error) {
	extension := filepath.Ext(r.name)
	for {
		r.number++
		name := fmt.Sprintf("%s-%d%s", strings.TrimSuffix(r.name, extension), r.number, extension)
		muxer, err := pipeline.OpenMuxer(ctx, pipeline.MuxerConfig{URL: name})
		if !errors.Is(err, fs.ErrExist) {
			return muxer, name, err
		}
	}
}

// wait returns, when no file is being written, why any was not saved. A nil replay does nothing.
func (r *replay) wait() error {
	if r == nil {
		return nil
	}
	r.writers.Wait()
	return r.failures
}
