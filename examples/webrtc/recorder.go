package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofilter/gofilter/pipeline"
)

// recorder adds a file to the programme's outputs, and removes it. It is safe for concurrent use.
type recorder struct {
	job      *pipeline.Pipeline
	folder   string
	kilobits int

	mutex sync.Mutex
	// latest is nil until the first recording.
	latest *take
}

// take is one recording. err and ended are set before done is closed.
type take struct {
	stop         context.CancelFunc
	path         string
	began, ended time.Time
	err          error
	done         chan struct{}
}

// recording tells the page of the latest take.
type recording struct {
	Active  bool    `json:"active"`
	File    string  `json:"file"`
	Seconds float64 `json:"seconds"`
	Error   string  `json:"error"`
}

func (t *take) isActive() bool {
	if t == nil {
		return false
	}
	select {
	case <-t.done:
		return false
	default:
		return true
	}
}

// start does nothing while a recording runs. A programme is live, so its file is written to play after a crash.
func (r *recorder) start(ctx context.Context) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.latest.isActive() {
		return nil
	}
	folder, err := filepath.Abs(r.folder) // which cannot be taken for a URL
	if err == nil {
		err = os.MkdirAll(folder, 0o777)
	}
	if err != nil {
		return fmt.Errorf("cannot record: %w", err)
	}
	t := &take{began: time.Now(), done: make(chan struct{})}
	t.path = unusedPath(folder, t.began)
	output, err := r.job.AddOutput(ctx, pipeline.Output{
		URL:   t.path,
		Video: pipeline.Video{Codec: "h264", LowLatency: true, BitRate: int64(r.kilobits) * 1000, KeyframeInterval: 2 * time.Second},
	})
	if err != nil {
		return fmt.Errorf("cannot record: %w", err)
	}
	wanted, stop := context.WithCancel(context.Background())
	t.stop, r.latest = stop, t
	go func() {
		defer close(t.done)
		if t.err = r.job.AwaitOutput(wanted, output); errors.Is(t.err, context.Canceled) {
			t.err = r.job.RemoveOutput(context.Background(), output)
		}
		if t.ended = time.Now(); t.err != nil {
			slog.Error("the recording has failed", "error", t.err)
		}
	}()
	return nil
}

// unusedPath only avoids a refusal. An Output with no Overwrite replaces no file, whenever that appears.
func unusedPath(folder string, at time.Time) string {
	stem := filepath.Join(folder, at.Format("studio-2006-01-02-150405"))
	for path, number := stem+".mp4", 2; ; path, number = fmt.Sprintf("%s-%d.mp4", stem, number), number+1 {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

// stop returns when the file is finished. It does nothing unless a recording runs.
func (r *recorder) stop() error {
	r.mutex.Lock()
	t := r.latest
	r.mutex.Unlock()
	if !t.isActive() {
		return nil
	}
	t.stop()
	<-t.done
	return t.err
}

func (r *recorder) state() recording {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch t := r.latest; {
	case t == nil:
		return recording{}
	case t.isActive():
		return recording{Active: true, File: filepath.Base(t.path), Seconds: time.Since(t.began).Seconds()}
	case t.err != nil:
		return recording{File: filepath.Base(t.path), Error: t.err.Error()}
	default:
		return recording{File: filepath.Base(t.path), Seconds: t.ended.Sub(t.began).Seconds()}
	}
}
